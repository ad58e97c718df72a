// Bundles the source into CommonJS chunks that all entries share, so each module, with its state,
// exists once. Libraries that are not `dependencies` are copied in, with only the parts that we use.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, posix, relative, resolve } from 'node:path';

const { bin, dependencies, exports } = JSON.parse(readFileSync('package.json', 'utf8'));

/** The files that package.json names, as `src/view/index`. */
export const ENTRIES = [
  ...new Set(
    [...Object.values(exports), ...Object.values(bin)].flatMap(
      (target) => /dist\/(.*)\.js$/.exec(target.default ?? target)?.[1] ?? [],
    ),
  ),
];

/** The modules whose values the main entry exports. Each gets a file, which a bundler can drop. */
const PARTS = Array.from(
  readFileSync('src/index.ts', 'utf8').matchAll(/^export (?!type)[^;]* from '(.*)';/gm),
  ([, path]) => posix.join('src', path),
);

const sourceOf = (name) =>
  ['.ts', '.tsx', '/index.ts'].map((ending) => name + ending).find(existsSync);

/**
 * A bundler can drop an unused export only from an ES module. So `index.mjs`, which bundlers find by
 * the condition "module", takes each export from its own file. It holds no code.
 */
const entryForBundlers = {
  name: 'entry-for-bundlers',
  generateBundle(_options, bundle) {
    const wanted = new Set(bundle['src/index.js'].exports);
    const lines = PARTS.map((part) => {
      const names = bundle[`${part}.js`].exports.filter((name) => wanted.delete(name));
      return `export { ${names.join(', ')} } from './${posix.relative('src', part)}.js';\n`;
    });
    if (wanted.size) this.error(`src/index.ts must take ${[...wanted]} by name from a module.`);
    const emit = (fileName, source) => this.emitFile({ type: 'asset', fileName, source });
    emit('src/index.mjs', lines.join(''));
    // TypeScript's older resolution reads this file, and not the root's, for the path `/dist`.
    const entry = { main: './src/index.js', types: './src/index.d.ts' };
    const manifest = { ...entry, sideEffects: ['./src/testing/register.js'] };
    emit('package.json', `${JSON.stringify(manifest)}\n`);
  },
};

/** A module that the source loads late, with `require`, becomes a file that is loaded as late. */
const lateModules = {
  name: 'late-modules',
  resolveId(specifier, importer, { kind }) {
    if (kind !== 'require-call' || !/^\./.test(specifier) || /node_modules/.test(importer)) return;
    const path = resolve(dirname(importer), specifier);
    const fileName = `chunks/${relative('src', path).replace(/\W/g, '-')}.js`;
    this.emitFile({ type: 'chunk', id: sourceOf(path), fileName, preserveSignature: 'strict' });
    return { id: `late:${fileName}`, external: true };
  },
  renderChunk: (code, { fileName }) =>
    code.replace(
      /(?<=require\(")late:([^"]+)/g,
      (_, file) => `./${posix.relative(posix.dirname(fileName), file)}`,
    ),
};

const GETTER =
  /^Object\.defineProperty\(exports, "([\w$]+)", \{[^}]*return ([\w$]+);\s*\}\s*\}\);/gm;
const CONSTANT = /^(?:(?:async )?function\*? ([\w$]+)|(?:const|var) ([\w$]+) =)/gm;

/** Chunks export by getters, which a constant has no need of. Hundreds of them take 20 KB. */
const plainExports = {
  name: 'plain-exports',
  renderChunk(code) {
    const constants = new Set(Array.from(code.matchAll(CONSTANT), ([, a, b]) => a ?? b));
    return code.replace(GETTER, (getter, key, name) =>
      constants.has(name) ? `exports.${key} = ${name};` : getter,
    );
  },
};

export default {
  input: Object.fromEntries([...ENTRIES, ...PARTS].map((name) => [name, sourceOf(name)])),
  external: (id) =>
    ['vscode', ...Object.keys(dependencies)].some((name) => `${id}/`.startsWith(`${name}/`)),
  platform: 'node',
  // A library's ES module can be cut down to what we use, and its UMD build cannot be bundled at all.
  resolve: { mainFields: ['module', 'main'] },
  tsconfig: 'tsconfig.build.json',
  plugins: [entryForBundlers, lateModules, plainExports],
  output: {
    dir: 'dist',
    format: 'cjs',
    chunkFileNames: 'chunks/[name].js',
    // The command needs the stand-in before any chunk asks for `vscode`, and chunks load in any order.
    intro: ({ name }) => (name === 'src/cli/main' ? 'require("../testing/register.js");' : ''),
    strict: true,
    esModule: true,
    generatedCode: { symbols: false },
    minifyInternalExports: true,
    externalLiveBindings: false,
    comments: { jsdoc: false },
  },
};
