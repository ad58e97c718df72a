import { expect } from 'chai';
import { zipSync } from 'fflate';
import { runCli } from '../../../src/cli/runCli';
import { readFolder } from '../../support/cli';
import { createProject } from './project';
import { CAT, MANIFEST } from './shapes';

const NOT_PACKED =
  'is not in the package. See .vscodeignore, "files" in package.json, and what your build copies.';

const toZip = (files, top = 'extension/') =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(files).map(([path, content]) => [
          top + path.replaceAll('\\', '/'),
          Buffer.from(typeof content === 'string' ? content : JSON.stringify(content)),
        ]),
      ),
    ),
  );

async function check(files) {
  const { folder } = createProject({ 'a.vsix': toZip(files) });
  const { code, stdout, stderr } = await runCli(['check', 'a.vsix'], folder);
  return { code, lines: (stderr + stdout).trimEnd().split('\n') };
}

/** The files of an extension on which `migrate` was run. */
async function migrate(manifest = MANIFEST, ...flags) {
  const project = createProject({ 'package.json': manifest }, { installed: [] });
  await project.run('migrate', ...flags);
  return { ...readFolder(project.folder), 'package.json': project.manifest() };
}

const withAgent = (header) => ({
  'package.json': {
    publisher: 'me',
    name: 'pets',
    contributes: {
      chatAgents: [{ path: 'a.agent.md' }],
      languageModelTools: [{ name: 'pets_feed', toolReferenceName: 'feed' }, { name: 'pets_walk' }],
      languageModelToolSets: [{ name: 'care' }],
    },
  },
  'a.agent.md': `---\r\n${header}\r\n---\r\ntools: [inTheBody]\r\n`,
});

describe('the command check', () => {
  it('passes all that migrate wrote', async () => {
    expect(await check(await migrate())).to.deep.equal({
      code: 0,
      lines: ['a.vsix has every agent, skill and icon that it contributes.'],
    });
  });

  it('fails with a line for each agent and skill that was left out', async () => {
    const { 'package.json': manifest } = await migrate();
    expect(await check({ 'package.json': manifest })).to.deep.equal({
      code: 1,
      lines: [
        `error: The agent ./agents/cat.agent.md ${NOT_PACKED}`,
        `error: The skill ./skills/cat-teach/SKILL.md ${NOT_PACKED}`,
        `error: The skill ./skills/cat-play/SKILL.md ${NOT_PACKED}`,
      ],
    });
  });

  it('fails for missing code and icons, also one whose case differs', async () => {
    const contributes = {
      viewsContainers: { activitybar: [{ id: 'a', icon: 'media/Paw.svg' }] },
      commands: [{ icon: '$(add)' }, { icon: { light: './light.svg', dark: 'dark.svg' } }],
      configuration: { properties: { icon: { default: 'any.png' }, a: { icon: 'any.png' } } },
    };
    const manifest = { main: './out/main', browser: 'web', icon: 'logo.png', contributes };
    const files = { 'package.json': manifest, 'web.js': '', 'media/paw.svg': '', 'light.svg': '' };
    expect((await check(files)).lines).to.deep.equal(
      ['code ./out/main', 'icon logo.png', 'icon media/Paw.svg', 'icon dark.svg'].map(
        (what) => `error: The ${what} ${NOT_PACKED}`,
      ),
    );
  });

  it('fails for the font of a contributed icon that was left out', async () => {
    const icons = { paw: { default: { fontPath: './paw.woff', fontCharacter: 'a' } } };
    expect((await check({ 'package.json': { contributes: { icons } } })).lines).to.deep.equal([
      `error: The icon ./paw.woff ${NOT_PACKED}`,
    ]);
  });

  it('reads a package that was zipped on Windows, with backslashes in its names', async () => {
    const manifest = { contributes: { chatAgents: [{ path: './agents/a.agent.md' }] } };
    const zip = zipSync({
      'extension\\package.json': Buffer.from(JSON.stringify(manifest)),
      'extension\\agents\\a.agent.md': Buffer.from('Hi.'),
    });
    await createProject({ 'a.vsix': Buffer.from(zip) }).run('check', 'a.vsix');
  });

  it('takes no text between two rules for the header of an agent that has none', async () => {
    const text = 'Write files like this:\n\n---\ntools: [example]\n---\n';
    expect(await check({ ...withAgent(''), 'a.agent.md': text })).to.include({ code: 0 });
  });

  it("takes an agent's tools that are contributed, built in or another's", async () => {
    const tools = ['feed', 'pets_walk', 'care', 'me.pets/feed', 'search', 'github/*'];
    const header = `description: Pets: all of them\r\ntools:\r\n${tools.map((name) => `- ${name}\r\n`).join('')}name: A`;
    expect(await check(withAgent(header))).to.include({ code: 0 });
  });

  it("fails for each of an agent's tools that would match nothing", async () => {
    expect(await check(withAgent("tools: [pets_feed, 'groom', me.pets/search]"))).to.deep.equal({
      code: 1,
      lines: [
        'error: a.agent.md names the tool "pets_feed", which agents know only as "feed".',
        'error: a.agent.md names the tool "groom", which the extension does not contribute.',
        'error: a.agent.md names the tool "me.pets/search", which the extension does not contribute.',
      ],
    });
    expect((await check(withAgent('tools: [feed'))).lines).to.deep.equal([
      'error: The "tools" in the header of a.agent.md are not valid YAML.',
    ]);
  });

  it('warns of a participant with no other entry point, and of a dependency on Copilot', async () => {
    const files = await migrate();
    files['package.json'].extensionDependencies = ['github.copilot', 'other.copilot'];
    files['package.json'].contributes.chatParticipants = [CAT, { id: 'pets.dog', name: 'dog' }];
    const { code, lines } = await check(files);
    expect([code, lines.length]).to.deep.equal([0, 3]);
    expect(lines[0]).to.match(/^warning: @dog has no chat view and no tool/);
    expect(lines[1]).to.match(/^warning: Remove "github.copilot" from extensionDependencies/);
  });

  for (const flag of ['--no-view', '--no-tool']) {
    it(`has no warning after migrate ${flag}`, async () => {
      expect((await check(await migrate(MANIFEST, flag))).lines).to.have.length(1);
    });
  }

  const whole = toZip({ 'package.json': MANIFEST });
  for (const [what, [content, text]] of Object.entries({
    'a text': ['Hello.', 'a.vsix is not a VSIX'],
    'an empty file': ['', 'a.vsix is not a VSIX'],
    'half a file': [whole.subarray(0, whole.length / 2), 'a.vsix is not a VSIX'],
    'another zip file': [toZip({ 'package.json': {} }, ''), 'it has no extension/package.json'],
    'a broken manifest': [toZip({ 'package.json': '{' }), 'package.json:1:2 is not valid JSON'],
    'an agent with no path': [
      toZip({ 'package.json': { contributes: { chatAgents: [{}] } } }),
      'contributes.chatAgents.0.path is missing',
    ],
  })) {
    it(`fails with one line for ${what}`, () =>
      createProject({ 'a.vsix': content }).fails(['check', 'a.vsix'], text));
  }

  it('fails with one line for a folder, or no file', async () => {
    const project = createProject({ 'dist/a.js': '' });
    await project.fails(['check', 'dist'], 'dist is not a VSIX');
    await project.fails(['check', 'gone.vsix'], 'There is no file gone.vsix.');
  });
});
