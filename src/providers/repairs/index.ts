import type { ModelRequest } from '../messages';
import { noImages, omitFile } from './files';
import { alternates, closing, noThinking, unsignedAsText } from './messages';
import type { AppliedRepair, RepairDefinition } from './RepairDefinition';
import { asksInWords, noTools, shortIds } from './tools';
import { smallerWindow } from './window';

/**
 * Every repair, by the name that a record stores, in the order in which they are tried and applied.
 * A new one goes before `alternates`, which must see the final messages.
 */
export const REPAIRS = Object.entries({
  window: smallerWindow,
  noTools,
  noImages,
  noThinking,
  unsignedAsText,
  shortIds,
  asksInWords,
  omitFile,
  closing,
  alternates,
}).map(([name, definition]) => ({ name, ...definition }));

/** The name may come from a stored record, which a newer version can have written. */
export const getRepair = (name: unknown): RepairDefinition | undefined =>
  REPAIRS.find((repair) => repair.name === name);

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

/** The most tokens that these repairs add to a request, or to each call in it. */
export const getOverhead = (applied: readonly AppliedRepair[], of: 'perRequest' | 'perCall') =>
  REPAIRS.filter(({ name }) => applied.some(({ repair }) => repair === name))
    .map(({ overhead }) => overhead?.[of] ?? 0)
    .reduce((sum, tokens) => sum + tokens, 0);
