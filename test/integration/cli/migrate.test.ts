import { expect } from 'chai';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { runCli } from '../../../src/cli/runCli';
import { ROOT } from '../../support/bundle';
import { readFolder, takePrintedSteps } from '../../support/cli';
import { createProject, toJson } from './project';

const CAT = {
  id: 'pets.cat',
  name: 'cat',
  fullName: 'Cat',
  description: 'Meow: "ask" me # anything',
  commands: [{ name: 'teach', description: 'Teaches' }, { name: 'playGame' }],
};
const ON_REQUEST = { 'disable-model-invocation': true };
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
      [
        './skills/cat-teach/SKILL.md',
        { name: 'cat-teach', description: 'Cat: Teaches', ...ON_REQUEST },
      ],
      [
        './skills/cat-play-game/SKILL.md',
        { name: 'cat-play-game', description: 'Cat: the command /playGame', ...ON_REQUEST },
      ],
    ]);
    expect(project.read(files[2].path)).to.include('`cat_ask` with `command` set to `playGame`');
  });

  it('lets a model run a command such as /deploy only on request', async () => {
    const project = projectWith({ commands: [{ name: 'deploy' }] });
    await project.run('migrate');
    expect(readHeader(project.read('skills/cat-deploy/SKILL.md'))).to.include(ON_REQUEST);
    expect(project.manifest().contributes.languageModelTools[0].modelDescription).to.include(
      'Set "command" to "deploy" only if the user asks for that command.',
    );
  });

  it("puts the view into the extension's own container, with its icon", async () => {
    const manifest = withParticipants(CAT);
    const activitybar = [{ id: 'pets', title: 'Pets', icon: 'paw.svg' }];
    manifest.contributes.viewsContainers = { activitybar };
    manifest.contributes.views = { pets: [{ id: 'pets.tree', name: 'All Pets' }] };
    const project = createProject({ 'package.json': manifest });
    expect(await project.run('migrate')).not.to.include('generic icon');
    const { viewsContainers, views } = project.manifest().contributes;
    expect(viewsContainers).to.deep.equal({ activitybar });
    expect(views.pets[1]).to.deep.equal({
      type: 'webview',
      id: 'pets.cat.chat',
      name: 'Cat',
      icon: 'paw.svg',
    });
  });

  it('gives three participants one container', async () => {
    const others = ['dog', 'fish'].map((name) => ({ id: `pets.${name}`, name }));
    const project = createProject({
      'package.json': { displayName: 'Pets', ...withParticipants(CAT, ...others) },
    });
    expect(await project.run('migrate')).to.include('generic icon');
    const { viewsContainers, views } = project.manifest().contributes;
    expect(viewsContainers.activitybar.map(({ title }) => title)).to.deep.equal(['Pets']);
    expect(views['pets-cat-chat'].map(({ name }) => name)).to.deep.equal(['Cat', 'dog', 'fish']);
  });

  for (const [code, icon] of Object.entries({
    "new vscode.ThemeIcon('squirrel')": '$(squirrel)',
    "vscode.Uri.joinPath(ctx.extensionUri, 'media', 'cat.svg')": 'media/cat.svg',
    "{ light: gone, dark: vscode.Uri.file(ctx.asAbsolutePath('./media/cat.svg')) }":
      'media/cat.svg',
    "vscode.Uri.joinPath(ctx.extensionUri, 'cat.jpeg')": '$(comment-discussion)',
  })) {
    it(`makes ${icon} of the icon ${code}`, async () => {
      const source = EXTENSION.replace(/\}\n$/, `  cat.iconPath = ${code};\n}\n`);
      const project = projectWith({}, { 'a.ts': source, 'media/cat.svg': '', 'cat.jpeg': '' });
      expect(await project.run('migrate')).to.include(`icon: ${code},`);
      expect(project.manifest().contributes.viewsContainers.activitybar[0].icon).to.equal(icon);
    });
  }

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
    takePrintedSteps(project.folder, await project.run('migrate'));
    expect(await project.run('migrate')).to.match(/^No file needs to change\.\n[^]*\n1\. Build /);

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
      .and.include('Kept your entry for cat_ask, whose schema is not that of the commands');
  });

  it('lists a declared tool in the agent by its reference name', async () => {
    const project = projectWith();
    await project.run('migrate', '--no-agent');
    const manifest = project.manifest();
    manifest.contributes.languageModelTools[0].toolReferenceName = 'kitty';
    writeFileSync(project.path('package.json'), toJson(manifest));
    await project.run('migrate');
    expect(readHeader(project.read('agents/cat.agent.md')).tools).to.deep.equal(['kitty']);
  });

  for (const [flag, added] of Object.entries({
    '--no-view': 'languageModelTools chatAgents chatSkills',
    '--no-tool': 'viewsContainers views commands',
    '--no-agent': 'viewsContainers views commands languageModelTools chatSkills',
    '--no-skills': 'viewsContainers views commands languageModelTools chatAgents',
  })) {
    it(`with ${flag}, adds only ${added}`, async () => {
      const project = projectWith();
      const output = await project.run('migrate', flag);
      expect(Object.keys(project.manifest().contributes).slice(1).join(' ')).to.equal(added);
      expect(output.includes('registerChatView(')).to.equal(flag !== '--no-view');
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

  it('sees to it that the new files are packed', async () => {
    const listed = createProject({
      'package.json': { files: ['dist', 'skills/'], ...withParticipants(CAT) },
    });
    await listed.run('migrate');
    expect(listed.manifest().files).to.deep.equal(['dist', 'skills/', 'agents/**']);
  });

  for (const pattern of ['**/*.{ts,map,md}', '*/**', '**/*.*']) {
    it(`lets them past ${pattern} in .vscodeignore, and ends with check`, async () => {
      const project = createProject({
        'package.json': { name: 'pets', version: '1.2.3', ...withParticipants(CAT) },
        'src/extension.ts': EXTENSION,
        '.vscodeignore': `${pattern}\r\n!skills/**`,
      });
      const last = takePrintedSteps(project.folder, await project.run('migrate'));
      expect(last).to.equal('npx chat-turn-machine check pets-1.2.3.vsix');
      expect(project.read('.vscodeignore')).to.equal(`${pattern}\r\n!skills/**\n!agents/**\n`);
    });
  }

  it('lists each tie to Copilot, and a listener for votes, with what to write', async () => {
    const project = createProject({
      'package.json': { extensionDependencies: ['GitHub.copilot-chat'], ...withParticipants(CAT) },
      'src/extension.ts': EXTENSION.replace(/\}\n$/, '  cat.onDidReceiveFeedback(logVote);\n}\n'),
      'src/model.ts': "// vendor: 'copilot'\nconst BEST = { vendor: 'copilot', family: 'gpt-4o' };",
    });
    const output = await project.run('migrate');
    expect(output)
      .to.include('- Remove "GitHub.copilot-chat" from extensionDependencies')
      .and.match(/^- src\/extension.ts:4 .* write view\.onDidReceiveFeedback\(logVote\)/m);
    expect(output.match(/^- src\/model.*/gm)).to.deep.equal([
      "- src/model.ts:2 asks for Copilot's models, and gets none where it is missing. In a handler, " +
        "write request.model. Elsewhere, write await selectModel({ prefer: { vendor: 'copilot', family: 'gpt-4o' } }), " +
        "with selectModel from 'chat-turn-machine'.",
    ]);
  });

  it('advises the capability for the Agents window, until it is declared', async () => {
    const advice = '"capabilities": { "agentsWindow": { "supported": true } }';
    expect(await projectWith().run('migrate')).to.include(advice);
    const capabilities = { agentsWindow: { supported: false } };
    const decided = createProject({ 'package.json': { capabilities, ...withParticipants(CAT) } });
    expect(await decided.run('migrate')).not.to.include(advice);
  });

  it("imports under the original's name, if that is how it is installed", async () => {
    const dependencies = { '@vscode/chat-extension-utils': 'file:renamed.tgz' };
    const project = createProject({
      'package.json': { ...withParticipants(CAT), dependencies },
      'node_modules/@vscode/chat-extension-utils/package.json': { name: 'chat-turn-machine' },
      'src/extension.ts': EXTENSION,
    });
    expect(await project.run('migrate'))
      .to.include("registerTools } from '@vscode/chat-extension-utils';")
      .and.include("import { registerChatView } from '@vscode/chat-extension-utils/view';")
      .and.not.match(/npm install|'chat-turn-machine/);
  });

  it('tells an author who bundles to take the tarball out of dependencies', async () => {
    const project = createProject({
      'package.json': {
        ...withParticipants(CAT),
        dependencies: { 'chat-turn-machine': 'file:chat-turn-machine-0.1.0.tgz' },
        devDependencies: { esbuild: '*' },
      },
    });
    expect(await project.run('migrate')).to.include('move it to devDependencies');
  });

  it('names a missing dependency, and a proposed API that the new entry points lack', async () => {
    const { contributes } = withParticipants(CAT);
    const enabledApiProposals = ['chatParticipantAdditions'];
    const project = createProject({ 'package.json': { enabledApiProposals, contributes } });
    expect(await project.run('migrate'))
      .to.include('run "npm install" on its tarball')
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
    'has %name%, but there is no package.nls.json': [{ ...CAT, name: '%name%' }],
    'at most 64': withCommands('a'.repeat(61)),
    '@cat /a_b and @cat /aB would both be': withCommands('a_b', 'aB'),
  })) {
    it(`fails with: ${text}`, () =>
      createProject({ 'package.json': withParticipants(...participants) }).fails(
        ['migrate'],
        text,
      ));
  }

  for (const [text, contributes] of Object.entries({
    'another tool of that name': { languageModelTools: [{ name: 'cat_ask' }] },
    'already has the toolReferenceName "cat_ask"': {
      languageModelTools: [{ name: 'other', toolReferenceName: 'cat_ask' }],
    },
    'the view "pets.cat.chat" must have "type": "webview"': {
      views: { explorer: [{ id: 'pets.cat.chat' }] },
    },
  })) {
    it(`fails with: ${text}`, () =>
      createProject({
        'package.json': { contributes: { chatParticipants: [CAT], ...contributes } },
      }).fails(['migrate'], text));
  }

  it('fails for source that it needs and cannot parse, and warns of any other', async () => {
    const broken = projectWith({}, { 'src/extension.ts': EXTENSION.replace('answer)', 'answer') });
    await broken.fails(['migrate'], "src/extension.ts:3:67 does not parse: ')' expected.");
    const other = projectWith({}, { 'src/extension.ts': EXTENSION, 'template.js': 'const = 1;' });
    expect(await other.run('migrate'))
      .to.match(/^warning: template\.js:1:7 does not parse: .* That file was left out\.\n/)
      .and.include('In src/extension.ts, replace line 3');
  });

  it('leaves package.json alone if another file cannot be written', () =>
    projectWith({}, { agents: 'A file.' }).fails(['migrate'], 'cat.agent.md could not be written'));

  it('has nothing to change in the example', async () => {
    const { stdout } = await runCli(['migrate', '--dry-run'], join(ROOT, 'examples'));
    expect(stdout)
      .to.match(/^No file needs to change\.$/m)
      .and.not.include('registerChatView(');
  });
});
