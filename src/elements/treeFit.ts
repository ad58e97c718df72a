import type * as vscode from 'vscode';
import { growToFit, type CountTokens } from '../text/fit';
import type { Run, TreeEntry } from '../attachments/walkTree';

export { toRuns } from '../attachments/walkTree';

export interface FittedTree {
  /** The most important first. */
  entries: TreeEntry[];
  /** There are more entries than these. */
  cut: boolean;
}

const SMALL_TREE = 64;

/** As many entries as fit a budget. */
export async function fitTree(
  walk: AsyncIterator<TreeEntry[], undefined> | Iterator<TreeEntry[], undefined>,
  budget: number,
  count: CountTokens,
  token?: vscode.CancellationToken,
): Promise<FittedTree> {
  const entries: TreeEntry[] = [];
  const between = (from: number, to: number): string =>
    entries
      .slice(from, to)
      .map((entry) => entry.line)
      .join('');
  let amount = await growToFit(
    {
      firstBlock: SMALL_TREE,
      async available(wanted) {
        while (entries.length < wanted && !token?.isCancellationRequested) {
          const { value } = await walk.next();
          if (!value) break;
          for (const entry of value) entries.push(entry);
        }
        return Math.min(wanted, entries.length);
      },
      between,
    },
    Math.max(0, budget),
    count,
  );
  // The margins of that fit are a whole entry or more of a small tree, which is cheap to count again.
  const most = Math.min(entries.length, SMALL_TREE);
  while (amount < most && (await count(between(0, amount + 1))) <= budget) amount++;
  return { entries: entries.slice(0, amount), cut: amount < entries.length };
}

export const textOfRuns = (runs: readonly Run[]): string => runs.map((run) => run.text).join('');
