import type * as vscode from 'vscode';
import { state } from './state';

export enum ConfigurationTarget {
  Global = 1,
  Workspace = 2,
  WorkspaceFolder = 3,
}

export function configure(settings: Record<string, unknown>): void {
  Object.assign(state.settings, settings);
  const affectsConfiguration = (section: string): boolean =>
    Object.keys(settings).some((name) => `${name}.`.startsWith(`${section}.`));
  state.configurationChanged.fire({ affectsConfiguration });
}

/** There is one scope: every target and every resource has the same settings. */
export function getConfiguration(section?: string): vscode.WorkspaceConfiguration {
  const fullName = (key: string): string => (section ? `${section}.${key}` : key);
  const read = (key: string): unknown =>
    state.settings[fullName(key)] ?? state.defaultSettings[fullName(key)];
  return {
    get: <T>(key: string, fallback?: T) => (read(key) ?? fallback) as T,
    has: (key) => read(key) !== undefined,
    inspect: <T>(key: string) => ({
      key: fullName(key),
      defaultValue: state.defaultSettings[fullName(key)] as T,
      globalValue: state.settings[fullName(key)] as T,
    }),
    update: async (key, value) => configure({ [fullName(key)]: value }),
  };
}
