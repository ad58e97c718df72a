import type * as vscode from 'vscode';
import { growToFit, type CountTokens } from '../text/fit';
import type { TreeEntry } from './treeWalk';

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

/** Neighbouring lines of about the same importance. */
export interface Run {
  text: string;
  priority: number;
}

/** The next tier of importance starts when the entries so far have grown by this much. */
const TIER_GROWTH = 1.05;

/**
 * The text of a tree in display order, as runs that prompt-tsx can prune: the least important tier
 * first, and within a tier from the bottom up, so that no entry outlives its folder.
 */
export function toRuns(entries: readonly TreeEntry[]): Run[] {
  const folders = new Map<TreeEntry | undefined, { children: TreeEntry[]; tiers: number[] }>();
  let tier = 0;
  let tierStart = 0;
  entries.forEach((entry, rank) => {
    if (rank > tierStart * TIER_GROWTH || entry.distance !== entries[tierStart]!.distance) {
      [tier, tierStart] = [tier + 1, rank];
    }
    if (!folders.has(entry.parent)) folders.set(entry.parent, { children: [], tiers: [] });
    const { children, tiers } = folders.get(entry.parent)!;
    children.push(entry);
    if (entry.distance) tiers.push(tier);
  });

  const runs: Run[] = [];
  let runTier: number | undefined;
  const { compare } = new Intl.Collator();
  const visit = (folder: TreeEntry | undefined): void => {
    const { children = [], tiers = [] } = folders.get(folder) ?? {};
    let next = 0;
    for (const entry of children.sort((a, b) => compare(a.name, b.name))) {
      // Siblings matter equally, so their tiers go in display order, which makes the fewest runs.
      // The path to the focus outlasts them all.
      const own = entry.distance ? tiers[next++]! : 0;
      if (own === runTier) runs.at(-1)!.text += entry.line;
      else runs.push({ text: entry.line, priority: -(own * entries.length + runs.length) });
      runTier = own;
      if (entry.isFolder) visit(entry);
    }
  };
  visit(entries[0]?.parent);
  return runs;
}

export const textOfRuns = (runs: readonly Run[]): string => runs.map((run) => run.text).join('');
