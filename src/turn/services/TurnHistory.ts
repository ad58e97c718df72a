import type * as vscode from 'vscode';
import { readCarriedState, type CarriedState } from '../../record/earlierTurns';
import type { TurnStore } from '../state/TurnStore';

/** The chat before a turn, and what its turns have left for this one. */
export class TurnHistory {
  readonly earlier: CarriedState;

  constructor(
    readonly entries: vscode.ChatContext['history'],
    private readonly store: Pick<TurnStore, 'state'>,
  ) {
    this.earlier = readCarriedState(entries);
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
