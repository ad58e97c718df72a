import { expect } from 'chai';
import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { createScriptedModel, host } from '../../../src/testing';
import { readPrintedSteps, takePrintedSteps } from '../../support/cli';
import { createProject } from './project';
import { CAT, MANIFEST, OPENERS, REGISTRATIONS, withOpener } from './shapes';

/** Runs `migrate`, and does what it prints. A second run must then have no step but the last. */
async function migrate(files, ...flags) {
  const project = createProject({ 'package.json': MANIFEST, ...files });
  const output = await project.run('migrate', ...flags);
  takePrintedSteps(project.folder, output);
  expect(readPrintedSteps(await project.run('migrate', ...flags))).to.have.length(1);
  return { project, output };
}

function activate(project, packageJSON = project.manifest()) {
  host.contribute(packageJSON);
  host.addModel(createScriptedModel([]));
  const context = { ...host.createContext(project.folder), extension: { packageJSON } };
  const entry = ['src/extension.ts', 'src/extension.js'].map(project.path).find(existsSync);
  require(entry).activate(context);
}

const askTool = async (name, input) =>
  (await vscode.lm.invokeTool(name, { input })).content[0].value;

/** The command returns before the answer, as it did for VS Code's chat. */
async function settle(view, turns) {
  while (view.turns.filter(({ status }) => status === 'done').length < turns) {
    await new Promise(setImmediate);
  }
}

describe('after the steps that migrate prints', () => {
  for (const [how, files] of Object.entries(REGISTRATIONS)) {
    it(`a participant that is created ${how} answers in its view and as a tool`, async () => {
      const { project, output } = await migrate(files);
      activate(project);
      const view = await host.openView('pets.cat.chat');
      await view.send('/teach Sums');
      expect(view.turns[0].text).to.equal('Heard [teach] Sums');
      const hasFollowups = Object.values(files).some((text) => text.includes('.followupProvider'));
      expect(view.buttons.includes('More?')).to.equal(hasFollowups);
      expect(await askTool('cat_ask', { question: 'Hi' })).to.include('Heard [] Hi');
      expect(host.handlerOf('pets.cat')).to.be.a('function');
      expect(output).not.to.include('workspaceState');
    });
  }

  for (const [what, { files, prints, asked = [], draft = '' }] of Object.entries(OPENERS)) {
    it(`a second file that opened the chat with ${what} opens the view`, async () => {
      const { project, output } = await migrate(files);
      expect(output).to.include(prints).and.not.include('@cat Diagram');
      activate(project);
      const view = await host.openView('pets.cat.chat');
      await vscode.commands.executeCommand('pets.open', 'owls');
      await settle(view, asked.length);
      expect(view.turns.map(({ question }) => question)).to.deep.equal(asked);
      expect(view.draft).to.equal(draft);
    });
  }

  it("a query for another participant still goes to VS Code's chat", async () => {
    const open = "await vscode.commands.executeCommand('workbench.action.chat.open',";
    const { project, output } = await migrate(
      withOpener(`${open} '@catalog Hi');\n  ${open} topic ? '@workspace Hi' : '@cat Hi');`),
    );
    expect(output).not.to.include('@catalog');
    activate(project);
    const opened = [];
    vscode.commands.registerCommand('workbench.action.chat.open', (query) => opened.push(query));
    await vscode.commands.executeCommand('pets.open', 'owls');
    expect(opened).to.deep.equal(['@catalog Hi', '@workspace Hi']);
  });

  it("the view loses nothing when the participant's entry is deleted", async () => {
    const { project } = await migrate(OPENERS['only the mention'].files);
    const manifest = project.manifest();
    delete manifest.contributes.chatParticipants;
    activate(project, manifest);
    const view = await host.openView('pets.cat.chat');
    expect(view.welcome).to.equal(CAT.description);
    expect(view.buttons).to.deep.equal(['Why purr?', '/teach Loops']);
    await view.click('/teach Loops');
    await view.send('@cat /play Ball');
    expect(view.turns.map(({ text }) => text)).to.deep.equal([
      'Heard [teach] Loops',
      'Heard [play] Ball',
    ]);
  });

  it('the view works in an editor whose createChatParticipant throws', async () => {
    const { project } = await migrate(OPENERS['only the mention'].files);
    const [{ createChatParticipant }, { warn }] = [vscode.chat, console];
    vscode.chat.createChatParticipant = () => {
      throw new Error('Not implemented.');
    };
    console.warn = () => {};
    try {
      activate(project);
    } finally {
      vscode.chat.createChatParticipant = createChatParticipant;
      console.warn = warn;
    }
    const view = await host.openView('pets.cat.chat');
    await view.send('Hi');
    expect(view.turns[0].text).to.equal('Heard [] Hi');
  });

  it('two participants of one statement each have their own handler', async () => {
    const chatParticipants = [CAT, { id: 'pets.dog', name: 'vscode' }];
    const { project } = await migrate({
      'package.json': { ...MANIFEST, contributes: { chatParticipants } },
      'src/extension.js': `const { chat } = require('vscode');
const IDS = { cat: 'pets.cat', dog: 'pets.' + 'dog' };
function activate({ subscriptions }) {
  subscriptions.push(
    chat.createChatParticipant(IDS.dog, (request, context, stream) => stream.markdown('Woof')),
    chat.createChatParticipant(IDS.cat, (request, context, stream) => stream.markdown('Meow')),
  );
}
module.exports = { activate };`,
    });
    activate(project);
    expect(await askTool('ask_vscode', { question: 'Hi' })).to.include('Woof');
    expect(await askTool('cat_ask', { question: 'Hi' })).to.include('Meow');
  });

  it('with no view, a place that opened the chat opens the agent', async () => {
    const { output } = await migrate(OPENERS['a partial query with a command'].files, '--no-view');
    expect(output).to.include(
      "{ mode: 'Cat', query: `/cat-teach ${topic}`, isPartialQuery: true }",
    );
  });

  it('a place that is written later gets the view that is there', async () => {
    const { project } = await migrate(withOpener('vscode.window.showInformationMessage(topic);'));
    const { files } = OPENERS['a field that changes'];
    project.write('src/commands/open.ts', files['src/commands/open.ts']);
    takePrintedSteps(project.folder, await project.run('migrate'));
    activate(project);
    const view = await host.openView('pets.cat.chat');
    await vscode.commands.executeCommand('pets.open', 'owls');
    await settle(view, 1);
    expect(view.turns[0].text).to.equal('Heard [] owls');
  });
});

describe('where migrate cannot tell what to write', () => {
  it('it lists the places that may open the chat, and no output or test', async () => {
    const open = "vscode.commands.executeCommand('workbench.action.chat.open'";
    const { output } = await migrate({
      ...OPENERS['only the mention'].files,
      'src/links.ts': [
        `${open});`,
        "const lens = { title: 'Ask', command: 'workbench.action.chat.open', arguments: ['@cat'] };",
        'const link = `[Ask](command:workbench.action.chat.open?${query})`;',
        `// ${open}, '@cat Hi');`,
        "vscode.commands.executeCommand('workbench.action.chat.openInEditor');",
      ].join('\n'),
      'dist/links.js': `${open}, '@cat Hi');`,
      'lib/links.js': `vscode.chat.createChatParticipant('pets.cat', a); ${open}, '@cat Hi');`,
      'src/links.test.ts': `${open}, '@cat Hi');`,
    });
    expect(output.match(/\S*links\S*/g)).to.have.members([1, 2, 3].map((n) => `src/links.ts:${n}`));
  });

  it('it reads a folder of source that is named like one of output', async () => {
    const open = "vscode.commands.executeCommand('workbench.action.chat.open');";
    const { output } = await migrate({
      ...OPENERS['only the mention'].files,
      'src/build/links.ts': open,
      'build/links.js': open,
      'page/package.json': {},
      'page/dist/links.js': open,
    });
    expect(output.match(/\S*links\S*/g)).to.deep.equal(['src/build/links.ts:1']);
  });

  it('it names a test for the chat API, and follow-ups that are set elsewhere', async () => {
    const { output } = await migrate({
      'src/extension.ts': `import * as vscode from 'vscode';
export function activate(context: vscode.ExtensionContext) {
  if (!vscode.chat) return;
  setUp(vscode.chat.createChatParticipant('pets.cat', answer));
}
const setUp = (participant) => (participant.followupProvider = followups);`,
    });
    expect(output)
      .to.include('- src/extension.ts:3 tests whether the editor has participants')
      .and.include('- src/extension.ts:6 sets follow-ups');
  });

  for (const [when, [source, installed]] of Object.entries({
    'with no parser': [REGISTRATIONS['at the top of the file']['src/extension.ts'], []],
    'for a participant that is created in a condition': [
      "export function activate(ctx) { isOn && vscode.chat.createChatParticipant('pets.cat', answer); }",
    ],
  })) {
    it(`it prints general steps ${when}`, async () => {
      const files = { 'package.json': MANIFEST, 'src/extension.ts': source };
      const output = await createProject(files, { installed }).run('migrate');
      const [imports, lines] = readPrintedSteps(output);
      expect(imports.text).to.include('In the file that creates @cat');
      expect(output.includes('Your source was not read')).to.equal(!!installed);

      const project = createProject({
        'package.json': MANIFEST,
        'src/extension.ts': `${imports.code}
          const handler = (request, context, stream) => stream.markdown('Meow');
          export function activate(context) { ${lines.code} }`,
      });
      await project.run('migrate');
      activate(project);
      const view = await host.openView('pets.cat.chat');
      await view.click('Why purr?');
      expect(view.turns[0].text).to.equal('Meow');
    });
  }
});
