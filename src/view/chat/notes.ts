// What the view stores with an exchange, beside what the chat itself does.
import * as v from 'valibot';
import type { Exchange } from '../../hosts/exchange';
import { adviseOn, diagnose, type FaultKind } from '../../providers/faults';
import { getTurnRecord } from '../../record/read';
import type { Vote } from '../protocol';

/** Why the model failed a turn. It has advice if the turn's error is only what the provider said. */
export interface ModelFault {
  kind: FaultKind;
  advice?: string;
}

export interface Notes {
  vote?: Vote;
  fault?: ModelFault;
}

const StoredNotes = v.object({
  vote: v.optional(v.picklist(['up', 'down'])),
  fault: v.optional(v.object({ kind: v.string(), advice: v.optional(v.string()) })),
});

export const readNotes = ({ data }: Exchange): Notes =>
  v.is(StoredNotes, data) ? (data as Notes) : {};

/** The fault after which the model gave no response, by the exchange's record. */
export function findRecordedFault({ response }: Exchange): ModelFault | undefined {
  const { faults, rounds = [] } = getTurnRecord(response.result) ?? {};
  const last = faults?.at(-1);
  return last && last.step >= (rounds.at(-1)?.step ?? 0) ? { kind: last.kind } : undefined;
}

/** The error itself may know better advice than its kind does, such as to start a local server. */
export function addAdvice({ kind }: ModelFault, thrown: unknown): ModelFault {
  const diagnosis = diagnose(thrown);
  return { kind, advice: diagnosis.kind === kind ? diagnosis.advice : adviseOn(kind) };
}
