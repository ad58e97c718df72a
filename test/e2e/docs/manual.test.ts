import { expect } from 'chai';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import ts from 'typescript';
import { toMermaid } from '../../../src/inspector';
import { ROOT } from '../../support/bundle';
import { FOLDER, PAGES, read, SAMPLES } from './samples';
import { readSteps } from './tutorial/readSteps';

const FORGETFUL = join(ROOT, 'test/api/types/forgotRedirects.ts');

/** Each step gets the files as they stand after it, since a later one may replace a file. */
function writeTutorialFiles() {
  const files = {};
  return readSteps().flatMap(({ actions }, step) => {
    for (const { path, text } of actions) if (path?.endsWith('.ts')) files[path] = text;
    return Object.entries(files).map(([path, text]) => {
      const file = join(FOLDER, `tutorial-${step}`, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
      return file;
    });
  });
}

describe("the manual's samples", () => {
  let checked, program;

  before(() => {
    const { options } = ts.getParsedCommandLineOfConfigFile(
      join(ROOT, 'tsconfig.json'),
      {},
      ts.sys,
    );
    checked = [
      ...SAMPLES.map(({ file }) => file),
      ...writeTutorialFiles(),
      join(ROOT, 'test/api/types/api.tsx'),
    ];
    program = ts.createProgram([...checked, FORGETFUL, join(__dirname, 'handler.d.ts')], {
      ...options,
      types: ['node', 'mocha'],
      declaration: false,
      noEmit: true,
    });
  });

  it('all compile, and the type tests hold', () => {
    const diagnostics = checked.flatMap((file) =>
      ts.getPreEmitDiagnostics(program, program.getSourceFile(file)),
    );
    expect(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({}))).to.equal('');
    expect(SAMPLES.length).to.be.above(15);
  });

  it('are told what to do about a goto with no redirects', () => {
    const file = program.getSourceFile(FORGETFUL);
    const [{ messageText }] = program.getSemanticDiagnostics(file);
    expect(ts.flattenDiagnosticMessageText(messageText, '\n').split('\n').at(-1).trim()).to.equal(
      `Type '"rerender"' is not assignable to type '"a state that is listed in this state's \`redirects\`"'.`,
    );
  });
});

describe('the manual', () => {
  it('has at most 10,000 words in the README, the tutorial and the guides, code included', () => {
    const words = PAGES.filter((page) => /^README|^docs\/(tutorial|guides\/)/.test(page))
      .flatMap((page) => read(page).split(/\s+/))
      .filter((word) => /[a-z\d]/i.test(word));
    expect(words.length).to.be.within(1000, 10_000);
  });

  it('has links that lead to a file, and to a heading in it', () => {
    const toAnchor = (heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-');
    for (const page of PAGES) {
      for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?(.*?)\)/g)) {
        const target = path ? posix.join(posix.dirname(page), path) : page;
        expect(existsSync(join(ROOT, target)), `${page}: ${link}`).to.equal(true);
        if (!anchor) continue;
        const headings = read(target).match(/(?<=^#+ ).*/gm);
        expect(headings.map(toAnchor), `${page}: ${link}`).to.include(anchor);
      }
    }
  });

  it('has a README that lists every page', () => {
    for (const page of PAGES.slice(1)) expect(read('README.md')).to.include(`(${page})`);
  });

  it('names only npm scripts that exist', () => {
    const { scripts } = JSON.parse(read('package.json'));
    const named = PAGES.flatMap((page) => read(page).match(/(?<=npm run )[\w:]+/g) ?? []);
    expect(named.filter((name) => !scripts[name])).to.deep.equal([]);
  });
});

describe('the page on the architecture', () => {
  const page = read('docs/architecture.md');

  it('shows the chart that the machine generates', () => {
    expect(page).to.include(`\`\`\`mermaid\n${toMermaid()}\`\`\``);
  });

  it('lists every folder of the source', () => {
    expect(page.match(/(?<=^\| `src\/)\w+(?=\/`)/gm)).to.have.members(
      readdirSync(join(ROOT, 'src')).filter((name) => name !== 'index.ts'),
    );
  });

  it('names only paths that exist', () => {
    const paths = page.match(/(?<=`)(src|test|machines)\/[\w./]*(?=`)/g);
    expect(paths.filter((path) => !existsSync(join(ROOT, path)))).to.deep.equal([]);
  });
});
