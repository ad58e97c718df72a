import type { Transition } from '../../machines/transitions';
import type { FaultKind, Repair } from '../model/faults';
import type { CallEnd, RecordedCall, RecordedDecision, RecordedRound } from '../record/format';

/** A call of the open round. */
export interface OpenCall extends Omit<RecordedCall, keyof CallEnd> {
  /** How it will end without running, unless a state edits or answers it. */
  refusal?: CallEnd;
  startedAt?: number;
  /** Absent while the call is pending. */
  end?: CallEnd;
}

/** The latest round, until the next prompt is rendered. Only its calls can run or be changed. */
export interface OpenRound extends Omit<RecordedRound, 'calls'> {
  calls: readonly OpenCall[];
  /** The states that rewrite results, and have not seen this round's yet. */
  unseenBy: readonly string[];
}

/** Why a state's work failed. It is classified once, where it happens. */
export interface Fault {
  /** `author` is the participant's element, or the stream that it gave. */
  origin: 'model' | 'author' | 'state';
  kind: FaultKind;
  message: string;
  advice?: string;
  retry?: true;
  repair?: Repair;
}

/** All that a turn knows of itself. It is plain data, and only `reduce` makes a new one. */
export interface TurnState {
  transitions: readonly Transition[];
  /** The rounds that can no longer change. */
  rounds: readonly RecordedRound[];
  open?: OpenRound;
  decisions: readonly RecordedDecision[];
  notes: readonly string[];
  /** The tools that requests must force, one each. */
  toForce: readonly string[];
  repairs: readonly Repair[];
  /** The latest fault. */
  fault?: Fault;
}

export const NEW_TURN: TurnState = {
  transitions: [],
  rounds: [],
  decisions: [],
  notes: [],
  toForce: [],
  repairs: [],
};

/** The index of the transition into the present state. */
export const stepOf = (state: TurnState): number => state.transitions.length - 1;

export const openCalls = (state: TurnState): readonly OpenCall[] => state.open?.calls ?? [];

export const pendingCalls = (state: TurnState): OpenCall[] =>
  openCalls(state).filter((call) => !call.end);
