import type * as vscode from 'vscode';
import type { Dialect } from './dialect';
import type { Diagnosis, Repair } from './faults';

/** How requests to one model are changed, after it has refused some. */
export interface Quirks {
  dialect: Dialect;
  /** The window that it really has. */
  window?: number;
}

export interface Repaired {
  repair?: Repair;
  window?: number;
}

export function withRepairs(quirks: Quirks, repairs: readonly Repaired[]): Quirks {
  let { dialect, window } = quirks;
  for (const one of repairs) {
    if (one.repair === 'window') window = Math.min(window ?? Infinity, one.window ?? Infinity);
    else if (one.repair) dialect = { ...dialect, [one.repair]: true };
  }
  return { dialect, window };
}

/** What a repair needs to know of the request that was refused. */
export interface Refused {
  dialect: Dialect;
  forced: boolean;
  hasData: boolean;
  hasCalls: boolean;
  endsOnResult: boolean;
  /** How often the window has been lowered for this model in this turn. */
  shrunk: number;
  /** Its size, as we count. */
  tokens(): Promise<number>;
}

/** Each repair: what the record says of it, and whether it would change the request at all. */
const REPAIRS: Record<Repair, { note: string; helps(request: Refused): boolean }> = {
  window: { note: 'are fitted to a smaller window', helps: ({ shrunk }) => shrunk < MAX_SHRINKS },
  noImages: { note: 'have notes in place of images', helps: ({ hasData }) => hasData },
  alternates: { note: 'have roles that take turns', helps: () => true },
  closing: { note: "end on a user's message", helps: ({ endsOnResult }) => endsOnResult },
  shortIds: { note: 'have call ids of nine characters', helps: ({ hasCalls }) => hasCalls },
  asksInWords: { note: 'ask for a tool in words', helps: ({ forced }) => forced },
  unsignedAsText: {
    note: 'tell the calls that it did not sign as text',
    helps: ({ hasCalls }) => hasCalls,
  },
};

const MAX_SHRINKS = 8;
/** The share of a request that is tried next, when a provider gives no figures. */
const SHRINK_STEP = 0.6;
/** Our count and the provider's are not in the same ratio for every text. */
const SAFETY = 0.95;

/** The repair to try next, if there is one that has not been tried. */
export async function repairFor(
  { repair, overflow }: Diagnosis,
  request: Refused,
): Promise<Repaired> {
  if (!repair || !REPAIRS[repair].helps(request)) return {};
  if (repair !== 'window') return request.dialect[repair] ? {} : { repair };

  const tokens = await request.tokens();
  const { limit, sent } = overflow ?? {};
  let share = SHRINK_STEP;
  if (limit && sent && limit < sent) share = (SAFETY * limit) / sent;
  else if (limit && limit < tokens) share = (SAFETY * limit) / tokens;
  return { repair, window: Math.max(1, Math.floor(tokens * share)) };
}

/** What the record says of a model's quirks. */
export function notesOn(model: string, { dialect, window }: Quirks): string[] {
  const repairs = [...(window ? ['window'] : []), ...Object.keys(dialect)] as Repair[];
  return repairs.map(
    (repair) => `Since one was refused, requests to ${model} ${REPAIRS[repair]?.note}.`,
  );
}

const MAX_MODELS = 100;

/** The repairs that have worked, for the models that were used last. */
export class RepairMemory {
  private readonly known = new Map<string, Quirks>();

  recall(model: vscode.LanguageModelChat): Quirks {
    return (this.known.size ? this.known.get(keyOf(model)) : undefined) ?? { dialect: {} };
  }

  remember(model: vscode.LanguageModelChat, repairs: readonly Repaired[]): void {
    const quirks = withRepairs(this.recall(model), repairs);
    this.known.delete(keyOf(model));
    this.known.set(keyOf(model), quirks);
    if (this.known.size > MAX_MODELS) this.known.delete(this.known.keys().next().value!);
  }

  clear(): void {
    this.known.clear();
  }
}

/** A model whose settings the user has changed may be another in all but its id. */
const keyOf = ({ vendor, id, version, maxInputTokens }: vscode.LanguageModelChat): string =>
  JSON.stringify([vendor, id, version, maxInputTokens]);

export const PROCESS_REPAIRS = new RepairMemory();
