import type * as vscode from 'vscode';
import { growToFit, type CountTokens } from '../util/fit';
import type { TreeEntry } from '../prompt/attachments/walkTree';

const SMALL_TREE = 64;

/** As many entries as fit a budget, the most important first. */
export async function fitTree(
  walk: AsyncIterator<TreeEntry[], undefined>,
  budget: number,
  count: CountTokens,
  token?: vscode.CancellationToken,
): Promise<TreeEntry[]> {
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
  return entries.slice(0, amount);
}
