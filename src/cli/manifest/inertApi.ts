// In a test, using a part of the API that the stand-in lacks is an error. But a module that is
// loaded only for its tools may well make a status bar item or a tree item at its top.
import { LACKING } from '../../testing/vscode/lacking';
import { vscode } from '../../testing/vscode/module';

type Owner = Record<string, unknown>;

/** Can be called, constructed and read to no effect. It has no value, so none reaches the manifest. */
function createInert(path: string): object {
  return new Proxy(function () {}, {
    apply: () => createInert(path),
    construct: () => createInert(path),
    get(target, key) {
      if (key === Symbol.toPrimitive || key === Symbol.iterator || key === 'toJSON') {
        throw new Error(`The value of vscode.${path} is known only inside VS Code.`);
      }
      const isOwn = key in target || typeof key === 'symbol' || key === 'then';
      return isOwn ? (Reflect.get(target, key) as unknown) : createInert(`${path}.${key}`);
    },
  });
}

export async function withInertApi<T>(work: () => Promise<T>): Promise<T> {
  const replaced = Object.entries(LACKING).flatMap(([path, names]) => {
    const keys = path ? path.split('.') : [];
    const owner = keys.reduce((parent, key) => parent[key] as Owner, vscode as Owner);
    return names
      .trim()
      .split(/\s+/)
      .map((name) => {
        const before = owner[name];
        owner[name] = createInert([...keys, name].join('.'));
        return { owner, name, before };
      });
  });
  try {
    return await work();
  } finally {
    for (const { owner, name, before } of replaced) owner[name] = before;
  }
}
