import Module, { createRequire } from 'node:module';
import { isAbsolute, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import * as v from 'valibot';
import type { PackageJson } from '../PackageJson';
import {
  describeSyntaxError,
  findInstalled,
  loadTypeScript,
  readCompilerOptions,
} from '../typeScript';
import type { TypeScript } from '../typeScript';

type Compiled = NodeJS.Module & { _compile(code: string, path: string, format: string): void };

const loader = Module as unknown as {
  _resolveFilename(request: string, parent?: NodeJS.Module, ...rest: unknown[]): string;
};
const IS_TYPESCRIPT = /\.[cm]?tsx?$/;
const INSTALL_TSX = 'Run "npm install --save-dev tsx".';

/** Runs a module. It is compiled by the author's tsx if they have it, or else by their TypeScript. */
export async function loadModule(manifest: PackageJson, path: string): Promise<unknown> {
  const { folder } = manifest;
  const isEsm =
    /\.m[jt]s$/.test(path) ||
    (manifest.get(['type'], v.unknown()) === 'module' && !/\.c[jt]s$/.test(path));
  const load = createRequire(path);
  const run = (): unknown => (isEsm ? import(pathToFileURL(path).href) : load(path));

  const tsx = findInstalled(folder, 'tsx/cjs');
  if (tsx) {
    load(tsx);
    if (isEsm) await import(pathToFileURL(findInstalled(folder, 'tsx/esm')!).href);
    return run();
  }
  const ts = loadTypeScript(folder);
  if (IS_TYPESCRIPT.test(path)) {
    if (!ts) throw new Error(`it needs tsx, or TypeScript 5 or 6, to compile it. ${INSTALL_TSX}`);
  } else if (!ts || isEsm) {
    return run();
  }
  return requireCompiled(ts, folder, path);
}

/** Loads a module as CommonJS. The author's files are compiled and found as their tsconfig.json says. */
function requireCompiled(ts: TypeScript, folder: string, entry: string): unknown {
  const load = createRequire(entry);
  const options = readCompilerOptions(ts, folder);
  const isOwn = (path: string): boolean =>
    !/[\\/]node_modules[\\/]|\.d\.[cm]?ts$/.test(path) &&
    (IS_TYPESCRIPT.test(path) || !relative(folder, path).startsWith('..'));

  const compile = (path: string): string => {
    const { outputText, diagnostics = [] } = ts.transpileModule(ts.sys.readFile(path)!, {
      // TypeScript would leave an .mts file an ES module.
      fileName: path.replace(/\.m([jt]s)$/, '.$1'),
      reportDiagnostics: true,
      compilerOptions: {
        // Its default depends on the target, which is replaced here.
        useDefineForClassFields: (options.target ?? Infinity) >= ts.ScriptTarget.ES2022,
        ...options,
        module: ts.ModuleKind.CommonJS,
        target: ts.ScriptTarget.ES2022,
        esModuleInterop: true,
        verbatimModuleSyntax: false,
      },
    });
    // Those with no file are about the options.
    const error = diagnostics.find(({ file }) => file);
    if (error) throw new Error(`${relative(folder, path)}:${describeSyntaxError(ts, error)}`);
    return outputText;
  };

  const { _resolveFilename: resolveAsNode } = loader;
  const extensions = { ...load.extensions };
  loader._resolveFilename = (request, parent, ...rest) => {
    const found =
      parent?.filename && isOwn(parent.filename) && !isAbsolute(request)
        ? ts.resolveModuleName(request, parent.filename, options, ts.sys).resolvedModule
        : undefined;
    const isSource = found && !found.isExternalLibraryImport && isOwn(found.resolvedFileName);
    return resolveAsNode.call(Module, isSource ? found.resolvedFileName : request, parent, ...rest);
  };
  for (const extension of ['.js', '.mjs', '.jsx', '.ts', '.mts', '.cts', '.tsx']) {
    load.extensions[extension] = (module, path) => {
      if (!isOwn(path)) return (extensions[extension] ?? extensions['.js']!)(module, path);
      const code = compile(path);
      try {
        // Parsed first, as Node's loader would print advice that doesn't apply here.
        compileFunction(code);
      } catch (error) {
        if (!(error instanceof SyntaxError) || !/import\.meta|await/.test(error.message)) {
          throw error;
        }
        throw new Error(`${relative(folder, path)} runs only as an ES module. ${INSTALL_TSX}`, {
          cause: error,
        });
      }
      (module as Compiled)._compile(code, path, 'commonjs');
    };
  }
  try {
    return load(entry);
  } finally {
    loader._resolveFilename = resolveAsNode;
    for (const extension of Object.keys(load.extensions)) {
      if (extensions[extension]) load.extensions[extension] = extensions[extension];
      else delete load.extensions[extension];
    }
  }
}
