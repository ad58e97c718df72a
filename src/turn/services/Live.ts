import type * as vscode from 'vscode';
import { CallIds } from '../../prompt/CallIds';
import type { CurrentTurnRound } from '../../prompt/SectionRenderer';
import type { Prompt } from '../../prompt/Prompt';
import type { TurnRecord } from '../../record/format';
import { attachFeedback } from '../../record/history';
import { toToolResult } from '../../record/original';
import type { PromptCall, PromptRound } from '../../record/rounds';
import type { CallTraits } from '../../tools/traits';
import type { Pause } from '../../states/choices';
import type { TurnState } from '../state/TurnState';

/** A request that is ready to send. */
export interface RenderedRequest {
  model: vscode.LanguageModelChat;
  prompt: Prompt;
  tools: readonly vscode.LanguageModelChatTool[];
  /** Its one tool must be called. */
  forced: boolean;
  /** All the tools on offer, also if it holds a single one. */
  offered: readonly vscode.LanguageModelChatTool[];
}

type Returned = { text: string; value: vscode.LanguageModelToolResult };

/**
 * What a turn holds that is no plain data, and so no part of its `TurnState`. States hand these things
 * to each other here, and not as their output, since inspectors copy that and it would hold text.
 */
export class Live {
  /** From `render` to `request`. */
  rendered?: RenderedRequest;
  /** From `request` to `stream`. */
  response?: { stream?: AsyncIterable<unknown>; source: vscode.CancellationTokenSource };
  /** To `$ask`, from a custom state or from `invokeTools`. */
  question?: { state: string; pause: Pause } | { index: number; traits: CallTraits };
  /** To a custom state, from `$ask` or `$resume`. */
  choice?: string;
  /** What was thrown for the latest fault. */
  thrown?: unknown;
  /** How many of the first rounds are known to have no call that only may have run. */
  roundsWithNoDoubt = 0;
  /** By the id of a running call, its sub-agent's record so far. */
  readonly children = new Map<string, () => TurnRecord>();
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

  readonly getResult = (id: string, { result }: Pick<PromptCall, 'result'>): Returned['value'] =>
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

  private withLive(round: PromptRound & { step?: number }): CurrentTurnRound {
    const { step, text, calls, feedback } = round;
    return {
      text,
      feedback,
      calls: calls.map((call) => ({ ...call, returned: this.returnedFor(call.id, call.result) })),
      thinking: this.thinking.get(step ?? -1),
    };
  }
}
