import { expect } from 'chai';
import { picture } from './picture';
import { chatWith, PROTOCOLS } from './wire';

const options = ({ tool }) => ({ prompt: 'You are a lookout.', tools: [tool('look')], retries: 0 });
const BIG = { 'big.txt': 'A line of ordinary text.\n'.repeat(10_000) };
const refused = ({ arrived }) => arrived.filter(({ status }) => status !== 200);
const all = ({ lines }) => lines.join('\n');

/**
 * Two turns, each with a call. The first needs the repair, and notes it. The second, with the same
 * model, needs no refused request. Returns the requests of the first that were accepted.
 */
async function repaired(settings, question, tries = 1) {
  const replies = [{ call: 'look' }, 'Seen.', { call: 'look' }, 'Seen again.'];
  const chat = await chatWith({ replies, options, ...settings });
  const first = await chat.ask('Look', question);
  expect(first.text, first.record.error).to.match(/^Seen\./);
  expect(refused(first).length).to.be.within(1, tries);
  expect(first.record.notes).not.to.be.empty;
  expect(first.runs).to.have.length(1);

  const second = await chat.ask('Look again', question);
  expect(refused(second).map(({ refusal }) => refusal)).to.deep.equal([]);
  expect(second.text).to.match(/^Seen again\./);
  return first.arrived.filter(({ status }) => status === 200);
}

describe('a refused request is repaired, and the next turn needs no refusal:', () => {
  for (const protocol of PROTOCOLS) {
    it(`a window that is smaller than declared, on ${protocol}`, async () => {
      const [first] = await repaired({ protocol, realWindow: 9000 }, { files: BIG });
      expect(first.tokens).to.be.within(6000, 9000);
    });

    it(`calls that the model did not sign, on ${protocol}`, async () => {
      const [, last] = await repaired({ protocol, rules: ['signedCalls'] });
      expect(last.items.filter(({ call }) => call)).to.deep.equal([]);
      expect(all(last)).to.include('look result');
    });

    it(`an image, on ${protocol}`, async () => {
      const files = { 'a.png': await picture(64, 64, 'png') };
      const [first] = await repaired({ protocol, rules: ['noImages'] }, { files });
      expect(all(first)).to.include('An image was left out');
    });
  }

  it('a window whose size the provider does not name', async () => {
    const tooLong = { status: 400, body: { error: { code: 'model_max_prompt_tokens_exceeded' } } };
    const script = [{ call: 'look' }, 'Seen.', { call: 'look' }, 'Seen again.'];
    const replies = ({ tokens }) => (tokens > 12_000 ? tooLong : script.shift());
    const [first] = await repaired({ replies }, { files: BIG }, 5);
    expect(first.tokens).to.be.within(6000, 12_000);
  });

  it('roles that must alternate', async () => {
    const [, last] = await repaired(
      { rules: ['alternating'] },
      { files: { 'a.txt': 'Attached.' } },
    );
    expect(last.roles).to.deep.equal(['system', 'user', 'assistant', 'tool']);
    expect(last.lines[0]).to.include('You are a lookout.').and.include('Attached.');
  });

  it('a user message straight after a result', async () => {
    const [, last] = await repaired({
      rules: ['noUserAfterResult'],
      options: ({ tool }) => ({ tools: [tool('look')], maxRounds: 1, retries: 0 }),
    });
    expect(last.roles.slice(-3)).to.deep.equal(['tool', 'assistant', 'user']);
  });

  it('a request that ends on a result', async () => {
    const [, last] = await repaired({ rules: ['endsOnUser'] });
    expect(last.roles.slice(-2)).to.deep.equal(['tool', 'user']);
  });

  it('call ids that are not nine letters and digits', async () => {
    const [, last] = await repaired({ rules: ['shortIds'] });
    expect(last.items.find(({ call }) => call).id).to.match(/^[a-z0-9]{9}$/i);
  });

  // Not on `messages`, where Copilot leaves the choice of a tool out of the request.
  it('a forced tool', async () => {
    const request = () => ({ toolReferences: [{ name: 'look' }] });
    const [first] = await repaired({ rules: ['noForcing'] }, { request });
    expect(first.tools.map(({ name }) => name)).to.deep.equal(['look']);
    expect(first.lines.at(-1)).to.match(/^user: .*tool look/);
  });

  it('reasoning that the server sends, but does not take back', async () => {
    const call = [{ reasoning: 'Let me look.' }, { call: 'look' }];
    const replies = [call, 'Seen.', call, 'Seen again.'];
    const [, last] = await repaired({ rules: ['noOtherFields'], replies });
    expect(last.lines.at(-2)).to.equal('assistant: [call look {}]');
  });

  it('a 422, which Copilot words as filtered', async () => {
    const script = [{ call: 'look' }, 'Seen.', { call: 'look' }, 'Seen again.'];
    const message =
      'Failed to deserialize the JSON body: messages[1]: unknown variant `image_url`, expected `text`';
    const replies = ({ items }) =>
      items.some(({ data }) => data) ? { status: 422, body: message } : script.shift();
    await repaired({ replies }, { files: { 'a.png': await picture(64, 64, 'png') } });
  });

  it('short ids and alternating roles at once', async () => {
    const [, last] = await repaired({ rules: ['shortIds', 'alternating'] }, {}, 2);
    expect(last.lines.at(-1)).to.equal('user: [result] look result');
  });
});

describe("one chat's fault does not harm the next:", () => {
  const refusal = (status, message) => ({ status, body: { error: { message } } });
  const sizes = ({ items }) => items.flatMap(({ size }) => size ?? []);

  it('a 413 leaves the window as it is', async () => {
    const chat = await chatWith({
      replies: [refusal(413, 'Request Entity Too Large'), 'Ok.', 'Ok.'],
    });
    const { arrived } = await chat.ask('Read', { files: BIG });
    expect(arrived[1].tokens).to.be.below(0.7 * arrived[0].tokens);
    const other = await (await chatWith({ model: chat.model })).ask('Read', { files: BIG });
    expect(other.arrived[0].tokens).to.equal(arrived[0].tokens);
  });

  it('a bad image is the only one left out, and only in its chat', async () => {
    const [bad, good] = [await picture(64, 64, 'png'), await picture(200, 100, 'png')];
    const replies = (request) =>
      sizes(request).includes(bad.length) ? refusal(400, 'Could not process image') : 'Seen.';
    const chat = await chatWith({ protocol: 'messages', replies });
    const files = { 'bad.png': bad, 'good.png': good };
    expect(sizes((await chat.ask('Look', { files })).arrived.at(-1))).to.deep.equal([good.length]);
    expect(refused(await chat.ask('Again', { files }))).to.deep.equal([]);

    const other = await chatWith({ model: chat.model });
    const { arrived, record } = await other.ask('Look', { files: { 'good.png': good } });
    expect([arrived.map(sizes), record.notes]).to.deep.equal([[[good.length]], undefined]);
  });
});
