// Bundles the web pages, bundles the code into dist, lists the strings to translate, and writes the
// types, free of prompt-tsx's globals. The argument `pages` or `code` stops it after that step.
import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, relative, resolve } from 'node:path';
import { build } from 'rolldown';
import config, { ENTRIES } from './rolldown.config.mjs';

const PROMPT_TSX = '@vscode/prompt-tsx';
/** Stands in for prompt-tsx's types, and says why. */
const STAND_IN = resolve('dist/src/compat/elementTypes.d.ts');
/** The one entry that is there to give prompt-tsx itself. */
const REEXPORT = resolve('dist/src/compat/promptTsx.d.ts');

const pageInputs = buildPages();
if (process.argv[2] === 'pages') process.exit(0);

rmSync('dist', { recursive: true, force: true });
const { output } = await build(config);
writeNotices([...pageInputs, ...output.flatMap((chunk) => chunk.moduleIds ?? [])]);
if (process.argv[2] === 'code') process.exit(0);

const require = createRequire(import.meta.url);
const ts = require('typescript');
try {
  const tsc = [require.resolve('typescript/lib/tsc.js'), '-p', 'tsconfig.build.json'];
  execFileSync(process.execPath, [...tsc, '--emitDeclarationOnly'], { stdio: 'inherit' });
} catch {
  process.exit(1);
}

listShownStrings();

const files = readdirSync('dist', { recursive: true })
  .filter((path) => path.endsWith('.d.ts'))
  .map((path) => resolve('dist', path));
const entries = ENTRIES.map((name) => resolve(`dist/${name}.d.ts`));
const program = ts.createProgram(files, { module: ts.ModuleKind.Node16, types: [] });
const checker = program.getTypeChecker();
const own = new Set(files.map((path) => program.getSourceFile(path)));

const reached = reachedFromEntries();
copyFileSync('src/compat/elementTypes.d.ts', STAND_IN);
const standIn = readFileSync(STAND_IN, 'utf8');
for (const file of own) if (resolve(file.fileName) !== REEXPORT) rewrite(file);

/**
 * Bundles each `browser` folder into two strings in the `page.generated.ts` beside it. A page then
 * ships inside the JavaScript, and an author's bundler needs no set-up for it.
 *
 * @returns The files that the pages hold.
 */
function buildPages() {
  const inputs = [];
  for (const name of readdirSync('src', { recursive: true })) {
    if (!existsSync(`src/${name}/browser`)) continue;
    const { outputFiles, metafile } = buildSync({
      entryPoints: [`./src/${name}/browser/main`],
      outfile: 'page.js',
      bundle: true,
      minify: true,
      target: 'es2022',
      loader: { '.ttf': 'dataurl', '.svg': 'text' },
      metafile: true,
      write: false,
    });
    const [script, style = '""'] = outputFiles.map(({ text }) => JSON.stringify(text));
    const path = `src/${name}/page.generated.ts`;
    const source = `export const SCRIPT: string = ${script};\nexport const STYLE: string = ${style};\n`;
    // Another suite of tests may be reading it.
    if (!existsSync(path) || readFileSync(path, 'utf8') !== source) writeFileSync(path, source);
    inputs.push(...Object.keys(metafile.inputs));
  }
  return inputs;
}

/** The code and the pages hold copies of some libraries, whose licences must go with them. */
function writeNotices(inputs) {
  const folders = inputs.flatMap(
    (path) =>
      /node_modules\/(.*node_modules\/)?(@[^/]+\/)?[^/]+/.exec(path.replaceAll('\\', '/'))?.[0] ??
      [],
  );
  const notices = [...new Set(folders)].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map(
        (name) =>
          `# ${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${name}`, 'utf8')}`,
      ),
  );
  writeFileSync('dist/THIRD_PARTY_NOTICES.txt', notices.join('\n\n'));
}

/** Writes each string that a person may read, in the form of a bundle for `vscode.l10n`. */
function listShownStrings() {
  const strings = [];
  const visit = (node) => {
    if (ts.isCallExpression(node) && /\bl10n\.t$/.test(node.expression.getText())) {
      const [message] = node.arguments;
      if (!ts.isStringLiteralLike(message)) throw new Error(`No literal in ${node.getText()}`);
      strings.push(message.text);
    }
    ts.forEachChild(node, visit);
  };
  for (const path of readdirSync('src', { recursive: true })) {
    if (!/\.tsx?$/.test(path) || path.startsWith('testing')) continue;
    const source = readFileSync(`src/${path}`, 'utf8');
    if (source.includes('l10n')) {
      visit(ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true));
    }
  }
  const bundle = Object.fromEntries(strings.sort().map((text) => [text, text]));
  writeFileSync('dist/bundle.l10n.json', `${JSON.stringify(bundle, null, 2)}\n`);
}

function toSpecifier(from, to) {
  const path = relative(dirname(from), to).replaceAll('\\', '/');
  return path.replace(/^(?!\.)/, './').replace(/\.(js|d\.ts)$/, '');
}

/** The statements and imported names that authors can get at. Internals use all of prompt-tsx. */
function reachedFromEntries() {
  const nodes = new Set();
  const reachSymbol = (symbol) => {
    for (let node of symbol?.declarations ?? []) {
      if (!own.has(node.getSourceFile()) || nodes.has(node)) continue;
      if (ts.isSourceFile(node)) {
        nodes.add(node);
        checker.getExportsOfModule(symbol).forEach(reachSymbol);
      } else if (symbol.flags & ts.SymbolFlags.Alias) {
        for (; !ts.isSourceFile(node); node = node.parent) nodes.add(node);
        reachSymbol(checker.getImmediateAliasedSymbol(symbol));
      } else {
        while (!ts.isSourceFile(node.parent)) node = node.parent;
        if (!nodes.has(node)) {
          nodes.add(node);
          reachWithin(node);
        }
      }
    }
  };
  const reachWithin = (node) => {
    if (ts.isIdentifier(node)) reachSymbol(checker.getSymbolAtLocation(node));
    ts.forEachChild(node, reachWithin);
  };
  for (const path of entries) reachSymbol(checker.getSymbolAtLocation(program.getSourceFile(path)));
  return nodes;
}

function isNeeded(file) {
  return reached.has(file) || file.statements.some((statement) => reached.has(statement));
}

function rewrite(file) {
  if (!entries.includes(resolve(file.fileName)) && !isNeeded(file)) return rmSync(file.fileName);
  const isKept = (node) =>
    reached.has(node) || (ts.isExportDeclaration(node) && !node.exportClause);
  const kept = file.statements.filter(isKept).map((statement) => {
    const list = statement.importClause?.namedBindings ?? statement.exportClause;
    const text = statement.getFullText();
    if (!list?.elements) return text;
    const names = list.elements.filter(isKept).map((name) => name.getText());
    return text.replace(list.getText(), () => `{ ${names.join(', ')} }`);
  });
  const text = `${kept.join('').trimStart()}\nexport {};\n`;
  checkStandIn(file, text);
  const specifier = new RegExp(`(?<=(from |import\\()['"])${PROMPT_TSX}(?=['"])`, 'g');
  writeFileSync(file.fileName, text.replace(specifier, toSpecifier(file.fileName, STAND_IN)));
}

function checkStandIn(file, text) {
  const imports = new RegExp(
    `\\{([^{}]*)\\} from '${PROMPT_TSX}'|"${PROMPT_TSX}"\\)\\.(\\w+)`,
    'g',
  );
  for (const [, list, single] of text.matchAll(imports)) {
    for (const name of (list ?? single).split(',').map((one) => /\w+(?= as |\s*$)/.exec(one)[0])) {
      if (new RegExp(`^export [a-z ]+ ${name}\\b`, 'm').test(standIn)) continue;
      console.error(
        `${relative('.', file.fileName)} puts prompt-tsx's ${name} in the public types. ` +
          'Keep it out of them, or describe it in src/compat/elementTypes.d.ts.',
      );
      process.exitCode = 1;
    }
  }
}
