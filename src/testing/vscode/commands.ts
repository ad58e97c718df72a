import { Disposable } from './events';
import { state } from './state';

export const commands = {
  registerCommand(
    id: string,
    handler: (...args: never[]) => unknown,
    thisArg?: unknown,
  ): Disposable {
    if (state.commands.has(id)) throw new Error(`command '${id}' already exists`);
    state.commands.set(id, (...args) => Reflect.apply(handler, thisArg, args));
    return new Disposable(() => state.commands.delete(id));
  },

  async executeCommand(id: string, ...args: unknown[]): Promise<unknown> {
    const handler = state.commands.get(id);
    if (handler) return handler(...args);
    // Extensions set context keys as they start, and only menus depend on them.
    if (id === 'setContext') return undefined;
    throw new Error(
      `command '${id}' not found. The vscode stand-in has none of VS Code's own commands: ` +
        `add it with vscode.commands.registerCommand('${id}', handler).`,
    );
  },

  getCommands: async (): Promise<string[]> => [...state.commands.keys()],
};
