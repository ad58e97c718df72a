// Compiles the package into dist, joins the main entry's files, and frees the published types of
// prompt-tsx's globals.
import { build, buildSync, transformSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

const PROMPT_TSX = '@vscode/prompt-tsx';
/** Stands in for prompt-tsx's types, and says why. */
const STAND_IN = resolve('dist/src/compat/elementTypes.d.ts');
/** The one entry that is there to give prompt-tsx itself. */
const REEXPORT = resolve('dist/src/compat/promptTsx.d.ts');
const CORE = resolve('dist/src/core.js');

rmSync('dist', { recursive: true, force: true });
try {
  const tsc = createRequire(import.meta.url).resolve('typescript/lib/tsc.js');
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.build.json'], { stdio: 'inherit' });
} catch {
  process.exit(1);
}

await joinMainEntry();

const files = readdirSync('dist', { recursive: true })
  .filter((path) => path.endsWith('.d.ts'))
  .map((path) => resolve('dist', path));
const entries = Object.values(JSON.parse(readFileSync('package.json', 'utf8')).exports)
  .filter((path) => path.endsWith('.js'))
  .map((path) => resolve(path.replace(/\.js$/, '.d.ts')));
const program = ts.createProgram(files, { module: ts.ModuleKind.Node16, types: [] });
const checker = program.getTypeChecker();
const own = new Set(files.map((path) => program.getSourceFile(path)));

const reached = reachedFromEntries();
copyFileSync('src/compat/elementTypes.d.ts', STAND_IN);
const standIn = readFileSync(STAND_IN, 'utf8');
for (const file of own) if (resolve(file.fileName) !== REEXPORT) rewrite(file);

/**
 * A bundler cannot merge CommonJS files or shorten the names that they export, which would add a
 * fifth to our code in an author's bundle. So the main entry's files become one, `core.js`. Those
 * that other entries import stay as forwarders, so that there is one copy of each.
 */
async function joinMainEntry() {
  const options = {
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'es2022',
    packages: 'external',
  };
  const graphOf = (entryPoints) =>
    buildSync({ ...options, entryPoints, outdir: 'dist', write: false, metafile: true }).metafile
      .inputs;
  const main = graphOf(['src/index.ts']);
  const sources = readdirSync('src', { recursive: true }).filter((path) =>
    /(?<!\.d)\.tsx?$/.test(path),
  );
  const imported = Object.entries(graphOf(sources.map((path) => `src/${path}`)))
    .filter(([path]) => !main[path])
    .flatMap(([, { imports }]) => imports.map(({ path }) => path))
    .filter((path) => main[path]);
  const shared = [...new Set(['src/index.ts', ...imported])];
  const contents = shared.map((path, n) => `export * as m${n} from './${path}';`).join('\n');
  await build({
    ...options,
    stdin: { contents, resolveDir: resolve() },
    outfile: CORE,
    plugins: [{ name: 'page', setup: minifyPage }],
  });

  const builtOf = (path) => resolve('dist', path.replace(/\.tsx?$/, '.js'));
  for (const path of Object.keys(main)) rmSync(builtOf(path));
  const { outputs } = buildSync({
    ...options,
    format: 'esm',
    entryPoints: shared,
    outdir: 'dist',
    write: false,
    metafile: true,
  }).metafile;
  for (const { entryPoint, exports } of Object.values(outputs)) {
    const file = builtOf(entryPoint);
    // Written out one by one, so that Node finds the names for an `import`.
    const lines = [
      "'use strict';",
      `const core = require('${specifierOf(file, CORE)}').m${shared.indexOf(entryPoint)};`,
      "Object.defineProperty(exports, '__esModule', { value: true });",
      ...exports.map((name) => `exports.${name} = core.${name};`),
    ];
    writeFileSync(file, `${lines.join('\n')}\n`);
  }
}

/** The trace page's script and style sheet are strings, which an author's bundler leaves alone. */
function minifyPage(plugin) {
  plugin.onLoad({ filter: /inspector.page.(script|style)\.ts$/ }, async ({ path }) => {
    const { code } = transformSync(readFileSync(path, 'utf8'), { loader: 'ts' });
    const module = await import(`data:text/javascript,${encodeURIComponent(code)}`);
    const [[name, text]] = Object.entries(module);
    const kind = name === 'STYLE' ? { loader: 'css' } : { format: 'iife' };
    const minified = transformSync(text, { ...kind, minify: true }).code;
    return { contents: `export const ${name} = ${JSON.stringify(minified)};` };
  });
}

function specifierOf(from, to) {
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

function rewrite(file) {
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
  writeFileSync(file.fileName, text.replace(specifier, specifierOf(file.fileName, STAND_IN)));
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
