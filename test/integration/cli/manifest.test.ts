import { expect } from 'chai';
import { join } from 'node:path';
import { runCli } from '../../../src/cli/runCli';
import { ROOT } from '../../support/bundle';
import { createProject, toJson } from './project';

const SCHEMA = { type: 'object', properties: { path: { type: 'string', description: 'A file.' } } };
const ENTRY = {
  name: 'read',
  displayName: 'Read',
  toolReferenceName: 'read',
  canBeReferencedInPrompt: true,
  modelDescription: 'Reads.',
  inputSchema: SCHEMA,
};
const TOOLS = `
  import * as vscode from 'vscode';
  import { defineTool } from ${JSON.stringify(join(ROOT, 'src'))};
  export const home: vscode.Uri = vscode.Uri.file('/');
  export const read = defineTool({
    name: 'read', title: 'Read', description: 'Reads.', inputSchema: ${JSON.stringify(SCHEMA)}, invoke: () => '',
  });
  export default [read];`;
const ARGS = ['manifest', 'tools.ts'];

const withTools = (...languageModelTools) => ({ contributes: { languageModelTools } });
const projectWith = (manifest, more) =>
  createProject({ 'package.json': manifest, 'tools.ts': TOOLS, ...more });
const plainTool = (name, description = 'Does.') =>
  `{ name: '${name}', description: '${description}', invoke() {} }`;

describe('the command manifest', () => {
  it("declares a TypeScript module's tools, and then has nothing to do", async () => {
    const project = projectWith({ name: 'a' });
    expect(await project.run(...ARGS)).to.equal('Added read.\n');
    expect(project.read('package.json')).to.equal(toJson({ name: 'a', ...withTools(ENTRY) }));
    expect(await project.run(...ARGS)).to.equal('package.json is up to date.\n');
    expect(await project.run(...ARGS, '--check')).to.equal('package.json is up to date.\n');
  });

  it('takes several modules, and tools in an array or an object', async () => {
    const project = projectWith(withTools(), {
      'more.js': `module.exports = { list: [${plainTool('a')}], byName: { b: ${plainTool('b')} } };`,
    });
    await project.run(...ARGS, 'more.js');
    const { languageModelTools } = project.manifest().contributes;
    expect(languageModelTools.map(({ name }) => name)).to.deep.equal(['read', 'a', 'b']);
    expect(project.read('package.json')).to.equal(toJson(project.manifest()));
  });

  it("reads a module that uses VS Code's API at its top, and exports tools deep in an object", async () => {
    const project = projectWith(withTools(), {
      'tools.ts': `
        import * as vscode from 'vscode';
        const LEVELS = { [vscode.DiagnosticSeverity.Warning]: 'warning' };
        export const item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
        export class Node extends vscode.TreeItem {}
        const lint = { name: 'lint', description: JSON.stringify(LEVELS), invoke() {} };
        export default { groups: { code: { lint }, more: new Map([['b', ${plainTool('b')}]]) } };`,
    });
    expect(await project.run(...ARGS)).to.equal('Added lint.\nAdded b.\n');
    const [lint] = project.manifest().contributes.languageModelTools;
    expect(lint.modelDescription).to.equal('{"1":"warning"}');
  });

  it("gives a class's fields the values that they have under the author's target", async () => {
    const project = projectWith(withTools(), {
      'tsconfig.json': { compilerOptions: { target: 'ES2020' } },
      'tools.ts': `
        class Lint {
          name = 'lint';
          description = \`Lints \${this.language}.\`;
          constructor(private language: string) {}
          invoke() {}
        }
        export const lint = new Lint('Go');`,
    });
    await project.run(...ARGS);
    const [{ modelDescription }] = project.manifest().contributes.languageModelTools;
    expect(modelDescription).to.equal('Lints Go.');
  });

  it('needs no compiler for JavaScript, and says which to install for TypeScript', async () => {
    const files = {
      'package.json': {},
      'tools.ts': TOOLS,
      'a.js': `exports.a = ${plainTool('a')}`,
    };
    const project = createProject(files, { installed: [] });
    await project.fails(ARGS, 'Run "npm install --save-dev tsx".');
    expect(await project.run('manifest', 'a.js')).to.equal('Added a.\n');
  });

  it("fails if another tool has the new one's name as its reference name", () =>
    projectWith(withTools({ name: 'old', toolReferenceName: 'read' })).fails(
      ARGS,
      'the tool "old" already has the toolReferenceName "read"',
    ));

  it('fails for a %key% with no package.nls.json', () =>
    projectWith(withTools({ ...ENTRY, displayName: '%title%' })).fails(
      ARGS,
      'package.json has %title%, but there is no package.nls.json',
    ));

  it('keeps other entries, and the fields that are not in the code', async () => {
    const other = { name: 'other', displayName: 'Other', modelDescription: 'By hand.' };
    const own = { name: 'read', tags: ['x'], when: 'isMac', toolReferenceName: 'readIt' };
    const project = projectWith(withTools(other, { ...own, modelDescription: 'Old.' }));
    expect(await project.run(...ARGS)).to.equal(
      'Updated read: displayName, modelDescription, inputSchema.\n',
    );
    const updated = {
      ...own,
      modelDescription: 'Reads.',
      displayName: 'Read',
      inputSchema: SCHEMA,
    };
    expect(project.read('package.json')).to.equal(toJson(withTools(other, updated)));
  });

  it('keeps a display name if the code has no title', async () => {
    const entry = { name: 'a', displayName: 'Mine', modelDescription: 'Does.' };
    const project = projectWith(withTools(entry), { 'a.js': `exports.a = ${plainTool('a')}` });
    expect(await project.run('manifest', 'a.js')).to.include('up to date');
  });

  it('keeps localised strings, and warns of one whose English differs', async () => {
    const path = { type: 'string', description: '%path%' };
    const localized = { ...ENTRY, displayName: '%title%', modelDescription: '%about%' };
    const project = projectWith(
      withTools({ ...localized, inputSchema: { properties: { gone: {}, path } } }),
      { 'package.nls.json': { title: { message: 'Read' }, about: 'Old.', path: 'A file.' } },
    );
    expect(await project.run(...ARGS)).to.equal(
      'warning: read: %about% in package.nls.json is not "Reads.".\nUpdated read: inputSchema.\n',
    );
    const inputSchema = { type: 'object', properties: { path } };
    expect(project.manifest()).to.deep.equal(withTools({ ...localized, inputSchema }));
    await project.run(...ARGS, '--check');
  });

  for (const [kind, format] of Object.entries({
    tabs: (value) => toJson(value, '\t'),
    'four spaces and no last newline': (value) => toJson(value, 4).trimEnd(),
    CRLF: (value) => toJson(value).replaceAll('\n', '\r\n'),
    'a byte order mark': (value) => `\uFEFF${toJson(value)}`,
  })) {
    it(`keeps ${kind}`, async () => {
      for (const before of [{}, { contributes: {} }, withTools({ ...ENTRY, inputSchema: {} })]) {
        const project = projectWith(format({ name: 'é', ...before }));
        await project.run(...ARGS);
        expect(project.read('package.json')).to.equal(format({ name: 'é', ...withTools(ENTRY) }));
      }
    });
  }

  it('leaves the line before an addition as it was written', async () => {
    const start = '{\n  "contributes": {\n    "commands": [{ "command": "a" ,"n": 1.0 }]';
    const project = projectWith(`${start}\n  }\n}\n`);
    await project.run(...ARGS);
    expect(project.read('package.json')).to.include(`${start},\n    "languageModelTools": [\n`);
  });

  it('with --check, prints the difference and fails', async () => {
    const project = projectWith(withTools({ ...ENTRY, modelDescription: 'Old.' }));
    const diff = await project.fails(
      [...ARGS, '--check'],
      'npx chat-turn-machine manifest tools.ts',
    );
    expect(diff.split('\n').filter((line) => /^[-+] /.test(line))).to.deep.equal([
      '-        "modelDescription": "Old.",',
      '+        "modelDescription": "Reads.",',
    ]);
  });

  for (const [text, source] of Object.entries({
    'tools.ts could not be loaded: No key. Set one.': 'throw new Error("No key.\\nSet one.");',
    'tools.ts could not be loaded: 7': 'throw 7;',
    "Cannot find module './gone'": 'require("./gone");',
    'tools.ts:1:7 does not parse': 'const = 1;',
    'tools.ts exports no tool': 'export const a = { name: "a" };',
    '"a.b" cannot be registered': `export default [${plainTool('ok')}, ${plainTool('a.b')}];`,
    '"copilot_a" cannot be registered': `export default ${plainTool('copilot_a')};`,
    'it needs a description': `export default ${plainTool('a', '')};`,
    'Two different tools are named "a"': `export default [${plainTool('a')}, ${plainTool('a')}];`,
  })) {
    it(`fails with: ${text}`, () => projectWith({}, { 'tools.ts': source }).fails(ARGS, text));
  }

  it('fails for a module that does not exist, or none', async () => {
    await projectWith({}).fails(['manifest', 'gone.ts'], 'There is no file gone.ts.');
    await projectWith({}).fails(['manifest'], "missing required argument 'module'");
  });

  it("finds the example's manifest up to date", async () => {
    const outcome = await runCli(['manifest', 'src/tools.ts', '--check'], join(ROOT, 'examples'));
    expect(outcome).to.deep.equal({ code: 0, stdout: 'package.json is up to date.\n', stderr: '' });
  });
});

describe('either command', () => {
  const participant = { chatParticipants: [{ id: 'a.b', name: 'b' }] };
  for (const [text, files] of Object.entries({
    'There is no package.json in': {},
    'package.json:3:1 is not valid JSON': { 'package.json': '{\n  "a": 1,\n}' },
    'package.json:1:1 is not valid JSON': { 'package.json': '' },
    'package.json:1:3 is not valid JSON': { 'package.json': '{ // Why\n}' },
    'package.json must hold an object': { 'package.json': '[]' },
    'package.json could not be read': { 'package.json': Buffer.from('{"a":"é"}', 'latin1') },
    'package.json has "contributes" twice': {
      'package.json': `{ "contributes": {}, "contributes": ${JSON.stringify(participant)} }`,
    },
    'contributes must be an object': { 'package.json': { contributes: null } },
    'contributes.languageModelTools is wrong': {
      'package.json': { contributes: { ...participant, languageModelTools: {} } },
    },
  })) {
    it(`fails with: ${text}`, async () => {
      const project = createProject({ 'tools.ts': TOOLS, ...files });
      await project.fails(ARGS, text);
      await project.fails(['migrate'], text);
    });
  }
});
