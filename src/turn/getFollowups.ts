import type * as vscode from 'vscode';
import { getTurnRecord } from '../record/read';

/**
 * What the user can click after a turn: the choices of a pause, or Continue after a limit.
 *
 * @example
 * participant.followupProvider = { provideFollowups: getFollowups };
 */
export function getFollowups(result: vscode.ChatResult): vscode.ChatFollowup[] {
  const record = getTurnRecord(result);
  const choices = record?.paused?.choices ?? (record?.outcome === 'roundLimit' ? ['Continue'] : []);
  return choices.map((prompt) => ({ prompt }));
}
