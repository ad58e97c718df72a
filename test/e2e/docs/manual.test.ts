import { expect } from 'chai';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { toMermaid } from '../../../src/inspector';
import { CALL_STATUSES, OUTCOMES } from '../../../src/record/format';
import { ROOT } from '../../support/bundle';
import { PAGES, read, SAMPLES } from './samples';

const ENTRIES = ['index', 'inspector/index', 'testing/index', 'compat/toolsPrompt'].map((name) =>
  join(ROOT, `src/${name}.ts`),
);

const FORGETFUL = join(ROOT, 'test/api/types/forgotRedirects.ts');

describe('the manual', function () {
  this.timeout(120_000);
  const checked = [...SAMPLES.map(({ file }) => file), join(ROOT, 'test/api/types/api.tsx')];
  let program;

  before(() => {
    const { options } = ts.getParsedCommandLineOfConfigFile(
      join(ROOT, 'tsconfig.json'),
      {},
      ts.sys,
    );
    const roots = [...checked, ...ENTRIES, FORGETFUL, join(__dirname, 'handler.d.ts')];
    program = ts.createProgram(roots, {
      ...options,
      types: ['node', 'mocha'],
      declaration: false,
      noEmit: true,
    });
  });

  it('has samples that all compile, and the type tests hold', () => {
    const diagnostics = checked.flatMap((file) =>
      ts.getPreEmitDiagnostics(program, program.getSourceFile(file)),
    );
    expect(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({}))).to.equal('');
    expect(SAMPLES.length).to.be.above(15);
  });

  it('says what to do about a goto with no redirects', () => {
    const file = program.getSourceFile(FORGETFUL);
    const [{ messageText }] = program.getSemanticDiagnostics(file);
    expect(ts.flattenDiagnosticMessageText(messageText, '\n').split('\n').at(-1).trim()).to.equal(
      `Type '"rerender"' is not assignable to type '"a state that is listed in this state's \`redirects\`"'.`,
    );
  });

  const exportsOf = (entry) => {
    const checker = program.getTypeChecker();
    const symbols = checker.getExportsOfModule(
      checker.getSymbolAtLocation(program.getSourceFile(entry)),
    );
    return symbols.map((symbol) =>
      symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
    );
  };

  it('has a doc comment on every export', () => {
    const bare = ENTRIES.flatMap(exportsOf).filter(
      (symbol) => !symbol.getDocumentationComment().length,
    );
    expect(bare.map(({ name }) => name)).to.deep.equal([]);
  });

  it('names every option, call status and outcome', () => {
    const options = exportsOf(ENTRIES[0]).find(({ name }) => name === 'ChatHandlerOptions');
    for (const name of options.members.keys()) {
      if (name !== 'T') expect(read('docs/options.md')).to.include(`\`${name}\``);
    }
    for (const name of [...CALL_STATUSES, ...OUTCOMES]) {
      expect(read('docs/record.md')).to.include(`\`${name}\``);
    }
  });

  it('shows the chart that the machine generates, and every folder of the source', () => {
    const page = read('docs/architecture.md');
    expect(page).to.include(`\`\`\`mermaid\n${toMermaid()}\`\`\``);
    const listed = [...page.matchAll(/^\| `src\/(\w+)\/`/gm)].map(([, name]) => name);
    expect(listed).to.have.members(
      readdirSync(join(ROOT, 'src')).filter((name) => name !== 'index.ts'),
    );
  });

  it('has links that lead somewhere, and a README that lists every page', () => {
    for (const page of PAGES) {
      for (const [, target] of read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)) {
        expect(existsSync(join(ROOT, dirname(page), target)), `${page}: ${target}`).to.equal(true);
      }
    }
    for (const page of PAGES.slice(1)) expect(read('README.md')).to.include(`(${page})`);
  });
});
