import type * as vscode from 'vscode';
import type { TurnState } from '../state/TurnState';
import { CallIds } from '../../prompt/CallIds';
import type { CurrentTurnRound } from '../../prompt/input';
import { attachFeedback, type ToldCall, type ToldRound } from '../../record/history';
import { toToolResult } from '../../record/original';

type Returned = { text: string; value: vscode.LanguageModelToolResult };

/** What belongs to the turn's rounds but is no plain data: reasoning, and results as returned. */
export class LiveRounds {
  readonly ids = new CallIds();
  /** By the step of the round. */
  readonly thinking = new Map<number, CurrentTurnRound['thinking']>();
  /** By the id of the call, with the text that was read from it. */
  readonly returned = new Map<string, Returned>();
  private readonly made: CurrentTurnRound[] = [];

  constructor({ rounds, open }: TurnState) {
    for (const { calls } of [...rounds, ...(open ? [open] : [])]) {
      for (const { id } of calls) this.ids.claim(id);
    }
  }

  /** The object that a tool returned, unless its result has been replaced or withheld. */
  private returnedFor(id: string, result: string): Returned['value'] | undefined {
    const returned = this.returned.get(id);
    if (returned?.text === result) return returned.value;
    this.returned.delete(id);
    return undefined;
  }

  readonly getResult = (id: string, { result }: Pick<ToldCall, 'result'>): Returned['value'] =>
    toToolResult({ result, returned: this.returnedFor(id, result) });

  /** The closed rounds, for the prompt. Only the last can have changed, by gaining feedback. */
  getPromptRounds({ rounds, decisions }: TurnState): readonly CurrentTurnRound[] {
    const { made } = this;
    const closed = attachFeedback(rounds, decisions);
    const last = made.length - 1;
    if (made[last]?.feedback?.length !== closed[last]?.feedback?.length) made.pop();
    for (const round of closed.slice(made.length)) made.push(this.withLive(round));
    return made.slice();
  }

  private withLive({
    step,
    text,
    calls,
    feedback,
  }: ToldRound & { step?: number }): CurrentTurnRound {
    return {
      text,
      feedback,
      calls: calls.map((call) => ({ ...call, returned: this.returnedFor(call.id, call.result) })),
      thinking: this.thinking.get(step ?? -1),
    };
  }
}
