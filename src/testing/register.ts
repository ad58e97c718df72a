// Makes `vscode` the stand-in, for `require` and for `import`. Load it before anything imports that.
import Module from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { vscode } from './vscode/module';

const loader = Module as unknown as { _load(request: string, ...rest: unknown[]): unknown };
const load = loader._load;

loader._load = function (request, ...rest) {
  return request === 'vscode' ? vscode : load.call(this, request, ...rest);
};

const toUrl = (source: string): string => `data:text/javascript,${encodeURIComponent(source)}`;

// An ES module must name its exports. They come from `require`, so both see the same classes.
const names = Object.keys(vscode);
const esModule = toUrl(`
  import { createRequire } from 'node:module';
  const vscode = createRequire(${JSON.stringify(__filename)})('vscode');
  export const { ${names.join()} } = vscode;
  export default vscode;`);

// Node runs the hook in a thread of its own, where `--require` loads this file once more.
if (isMainThread) {
  Module.register?.(
    toUrl(`export const resolve = (specifier, context, next) => specifier === 'vscode'
      ? { url: ${JSON.stringify(esModule)}, shortCircuit: true }
      : next(specifier, context);`),
  );
}

// Vitest resolves imports by itself. There, this file is the target of an alias for `vscode`.
module.exports = vscode;
