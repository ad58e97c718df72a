import type * as vscode from 'vscode';
import type { FaultKind } from '../providers/faults';
import { getKey } from '../providers/selectModel';
import { readManifest } from './participant';

/** What a button beside a failure can do. Retry is always there. */
export type FaultAction = 'enterKey' | 'pickModel' | 'newChat' | 'addModel' | 'openSettings';

/** The buttons for a model's fault, the likeliest to help first. */
export function suggestActions(kind: FaultKind, model: vscode.LanguageModelChat): FaultAction[] {
  switch (kind) {
    case 'permission':
      return getKey(model) ? ['enterKey', 'pickModel'] : ['openSettings', 'pickModel'];
    case 'unavailable':
    case 'outage':
      return ['openSettings', 'pickModel'];
    case 'tooLong':
    case 'refused':
      return ['newChat', 'pickModel'];
    case 'filtered':
      return [];
    default:
      return ['pickModel'];
  }
}

/** How the names of the extension's settings start. Theia cannot search for them by `@ext:`. */
export function findSettingsSection(context: vscode.ExtensionContext): string | undefined {
  const groups = [readManifest(context)?.contributes?.configuration ?? []].flat();
  return groups.flatMap(({ properties = {} }) => Object.keys(properties))[0]?.split('.')[0];
}
