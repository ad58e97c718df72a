import type * as vscode from 'vscode';
import { readCarriedState, readTurnBefore, type CarriedState } from '../../record/earlierTurns';
import type { RecordedCall } from '../../record/format';
import type { TurnStore } from '../state/TurnStore';

/** The chat before a turn, and what its turns have left for this one. */
export class TurnHistory {
  readonly earlier: CarriedState;
  private calls?: readonly Partial<RecordedCall>[];

  constructor(
    readonly entries: vscode.ChatContext['history'],
    private readonly store: Pick<TurnStore, 'state'>,
  ) {
    this.earlier = readCarriedState(entries);
  }

  /** The calls of the turn before this one. They have a status if that turn has a record. */
  get lastCalls(): readonly Partial<RecordedCall>[] {
    const { entries } = this;
    const rounds = () => (entries.length ? readTurnBefore(entries, entries.length).rounds : []);
    return (this.calls ??= rounds().flatMap(({ calls }) => calls));
  }

  /** The index of the oldest entry that the latest request had, in this turn or an earlier one. */
  get start(): CarriedState['historyStart'] {
    const sent = this.store.state.history?.sent;
    return sent === undefined ? this.earlier.historyStart : Math.max(0, this.entries.length - sent);
  }

  /** The latest summary, made in this turn or an earlier one. */
  get summary(): CarriedState['summary'] {
    const { summary } = this.store.state;
    return summary
      ? { text: summary.text, end: Math.max(0, this.entries.length - summary.except) }
      : this.earlier.summary;
  }
}
