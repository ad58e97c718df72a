import type * as vscode from 'vscode';
import type { ModelRequest } from '../messages';
import { noImages, omitFile } from './files';
import { alternates, closing, noThinking, unsignedAsText } from './messages';
import type { AppliedRepair, Overhead, RepairDefinition } from './RepairDefinition';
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

/**
 * The repairs that a model needs from its first request. They get no note, as nothing failed.
 * Copilot's Auto picks a real model by the text of the last message, and fails without any.
 */
export const listKnownRepairs = ({ vendor, id }: vscode.LanguageModelChat): AppliedRepair[] =>
  vendor === 'copilot' && id === 'auto' ? [{ repair: closing.name, reason: '' }] : [];

/** Of several entries for one repair, the last counts. */
export function applyRepairs(
  request: ModelRequest,
  applied: readonly AppliedRepair[],
): ModelRequest {
  for (const repair of REPAIRS) {
    const settings = applied.findLast((one) => one.repair === repair.name);
    if (settings) request = repair.apply(request, settings);
  }
  return request;
}

/** The most tokens that these repairs add to a request, and to each call in it. */
export function repairOverhead(applied: readonly AppliedRepair[]): Overhead {
  const inForce = REPAIRS.filter(({ name }) => applied.some(({ repair }) => repair === name));
  const sum = (key: keyof Overhead): number =>
    inForce.reduce((total, { overhead }) => total + (overhead?.[key] ?? 0), 0);
  return { perRequest: sum('perRequest'), perCall: sum('perCall') };
}
