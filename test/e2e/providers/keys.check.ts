import { expect } from 'chai';
import { fromAiSdk } from '../../../src/models';
import { host } from '../../../src/testing';
import { ALL, buttonsAfterFailure, chatOn, describeEach, KEY } from './providers';

const WRONG = 'sk-test-0000000000wrong0000000000';

/** Types these into the boxes that open, and returns their prompts. */
function type(...answers) {
  const prompts = [];
  host.answerDialogs(({ message }) => answers[prompts.push(message) - 1]);
  return prompts;
}

describeEach('an API key', ALL, (serve) => {
  let service, model;
  beforeEach(async () => {
    service = await serve({ replies: () => 'Hello.' });
    const { secrets } = host.createContext();
    const options = { id: 'mine', name: 'Mine', maxInputTokens: 8000, secrets };
    model = fromAiSdk((apiKey) => service.create(apiKey), options);
  });

  it('is asked for once, at first use', async () => {
    const prompts = type(` ${KEY}\n`);
    const ask = chatOn(model);
    expect(prompts).to.deep.equal([]);
    expect([(await ask()).text, (await ask()).text]).to.deep.equal(['Hello.', 'Hello.']);
    expect(prompts).to.have.length(1);
    expect(service.keys).to.deep.equal([KEY, KEY]);
  });

  it('is asked for again when it is refused, and the turn goes on', async () => {
    const prompts = type(WRONG, KEY);
    const { text } = await chatOn(model)();
    expect(text).to.equal('Hello.');
    expect(prompts[1]).to.equal('The API key for Mine was refused. Enter another.');
  });

  it('fails the turn when it is refused twice, and the next turn asks', async () => {
    type(WRONG, `${WRONG}1`, KEY);
    const ask = chatOn(model);
    const { error } = await ask();
    expect(error).to.include('refused the API key. Enter another');
    expect((await ask()).text).to.equal('Hello.');
  });

  it('sends nothing if the user closes the box', async () => {
    const prompts = type();
    const { error } = await chatOn(model)();
    expect(error).to.include('needs an API key. Try again and enter one');
    expect([prompts.length, service.keys]).to.deep.equal([1, []]);
  });

  it('has a button in the view, after a closed box and after a refusal', async () => {
    for (const answers of [[], [WRONG]]) {
      type(...answers);
      expect(await buttonsAfterFailure(model)).to.include('Enter API Key');
    }
  });
});
