import type * as vscode from 'vscode';
import type { ModelRequest } from '../messages';
import { noImages, omitFile } from './files';
import type { AppliedRepair, RepairDefinition } from './RepairDefinition';
import { alternates, closing } from './roles';
import { noThinking, unsignedAsText } from './thinking';
import { asksInWords, noTools, shortIds } from './tools';
import { smallerWindow } from './window';

/**
 * Every repair, in the order in which they are tried and applied. A new one goes before
 * `alternates`, which must see the final messages.
 */
export const REPAIRS: readonly RepairDefinition[] = [
  smallerWindow,
  noTools,
  noImages,
  noThinking,
  unsignedAsText,
  shortIds,
  asksInWords,
  omitFile,
  closing,
  alternates,
];

/** The name may come from a stored record, which a newer version can have written. */
export const getRepair = (name: unknown): RepairDefinition | undefined =>
  REPAIRS.find((repair) => repair.name === name);

const PREDICTABLE = REPAIRS.filter(({ isNeededBy }) => isNeededBy);

/** The repairs that a model needs from its first request. They get no note, as nothing failed. */
export const listKnownRepairs = (model: vscode.LanguageModelChat): AppliedRepair[] =>
  PREDICTABLE.filter(({ isNeededBy }) => isNeededBy!(model)).map(({ name }) => ({
    repair: name,
    reason: '',
  }));

/** Of several entries for one repair, the last counts. */
export function applyRepairs(
  request: ModelRequest,
  applied: readonly AppliedRepair[],
): ModelRequest {
  for (const repair of applied.length ? REPAIRS : []) {
    const settings = applied.findLast((one) => one.repair === repair.name);
    if (settings) request = repair.apply(request, settings);
  }
  return request;
}

/** The most tokens that these repairs add to a request, and to each call in it. */
export function repairOverhead(applied: readonly AppliedRepair[]): {
  perRequest: number;
  perCall: number;
} {
  const total = { perRequest: 0, perCall: 0 };
  for (const { name, overhead } of applied.length ? REPAIRS : []) {
    if (!applied.some(({ repair }) => repair === name)) continue;
    total.perRequest += overhead?.perRequest ?? 0;
    total.perCall += overhead?.perCall ?? 0;
  }
  return total;
}
