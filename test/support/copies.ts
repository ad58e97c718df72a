import { buildSync } from 'esbuild';

/** A second copy of prompt-tsx, as an author's bundle would hold it. 0.3 needs a deep import. */
export function copyOf(name, minify = false) {
  const contents = `module.exports = { ...require('${name}'), ...require('${name}/dist/base/promptElements') };`;
  const build = buildSync({
    stdin: { contents, resolveDir: __dirname },
    bundle: true,
    minify,
    platform: 'node',
    external: ['vscode'],
    write: false,
  });
  return evaluate(build);
}

/** The exports of a bundle that esbuild made in memory. */
export function evaluate({ outputFiles }) {
  const module = { exports: {} };
  new Function('module', 'exports', 'require', outputFiles[0].text)(
    module,
    module.exports,
    require,
  );
  return module.exports;
}
