import { LACKING } from './lacking';

type Owner = Record<string, unknown>;

function fail(path: string): never {
  throw new Error(
    `The vscode stand-in has no ${path}. Add it before your code loads: ` +
      `require('vscode').${path} = …`,
  );
}

/** Stands for a function, class, enum or namespace. Only using it fails, so a test can replace it. */
function placeholder(path: string): unknown {
  // A mocking library looks for marks of its own on a function that it replaces.
  const isFunction =
    /\.(fs|prototype)\.|\.[a-z]+[A-Z]/.test(path) && !/\.(visible|active)/.test(path);
  return new Proxy(function () {}, {
    apply: () => fail(path),
    construct: () => fail(path),
    get(target, key) {
      if (key === Symbol.toPrimitive || key === Symbol.iterator) fail(path);
      if (key in target || typeof key === 'symbol' || isFunction) {
        return Reflect.get(target, key) as unknown;
      }
      return fail(`${path}.${key}`);
    },
  });
}

/** Makes each member that the stand-in lacks say how to add it. What is newer stays `undefined`. */
export function explainMissing(vscode: object): void {
  for (const [path, names] of Object.entries(LACKING)) {
    const keys = path ? path.split('.') : [];
    const owner = keys.reduce((parent, key) => parent[key] as Owner, vscode as Owner);
    for (const name of names.trim().split(/\s+/)) {
      if (name in owner) continue;
      const value = placeholder([...keys, name].join('.'));
      // Vitest finds a module's exports by listing them.
      const enumerable = !path;
      Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
    }
  }
}
