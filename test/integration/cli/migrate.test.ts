import { expect } from 'chai';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { runCli } from '../../../src/cli/runCli';
import { ROOT } from '../../support/bundle';
import { applyPrintedLines, readFolder } from '../../support/cli';
import { createProject, toJson } from './project';

const CAT = {
  id: 'pets.cat',
  name: 'cat',
  fullName: 'Cat',
  description: 'Meow: "ask" me # anything',
  commands: [{ name: 'teach', description: 'Teaches' }, { name: 'playGame' }],
};
const EXTENSION = `import * as vscode from 'vscode';
export function activate(ctx: vscode.ExtensionContext) {
  const cat = vscode.chat.createChatParticipant('pets.cat', answer);
}
`;

const withParticipants = (...chatParticipants) => ({
  dependencies: { 'chat-turn-machine': '*' },
  contributes: { chatParticipants },
});
const projectWith = (participant, files) =>
  createProject({ 'package.json': withParticipants({ ...CAT, ...participant }), ...files });
const readHeader = (text) => parse(text.split(/^---$/m)[1]);

describe('the command migrate', () => {
  it('adds a view, a tool, an agent and skills, and keeps the participant', async () => {
    const project = projectWith();
    await project.run('migrate');
    const { contributes } = project.manifest();
    expect(contributes.chatParticipants).to.deep.equal([CAT]);
    expect(contributes.viewsContainers.activitybar[0]).to.include({
      id: 'pets-cat-chat',
      title: 'Cat',
    });
    expect(contributes.views['pets-cat-chat'][0]).to.include({
      id: 'pets.cat.chat',
      type: 'webview',
    });
    const [tool] = contributes.languageModelTools;
    expect(tool).to.include({ name: 'cat_ask', toolReferenceName: 'cat_ask', displayName: 'Cat' });
    expect(tool.inputSchema.properties.command.enum).to.deep.equal(['teach', 'playGame']);

    const files = [...contributes.chatAgents, ...contributes.chatSkills];
    expect(files.map(({ path }) => [path, readHeader(project.read(path))])).to.deep.equal([
      ['./agents/cat.agent.md', { name: 'Cat', description: CAT.description, tools: ['cat_ask'] }],
      ['./skills/cat-teach/SKILL.md', { name: 'cat-teach', description: 'Cat: Teaches' }],
      [
        './skills/cat-play-game/SKILL.md',
        { name: 'cat-play-game', description: 'Cat: the command /playGame' },
      ],
    ]);
    expect(project.read(files[2].path)).to.include('`cat_ask` with `command` set to `playGame`');
  });

  it("puts disambiguation, also a command's, in the tool's description", async () => {
    const about = (description, ...examples) => [{ category: 'c', description, examples }];
    const project = projectWith({
      description: 'Knows cats',
      disambiguation: about('About cats.', 'Why purr?'),
      commands: [{ name: 'teach', disambiguation: about('For lessons') }],
    });
    await project.run('migrate');
    expect(project.manifest().contributes.languageModelTools[0].modelDescription).to.equal(
      'Asks Cat (@cat) and returns its answer. Knows cats. When to use it: About cats. ' +
        'Examples: "Why purr?" When to use its command "teach": For lessons.',
    );
  });

  it('keeps %keys% for people, and gives models their English', async () => {
    const project = projectWith(
      { fullName: '%cat%', description: '%about%' },
      { 'package.nls.json': { cat: 'Kitty', about: { message: 'Purrs.' } } },
    );
    await project.run('migrate');
    const { languageModelTools, viewsContainers } = project.manifest().contributes;
    expect(viewsContainers.activitybar[0].title).to.equal('%cat%');
    expect(languageModelTools[0].displayName).to.equal('%cat%');
    expect(languageModelTools[0].modelDescription).to.match(/Kitty.*Purrs/);
    expect(readHeader(project.read('agents/cat.agent.md')).name).to.equal('Kitty');
  });

  it('offers each part only when the participant and its command were offered', async () => {
    const project = projectWith({ when: 'a || b', commands: [{ name: 'teach', when: 'c' }] });
    await project.run('migrate');
    const { views, languageModelTools, chatAgents, chatSkills } = project.manifest().contributes;
    const all = [views['pets-cat-chat'], languageModelTools, chatAgents, chatSkills].flat();
    expect(all.map(({ when }) => when)).to.deep.equal([
      'a || b',
      'a || b',
      'a || b',
      '(a || b) && (c)',
    ]);
  });

  it('changes nothing the second time, not even a file that was edited', async () => {
    const project = projectWith({}, { 'src/extension.ts': EXTENSION });
    applyPrintedLines(project.folder, await project.run('migrate'));
    expect(await project.run('migrate')).to.equal('No file needs to change.\n');

    writeFileSync(project.path('agents/cat.agent.md'), 'Mine.');
    const manifest = project.manifest();
    manifest.contributes.views = { explorer: manifest.contributes.views['pets-cat-chat'] };
    manifest.contributes.languageModelTools[0].modelDescription = 'Mine.';
    writeFileSync(project.path('package.json'), toJson(manifest));
    const before = readFolder(project.folder);
    expect(await project.run('migrate')).to.include('Kept your agents/cat.agent.md');
    expect(readFolder(project.folder)).to.deep.equal(before);
  });

  it('adds the skill of a new command, and says that the tool lacks it', async () => {
    const project = projectWith();
    await project.run('migrate');
    const manifest = project.manifest();
    manifest.contributes.chatParticipants[0].commands.push({ name: 'nap' });
    writeFileSync(project.path('package.json'), toJson(manifest));
    expect(await project.run('migrate'))
      .to.include('Created skills/cat-nap/SKILL.md')
      .and.include('Add "nap" to the commands of cat_ask');
  });

  it('lists a declared tool in the agent by its reference name', async () => {
    const manifest = withParticipants(CAT);
    manifest.contributes.languageModelTools = [{ name: 'cat_ask', toolReferenceName: 'kitty' }];
    const project = createProject({ 'package.json': manifest });
    await project.run('migrate');
    expect(readHeader(project.read('agents/cat.agent.md')).tools).to.deep.equal(['kitty']);
  });

  for (const [flag, added] of Object.entries({
    '--no-view': 'languageModelTools chatAgents chatSkills',
    '--no-tool': 'viewsContainers views',
    '--no-agent': 'viewsContainers views languageModelTools chatSkills',
    '--no-skills': 'viewsContainers views languageModelTools chatAgents',
  })) {
    it(`with ${flag}, adds only ${added}`, async () => {
      const project = projectWith();
      const output = await project.run('migrate', flag);
      expect(Object.keys(project.manifest().contributes).slice(1).join(' ')).to.equal(added);
      expect(output.includes('registerChatView')).to.equal(flag !== '--no-view');
      expect(output.includes('registerTools')).to.equal(flag !== '--no-tool');
    });
  }

  it('with --dry-run, prints the changes and makes none', async () => {
    const project = projectWith();
    const before = readFolder(project.folder);
    expect(await project.run('migrate', '--dry-run'))
      .to.include('+++ agents/cat.agent.md')
      .and.include('+        "name": "cat_ask",')
      .and.include('registerTools([catTool])');
    expect(readFolder(project.folder)).to.deep.equal(before);
  });

  it('keeps tabs, CRLF and a byte order mark', async () => {
    const format = (value) => `\uFEFF${toJson(value, '\t').replaceAll('\n', '\r\n')}`;
    const project = createProject({ 'package.json': format(withParticipants(CAT)) });
    await project.run('migrate');
    expect(project.manifest().contributes).to.have.property('chatSkills');
    expect(project.read('package.json')).to.equal(format(project.manifest()));
  });

  it('prints lines for each of several participants, in the names of the code', async () => {
    const project = createProject({
      'package.json': withParticipants(CAT, { id: 'pets.dog', name: 'vscode' }),
      'ids.js': "exports.DOG = 'pets.dog';",
      'extension.js': `/** other: ExtensionContext */ exports.activate = function activate(ctx) {
        const dog = vscode.chat.createChatParticipant(ids.DOG, async (request) => {});
        dog.followupProvider = followups;
        ctx.subscriptions.push(vscode.chat.createChatParticipant("pets.cat", pets.meow));
      };`,
    });
    const output = await project.run('migrate');
    expect(output.match(/require\('chat-turn-machine'\)/g)).to.have.length(1);
    const [, cat, dog] = output.split('Add to the end');
    expect(cat).to.include('extension.js:4').and.include('handler: pets.meow,');
    expect(cat).to.include("registerChatView(ctx, 'pets.cat.chat'").and.not.include('followup');
    expect(dog).to.include('handler: dog.requestHandler,').and.include("name: 'ask_vscode',");
    expect(dog).to.include('followupProvider: dog.followupProvider,');
  });

  it('lists the places that open the chat, and what to write there', async () => {
    const open = "executeCommand('workbench.action.chat.open', ";
    const project = projectWith(
      {},
      {
        'src/extension.ts': EXTENSION,
        'src/a.ts': `${open}{\n  query: \`@cat /teach \${topic}\` });\n${open}'@cat ' + text);`,
        'src/b.ts': `import '@cat/core';\nsay('@catalog', 'a@cat');\n${open}query);`,
        'node_modules/x/index.js': `${open}'@cat Hi');`,
      },
    );
    const output = await project.run('migrate');
    expect(output).to.include('const catView = registerChatView(');
    expect(output.split('Left for you to do:\n')[1].split('\n')).to.deep.equal([
      '- src/a.ts:2 addresses @cat. If that opens the chat, write:',
      "    await catView.ask(`${topic}`, { command: 'teach' });",
      '- src/a.ts:3 addresses @cat. If that opens the chat, write:',
      "    await catView.ask('' + …);",
      "- src/b.ts:3 opens the chat. If its query names your participant, call the view's ask(prompt) instead.",
      '',
    ]);
  });

  it('with no view, has those places open the agent', async () => {
    const project = projectWith({}, { 'a.js': 'open("@cat /playGame Fetch.");' });
    expect(await project.run('migrate', '--no-view')).to.include(
      `{ mode: 'Cat', query: "/cat-play-game Fetch." }`,
    );
  });

  it('sees to it that the new files are packed', async () => {
    const listed = createProject({
      'package.json': { files: ['dist', 'skills/'], ...withParticipants(CAT) },
    });
    await listed.run('migrate');
    expect(listed.manifest().files).to.deep.equal(['dist', 'skills/', 'agents/**']);
    const ignoring = projectWith({}, { '.vscodeignore': 'src\r\n**/*.md\r\n!skills/**\r\n' });
    expect(await ignoring.run('migrate'))
      .to.include('"!agents/**"')
      .and.not.include('"!skills');
  });

  it('names a missing dependency, and a proposed API that the new entry points lack', async () => {
    const { contributes } = withParticipants(CAT);
    const enabledApiProposals = ['chatParticipantAdditions'];
    const project = createProject({ 'package.json': { enabledApiProposals, contributes } });
    expect(await project.run('migrate'))
      .to.include('npm install chat-turn-machine')
      .and.include('the proposal chatParticipantAdditions');
  });

  const withCommands = (...names) => [{ ...CAT, commands: names.map((name) => ({ name })) }];
  for (const [text, participants] of Object.entries({
    'has no participant': [],
    'VS Code refuses the name "my cat"': [CAT, { id: 'a', name: 'my cat' }],
    'chatParticipants.0.id is missing': [{ name: 'cat' }],
    'Two participants are named "cat"': [CAT, CAT],
    'commands.0.name is wrong': withCommands('/teach'),
    'would refuse a skill for @cat /教える': withCommands('教える'),
    'at most 64': withCommands('a'.repeat(61)),
    '@cat /a_b and @cat /aB would both be': withCommands('a_b', 'aB'),
  })) {
    it(`fails with: ${text}`, () =>
      createProject({ 'package.json': withParticipants(...participants) }).fails(
        ['migrate'],
        text,
      ));
  }

  it('leaves package.json alone if another file cannot be written', () =>
    projectWith({}, { agents: 'A file.' }).fails(['migrate'], 'cat.agent.md could not be written'));

  it('has nothing to change in the example', async () => {
    const { stdout } = await runCli(['migrate', '--dry-run'], join(ROOT, 'examples'));
    expect(stdout).to.equal('No file needs to change.\n');
  });
});
