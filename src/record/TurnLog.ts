import type * as vscode from 'vscode';
import type { Transition } from '../../machines/transitions';
import { toJson } from '../text/json';
import type { RecordedCall, RecordedDecision, TurnRecord } from './format';
import type { ToldCall } from './history';
import { uniqueCallIds } from './names';

/** How a call ended. */
export type CallEnd = Pick<RecordedCall, 'status' | 'result' | 'images'> &
  Pick<ToldCall, 'returned'>;

export interface LiveCall extends Pick<RecordedCall, 'id' | 'name' | 'input' | 'originalInput'> {
  startedAt?: number;
  duration?: number;
  /** Absent while the call is pending. */
  end?: CallEnd;
}

export interface LiveRound {
  step: number;
  text: string;
  calls: LiveCall[];
}

/** The record of a turn, while it is being written. */
export class TurnLog {
  readonly transitions: Transition[] = [];
  readonly rounds: LiveRound[] = [];
  readonly decisions: RecordedDecision[] = [];
  readonly notes = new Set<string>();
  private readonly ids = uniqueCallIds();

  /** The index of the transition into the present state. */
  get step(): number {
    return this.transitions.length - 1;
  }

  addRound(text = ''): LiveRound {
    const round = { step: this.step, text, calls: [] };
    this.rounds.push(round);
    return round;
  }

  newCall({ callId, input }: vscode.LanguageModelToolCallPart, name: string): LiveCall {
    return { id: this.ids.claim(String(callId)), name, input: toJson(input ?? {}) };
  }

  /** A copy as plain JSON. `endOf` says how a call is to be stored. */
  toRecord(
    ending: Pick<TurnRecord, 'outcome' | 'error'>,
    endOf: (call: LiveCall) => CallEnd,
  ): TurnRecord {
    const toCall = (call: LiveCall): RecordedCall => {
      const { id, name, input, originalInput, duration } = call;
      const { status, result, images } = endOf(call);
      return {
        id,
        name,
        status,
        input,
        ...(originalInput !== undefined && { originalInput }),
        result,
        ...(images && { images }),
        ...(duration !== undefined && { duration }),
      };
    };
    return {
      version: 1,
      ...ending,
      transitions: [...this.transitions],
      rounds: this.rounds.map(({ step, text, calls }) => ({
        step,
        text,
        calls: calls.map(toCall),
      })),
      ...(this.decisions.length > 0 && { decisions: [...this.decisions] }),
      ...(this.notes.size > 0 && { notes: [...this.notes] }),
    };
  }
}
