import type * as vscode from 'vscode';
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

  /** Like VS Code, it does nothing without an active editor, and returns nothing. */
  registerTextEditorCommand(
    id: string,
    handler: (editor: vscode.TextEditor, edit: vscode.TextEditorEdit, ...args: unknown[]) => void,
    thisArg?: unknown,
  ): Disposable {
    return commands.registerCommand(id, async (...args: unknown[]) => {
      const editor = state.activeEditor;
      await editor?.edit((edit) => handler.call(thisArg, editor, edit, ...args));
    });
  },

  async executeCommand(id: string, ...args: unknown[]): Promise<unknown> {
    const handler = state.commands.get(id);
    if (handler) return handler(...args);
    // Extensions set context keys as they start, and only menus depend on them.
    if (id === 'setContext') return undefined;
    if (id.endsWith('.focus') && state.views.has(id.replace(/\.focus$/, ''))) return undefined;
    throw new Error(
      `command '${id}' not found. The vscode stand-in has none of VS Code's own commands: ` +
        `add it with vscode.commands.registerCommand('${id}', handler).`,
    );
  },

  getCommands: async (): Promise<string[]> => [...state.commands.keys()],
};
