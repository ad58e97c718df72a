// What a record holds for one step. A damaged record may hold any number as a step.
import type {
  RecordedCall,
  RecordedDecision,
  RecordedFault,
  RecordedRound,
  TurnRecord,
} from '../../record/format';
import { getStatus, type PageTurn } from './PageTurn';

export const decisionsAt = ({ decisions = [] }: TurnRecord, step: number): RecordedDecision[] =>
  decisions.filter((decision) => decision.step === step);

export const faultAt = ({ faults }: TurnRecord, step: number): RecordedFault | undefined =>
  faults?.find((fault) => fault.step === step);

/** The time spent in the state that a step entered, so far if the turn is still in it. */
export function timeAt({ record, running }: PageTurn, step: number): number | undefined {
  const end = record.transitions[step + 1]?.at ?? (running ? Date.now() : undefined);
  return end && Math.max(0, end - record.transitions[step]!.at);
}

/** The latest round with calls. */
export const callsAt = ({ rounds }: TurnRecord, step: number): RecordedRound | undefined =>
  rounds.findLast((round) => round.step <= step && round.calls.length);

/** What one `stream` step received. A response that broke off and went on is one round. */
export function responseAt(
  record: TurnRecord,
  step: number,
): { text: string; whole?: RecordedRound; goesOn?: boolean } {
  const { transitions, rounds, faults = [] } = record;
  const round = rounds.findLast((one) => one.step <= step && !one.carried);
  if (!round || transitions[round.step]?.to !== 'stream') return { text: '' };
  for (let at = round.step; at < step; at++) {
    if (transitions[at]!.to === 'stream' && !faultAt(record, at)) return { text: '' };
  }
  const fault = faultAt(record, step);
  const start = faults.findLast((one) => one.step >= round.step && one.step < step && one.written);
  return {
    text: round.text.slice(start?.written, fault && (fault.written ?? 0)),
    whole: fault ? undefined : round,
    goesOn: !!start && (!fault || !!fault.written),
  };
}

/** A call with no result yet is stored as cancelled, or if the turn has paused as skipped. */
export function callStatus(turn: PageTurn, round: RecordedRound, call: RecordedCall): string {
  const { rounds } = turn.record;
  if (turn.running && round === rounds.at(-1) && call.status === 'cancelled') {
    return call.duration === undefined ? 'pending' : 'running';
  }
  const paused = ['paused', 'continued'].includes(getStatus(turn));
  return paused && round === rounds.at(-2) && call.status === 'skipped' ? 'waiting' : call.status;
}
