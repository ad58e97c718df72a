// Whole extensions, bundled as they ship, in editors whose chat API is missing, inert or a stub.
// The stand-in plays those editors. test/e2e/theia has the same in a real one.
import { expect } from 'chai';
import { buildSync } from 'esbuild';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import vscode = require('vscode');
import { host } from '../../../src/testing';
import { startProvider } from '../../e2e/copilot/provider/server';
import { ROOT } from '../../support/bundle';
import { folderWith, logged } from '../../support/chat';

const isChatApi = (name) => /^(lm|chat)$|^(LanguageModel|Chat)/.test(name);
const refuse = () => {
  throw new Error('Not implemented.');
};

/** As Theia 1.74 has them: these keep nothing, and a message keeps a string as its content. */
function createStubs() {
  const parts = ['Anchor', 'CommandButton', 'FileTree', 'Markdown', 'Progress', 'Reference'];
  class Message {
    static User = (content) => new Message(1, content);
    static Assistant = (content) => new Message(2, content);
    constructor(role, content) {
      Object.assign(this, { role, content });
    }
  }
  return {
    ...Object.fromEntries(parts.map((name) => [`ChatResponse${name}Part`, class {}])),
    LanguageModelChatMessage: Message,
    LanguageModelThinkingPart: undefined,
  };
}

const EDITORS = {
  'no lm, chat or classes': () =>
    Object.fromEntries(Object.entries(vscode).filter(([name]) => !isChatApi(name))),
  "stubs like Theia's": () => ({ ...vscode, ...createStubs() }),
  'a createChatParticipant that throws': () => ({
    ...vscode,
    chat: { createChatParticipant: refuse },
  }),
  'a participant that is nothing, and an lm without tools': () => ({
    ...vscode,
    chat: { createChatParticipant() {} },
    lm: { selectChatModels: async () => [] },
  }),
};

const bundles = new Map();

function bundle(path) {
  const options = { bundle: true, platform: 'node', external: ['vscode'], write: false };
  const [{ text }] = buildSync({ entryPoints: [join(ROOT, path)], ...options }).outputFiles;
  return new Function('require', 'module', 'exports', text);
}

/** Runs a bundle with this editor as its `vscode`, and returns its exports. */
function load(path, editor) {
  if (!bundles.has(path)) bundles.set(path, bundle(path));
  const module = { exports: {} };
  const requireIn = (name) => (name === 'vscode' ? editor : require(name));
  bundles.get(path)(requireIn, module, module.exports);
  return module.exports;
}

async function activate(folder, entry, editor) {
  host.contribute(require(join(ROOT, folder, 'package.json')));
  const context = host.createContext(join(ROOT, folder));
  await logged('warn', () => load(join(folder, entry), editor).activate(context));
}

describe('an extension in another editor', () => {
  let provider;
  before(async () => (provider = await startProvider()));
  after(() => provider.close());

  function addModel(section, replies) {
    const model = provider.add({ protocol: 'chat-completions', replies });
    const url = model.url.replace('/chat/completions', '');
    host.configure({ [`${section}.url`]: url, [`${section}.model`]: model.id });
    return model;
  }

  for (const [name, createEditor] of Object.entries(EDITORS)) {
    it(`has the example answer with a call and an approval, with ${name}`, async () => {
      const at = folderWith({ 'notes.txt': 'The code word is heron.' });
      host.openFolder(at().fsPath);
      const model = addModel('workspace-guide.local', [
        [
          { reasoning: 'The notes will say.' },
          { call: 'guide_read_file', input: { path: 'notes.txt' } },
        ],
        { call: 'guide_write_file', input: { path: 'copy.txt', content: 'heron' } },
        'Copied.',
        'It was heron.',
      ]);
      await activate('examples', 'src/extension.ts', createEditor());

      const view = await host.openView('workspace-guide.guide.chat');
      await view.send('Copy the code word.');
      expect(view.turns[0].status).to.equal('waiting');
      expect(view.turns[0].calls[1].input).to.include('This creates a new file.');
      expect(existsSync(at('copy.txt').fsPath)).to.equal(false);
      await view.click('Allow');
      expect(readFileSync(at('copy.txt').fsPath, 'utf8')).to.equal('heron');
      await view.send('What was it?');

      expect(view.turns.map(({ text, error }) => error ?? text)).to.eql([
        'Copied.',
        'It was heron.',
      ]);
      expect(model.requests[3].lines).to.include('user: [result] The code word is heron.');
      expect(JSON.stringify(model.requests[1].body)).to.include('The notes will say.');
      expect(model.problems).to.eql([]);
    });

    it(`has a handler without this library answer, with ${name}`, async () => {
      const model = addModel('plain', [{ call: 'clock' }, 'It is 14:05.', 'As I said.']);
      await activate('test/e2e/theia/plain', 'extension.ts', createEditor());

      const view = await host.openView('plain.chat');
      await view.send('What time is it?');
      expect(view.turns[0].error ?? view.turns[0].text).to.equal('It is 14:05. Anything else?');
      expect(view.buttons).to.include('Ring');
      await view.send('Sure?');
      expect(model.requests[1].lines.at(-1)).to.equal('user: [result] 14:05');
      expect(model.requests[2].lines).to.eql([
        'user: What time is it?',
        'assistant: It is 14:05. Anything else?',
        'user: Sure?',
      ]);
    });
  }

  it('tells a user with no model what to do, and names no Copilot', async () => {
    await activate('examples', 'src/extension.ts', EDITORS['no lm, chat or classes']());
    const view = await host.openView('workspace-guide.guide.chat');
    expect(view.welcome).to.include('workspace-guide.local.model');
    expect(view.notice)
      .to.match(/model/)
      .and.not.match(/Copilot/);
  });

  it("leaves VS Code's own API as it is", () => {
    const editor = { ...vscode, LanguageModelDataPart: undefined };
    const before = { ...editor };
    const { chatApi } = load('src/util/chatApi.ts', editor);
    for (const name of Object.keys(before).filter(isChatApi)) {
      expect([editor[name], chatApi[name]], name).to.have.ordered.members([
        before[name],
        before[name],
      ]);
    }
  });

  it('has working classes even if the editor has frozen its API', () => {
    const { chatApi } = load('src/util/chatApi.ts', Object.freeze(EDITORS["stubs like Theia's"]()));
    expect(new chatApi.ChatResponseMarkdownPart('Hi').value.value).to.equal('Hi');
    expect(chatApi.LanguageModelChatMessage.User('Hi').content).to.eql([
      new vscode.LanguageModelTextPart('Hi'),
    ]);
  });
});
