// A chat in the harness needs a sign-in, so these tests join its halves: the real engine gets the
// tools that VS Code passes on, and its calls go to `lm.invokeTool` in that VS Code.
import { expect } from 'chai';
import { readCustomizations, startEngine } from './engine';
import { relay } from './relay';
import { inHost, readPassedTools, session } from './session';

const invoke = (name, input) =>
  inHost(
    ({ vscode, given: { name, input } }) => {
      const { name: id } = vscode.extensions.all
        .flatMap(({ packageJSON }) => packageJSON.contributes?.languageModelTools ?? [])
        .find(({ toolReferenceName }) => toolReferenceName === name);
      return vscode.lm.invokeTool(id, { input }).then(
        ({ content }) => ({ text: content.map(({ value }) => value).join('') }),
        ({ message }) => ({ error: message }),
      );
    },
    { name, input },
  );

describe("the Copilot harness's engine", () => {
  let engine, tools, inner, outer;

  before(async () => {
    // The model that the handlers get, through Copilot.
    inner = session.provider.add({ protocol: 'chat-completions', window: 64_000 });
    const { id, url } = inner;
    const limits = { maxInputTokens: 64_000, maxOutputTokens: 32_000 };
    const description = { id, name: id, url, apiType: 'chat-completions', toolCalling: true };
    await session.code.call('addModels', [{ ...description, ...limits }]);
    await inHost(
      ({ vscode, given }) =>
        vscode.workspace.getConfiguration().update('workspace-guide.model', given, true),
      id,
    );
    tools = await readPassedTools();
    engine = await startEngine();
  });
  afterEach(() => expect([...inner.problems, ...outer.problems]).to.deep.equal([]));
  after(() => engine?.close());

  function startChat(folder, { withAgent = true } = {}) {
    outer = session.provider.add({ protocol: 'chat-completions', window: 128_000, replies: relay });
    const customizations = readCustomizations(folder);
    const agent = withAgent ? customizations.customAgents[0].name : undefined;
    return engine.startChat({ ...customizations, agent, model: outer, tools, invoke });
  }

  describe('with the packed example', () => {
    const lastPrompt = () => inner.requests.at(-1).lines.join('\n');

    it("gets the handler's answer, and a follow-up that sees the first", async () => {
      const send = await startChat(session.example);
      inner.replies = [
        { call: 'guide_read_file', input: { path: 'notes.txt' } },
        'It is heron.',
        'As I read before.',
      ];
      expect(await send('Which word is in my notes?')).to.match(/^It is heron\./);
      const offered = outer.requests[0].tools.map(({ name }) => name);
      expect(offered.filter((name) => /^(guide|birder)/.test(name))).to.deep.equal(['guide_ask']);

      expect(await send('Are you sure?')).to.match(/^As I read before\./);
      expect(lastPrompt()).to.match(
        /Which word is in my notes\?[^]*The word is heron\.[^]*It is heron\.[^]*Are you sure\?/,
      );
    });

    for (const [how, withAgent] of Object.entries({ 'the agent': true, 'its skill': false })) {
      it(`passes a slash command on through ${how}`, async () => {
        const send = await startChat(session.example, { withAgent });
        inner.replies = ['It holds a word.'];
        expect(await send('/guide-explain notes.txt')).to.match(/^It holds a word\./);
        expect(lastPrompt()).to.include('in plain words').and.include('/explain notes.txt');
      });
    }

    it('gets a long answer whole, from one run of the handler', async () => {
      const send = await startChat(session.example);
      const long = Array.from({ length: 1200 }, (_, i) => `Zeile ${i}: größer 🙂`).join('\n');
      inner.replies = [long];
      expect(await send('Tell me all.')).to.equal(long);
      expect(outer.requests.length).to.be.above(3);
    });

    it("gets the handler's error", async () => {
      const send = await startChat(session.example);
      inner.replies = [{ status: 401, body: { error: { message: 'That key has expired.' } } }];
      expect(await send('Hello?')).to.include('That key has expired.');
    });
  });

  describe('with a plain participant after migrate', () => {
    it('gets an answer, a command that sees it, a long answer and a thrown error', async () => {
      const send = await startChat(session.migrated);
      expect(await send('A heron?'))
        .to.match(/^Answered: A heron\? Earlier: nothing\./)
        .and.include('Where does it nest?');
      expect(await send('/birder-identify Grey.')).to.match(
        /^Identified: Grey\. Earlier: A heron\?/,
      );
      const birds = Array.from({ length: 1500 }, (_, i) => `${i + 1}. Möwe 🐦\n`).join('');
      expect(await send('/birder-list-all')).to.include(birds);
      expect(await send('A dodo?')).to.include('That bird is extinct.');
    });
  });
});
