import type * as vscode from 'vscode';
import type { FaultKind } from '../providers/faults';
import { canManageModels, getKey } from '../providers/selectModel';

/** What a button beside a failure can do. */
export type FaultAction = 'enterKey' | 'retry' | 'pickModel' | 'newChat' | 'addModel';

/** The buttons for a fault, the likeliest to help first. With no model, none could be chosen. */
export async function suggestActions(
  kind: FaultKind,
  model?: vscode.LanguageModelChat,
): Promise<FaultAction[]> {
  if (!model) return (await canManageModels()) ? ['addModel'] : [];
  if (kind === 'permission' && getKey(model)) return ['enterKey', 'pickModel'];
  if (kind === 'quota' || kind === 'unavailable') return ['pickModel', 'retry'];
  if (kind === 'tooLong' || kind === 'refused') return ['newChat', 'pickModel'];
  return kind === 'filtered' ? [] : ['retry', 'pickModel'];
}
