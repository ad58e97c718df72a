// The budgets of docs/performance.md. Make the package smaller, and leave the numbers as they are.
import { expect } from 'chai';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import webpack from 'webpack';
import { bundle } from '../../support/bundle';
import { installedExtension, measureVsix, run } from './run';

const SEND = "export { sendChatParticipantRequest } from 'chat-turn-machine';";
const VIEW = "export { registerChatView } from 'chat-turn-machine/view';";
const TAG = "export { Tag } from 'chat-turn-machine';";
/** What tsc makes of an import, when it compiles to CommonJS. */
const SEND_BY_REQUIRE = `
  const library_1 = require('chat-turn-machine');
  exports.send = (...args) => (0, library_1.sendChatParticipantRequest)(...args);`;

/** A tool of the main entry starts a turn, under a conversation of the testing entry. */
const SHARED_STATE = `
  import { approveTools, defineTool, runTurn, sendChatParticipantRequest } from 'chat-turn-machine';
  import { createConversation, createScriptedModel } from 'chat-turn-machine/testing';
  const required = require('chat-turn-machine/dist/index');

  const seen = [];
  const erase = defineTool({ name: 'erase', description: 'Erases.', invoke: () => seen.push('ran') });
  const inner = createScriptedModel([{ call: 'erase' }, 'Could not.']);
  const invoke = (_, token) => required.runTurn({ model: inner, question: 'Go', tools: [erase], token });
  const ask = () => (seen.push('asked'), false);
  const options = {
    tools: [defineTool({ name: 'help', description: 'Helps.', invoke })],
    states: [approveTools({ tools: ['erase'], ask })],
  };
  createConversation(
    (request, context, _stream, token) => sendChatParticipantRequest(request, context, options, token).result,
    { model: createScriptedModel([{ call: 'help' }, 'Done.']) },
  )
    .send('Go')
    .then(() => console.log(JSON.stringify([seen, required.runTurn === runTurn])));`;

const BUNDLERS = {
  esbuild: (source, project) => bundle(source, project).text,

  async webpack(source, project) {
    writeFileSync(join(project, '.entry.js'), source);
    const stats = await promisify(webpack)({
      mode: 'production',
      target: 'node',
      context: project,
      entry: './.entry.js',
      output: { path: project, filename: '.bundle.js', library: { type: 'commonjs2' } },
      externals: { vscode: 'commonjs vscode' },
    });
    expect(stats.toString('errors-warnings')).to.equal('webpack compiled successfully');
    return readFileSync(join(project, '.bundle.js'), 'utf8');
  },
};

describe('an extension with no bundler', () => {
  it('installs two more packages, and no binary', () => {
    const modules = join(installedExtension(), 'node_modules');
    const manifests = readdirSync(modules, { recursive: true }).filter((path) =>
      /^(@[^/]+\/)?[^/]+\/package\.json$/.test(path),
    );
    expect(manifests.map((path) => path.replace('/package.json', ''))).to.have.members([
      '@vscode/prompt-tsx',
      'chat-turn-machine',
      'xstate',
    ]);
  });

  it('is at most 2 MB as a VSIX', () => {
    expect(measureVsix()).to.be.within(500_000, 2_000_000);
  });

  it('answers a question', () => {
    const script = `
      const { createConversation, createScriptedModel, host } = require('chat-turn-machine/testing');
      host.contribute(require('./package.json'));
      require('./extension').activate(host.createContext());
      const model = createScriptedModel(['Hello.']);
      createConversation(host.handlerOf('test.parrot'), { model }).send('Hi').then(({ text }) => console.log(text));`;
    expect(runNode('-e', script)).to.equal('Hello.\n');
  });
});

const runNode = (...args) =>
  run(installedExtension(), process.execPath, '-r', 'chat-turn-machine/testing/register', ...args);

for (const [name, bundleWith] of Object.entries(BUNDLERS)) {
  describe(`a minified bundle by ${name}`, () => {
    const sizeOf = async (source) =>
      Buffer.byteLength(await bundleWith(source, installedExtension()));
    let sendBytes;
    before(async () => (sendBytes = await sizeOf(SEND)));

    it('of sendChatParticipantRequest is at most 550 KB', () => {
      expect(sendBytes).to.be.within(200_000, 550_000);
    });

    it('of sendChatParticipantRequest gives JSX its globals as it loads, and leaves the rest for later', async () => {
      const project = installedExtension();
      writeFileSync(join(project, '.send.js'), await bundleWith(SEND, project));
      // There is no `vscode` here, which the code of a turn would ask for.
      const script = "require('./.send.js'); console.log(typeof vscpp);";
      expect(run(project, process.execPath, '-e', script)).to.equal('function\n');
    });

    it('grows by at most 650 KB with registerChatView', async () => {
      expect((await sizeOf(SEND + VIEW)) - sendBytes).to.be.within(100_000, 650_000);
    });

    it('of one element holds little more than prompt-tsx', async () => {
      expect(await sizeOf(TAG)).to.be.at.most(100_000);
    });

    it("of tsc's CommonJS output, which may keep all of the main entry, is at most 650 KB", async () => {
      expect(await sizeOf(SEND_BY_REQUIRE)).to.be.at.most(650_000);
    });

    it('holds each module once, whether it is imported or required, so approvals are inherited', async () => {
      const project = installedExtension();
      writeFileSync(join(project, '.shared.js'), await bundleWith(SHARED_STATE, project));
      expect(JSON.parse(runNode('.shared.js'))).to.deep.equal([['asked'], true]);
    });
  });
}
