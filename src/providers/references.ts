import type * as vscode from 'vscode';

/**
 * What the user meant by the tool references of a request. A set such as `#search` arrives as one
 * reference for each member, all with the same range, and with none if it was attached. Only a tool
 * that was named by itself is forced.
 */
export function readToolReferences(
  references: readonly vscode.ChatLanguageModelToolReference[] | undefined,
): { forced: string[]; sets: string[][] } {
  const byRange = new Map<string, string[]>();
  for (const { name, range } of references ?? []) {
    byRange.set(String(range), [...(byRange.get(String(range)) ?? []), name]);
  }
  const groups = [...byRange.values()];
  return {
    forced: groups.filter((names) => names.length === 1).flat(),
    sets: groups.filter((names) => names.length > 1),
  };
}
