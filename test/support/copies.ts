import { buildSync } from 'esbuild';

/** A second copy of prompt-tsx, as an author's bundle would hold it. 0.3 needs a deep import. */
export function copyOf(name, minify = false) {
  const contents = `module.exports = { ...require('${name}'), ...require('${name}/dist/base/promptElements') };`;
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: __dirname },
    bundle: true,
    minify,
    platform: 'node',
    external: ['vscode'],
    write: false,
  });
  const module = { exports: {} };
  new Function('module', 'exports', 'require', outputFiles[0].text)(
    module,
    module.exports,
    require,
  );
  return module.exports;
}
