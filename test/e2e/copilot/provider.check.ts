import { expect } from 'chai';
import { getUsableWindow } from '../../../src/providers/window';
import { addModel, inHost, PROTOCOLS } from './wire';

// These requests go to Copilot without the library. They show that the other tests can fail.

/** Sends messages of one part each, and returns the error that came back, or null. */
const send = (model, parts, inputSchema = { type: 'object', properties: {} }) =>
  inHost(
    async ({ vscode, modelOf, given }) => {
      const { User, Assistant } = vscode.LanguageModelChatMessage;
      const messages = given.parts.map(({ text, call, result, thinking }) => {
        if (text) return User(text);
        if (result) {
          const content = [new vscode.LanguageModelTextPart('Done')];
          return User([new vscode.LanguageModelToolResultPart(result, content)]);
        }
        const signed = thinking
          ? [new vscode.LanguageModelThinkingPart('Hm', 'rs_1', thinking)]
          : [];
        return Assistant([...signed, new vscode.LanguageModelToolCallPart(call, 'look', {})]);
      });
      const { inputSchema } = given;
      const tools = inputSchema ? [{ name: 'look', description: 'Looks.', inputSchema }] : [];
      try {
        const { text } = await modelOf(given.id).sendRequest(messages, { tools });
        await Array.fromAsync(text);
      } catch (error) {
        return error.message;
      }
    },
    { id: model.id, parts, inputSchema },
  );

const hi = { text: 'Hi' };
const pair = (id, more) => [{ call: id, ...more }, { result: id }];

for (const protocol of PROTOCOLS) {
  describe(`the tests' provider, on ${protocol},`, () => {
    let model;
    before(
      async () => (model = await addModel({ protocol, realWindow: 1000, replies: () => 'Ok.' })),
    );
    afterEach(() => model.problems.splice(0));
    const refuses = async (why, ...request) =>
      expect(await send(model, ...request))
        .to.match(/^Request Failed: 400/)
        .and.match(why);

    it('takes a sound request', async () => {
      expect(await send(model, [hi, ...pair('a')])).to.equal(null);
    });

    it('refuses a call with no result, and a result with no call', async () => {
      await refuses(/must be followed|No tool output|without `tool_result`/, [
        hi,
        { call: 'a' },
        hi,
      ]);
      await refuses(/must be a response|No tool call|unexpected/, [hi, { result: 'a' }]);
    });

    it('refuses an id that the real one would', async () => {
      const long = pair('a'.repeat(80));
      await refuses(/Invalid (call_)?id|must be unique/, [hi, ...long, ...long]);
    });

    it('refuses a schema that the real one would', async () => {
      await refuses(/top level/, [hi], { type: 'object', oneOf: [{ required: ['a'] }] });
      await refuses(/valid type/, [hi], { type: 'object', properties: { a: { type: 'STRING' } } });
    });

    it('refuses a request over its window', () =>
      refuses(/too long|maximum context/, [{ text: ' word'.repeat(1000) }]));

    if (protocol === 'chat-completions') return;
    it('refuses reasoning that it did not sign', () =>
      refuses(/not be verified|Invalid `signature`/, [
        hi,
        ...pair('a', { thinking: { encrypted_content: 'made up' } }),
      ]));
  });
}

describe("Copilot's own system message", () => {
  it('costs twice its 200 tokens, which the margin covers', async () => {
    const model = await addModel({ window: 2000, replies: () => 'Ok.' });
    async function arrivesWhole(tokens) {
      await send(model, [{ text: ' a'.repeat(tokens) }], null);
      const { system, items } = model.requests.at(-1);
      return system.length > 900 && items.length === 1;
    }
    expect(await arrivesWhole(getUsableWindow(2000))).to.equal(true);
    expect(await arrivesWhole(1600)).to.equal(false);
  });
});
