import type { ThisRound } from '../prompt/TurnPrompt';
import { toToolResult } from '../record/original';
import { UNFINISHED } from '../record/toolOutput';
import type { CallEnd, LiveCall, LiveRound } from '../record/TurnLog';
import type { Output } from './Output';

const WITHHELD = 'The result was withheld, as the turn moved on before it could be checked.';

/**
 * Takes each round from the model's response to the steps that later requests hold. A round is open
 * until the next prompt is built, and only then can its calls be run, answered or rewritten.
 */
export class Rounds {
  readonly steps: ThisRound[] = [];
  /** States that rewrite results, and have not seen those of the open round yet. */
  readonly unseenBy = new Set<string>();
  private open?: { round: LiveRound; thinking: ThisRound['thinking'] };
  private feedback: string[] = [];
  private readonly shown = new WeakSet<LiveCall>();

  constructor(private readonly output: Output) {}

  get openCalls(): LiveCall[] {
    return this.open?.round.calls ?? [];
  }

  get pendingCalls(): LiveCall[] {
    return this.openCalls.filter((call) => !call.end);
  }

  begin(round: LiveRound, thinking: ThisRound['thinking']): void {
    this.open = { round, thinking };
  }

  addFeedback(text: string): void {
    this.feedback.push(text);
  }

  endCall(call: LiveCall, end: CallEnd): void {
    call.end = end;
    if (call.startedAt !== undefined) call.duration ??= Math.max(0, Date.now() - call.startedAt);
    if (call.startedAt !== undefined && !this.unseenBy.size) this.show(call);
  }

  /** How a call may be shown or stored at this moment. */
  readonly endOf = (call: LiveCall): CallEnd => {
    if (!call.end) return { status: 'cancelled', result: UNFINISHED };
    const unseen =
      this.unseenBy.size && call.startedAt !== undefined && this.openCalls.includes(call);
    return unseen ? { status: call.end.status, result: WITHHELD } : call.end;
  };

  /** Gives every call of the open round its final result, and adds the round and any feedback. */
  close(unfinished: 'skipped' | 'cancelled' = 'skipped'): void {
    if (this.open) {
      const { round, thinking } = this.open;
      const calls = round.calls.map((call) => {
        if (call.end) {
          call.end = this.endOf(call);
          this.show(call);
        } else {
          const result = call.startedAt === undefined ? 'The call was not run.' : UNFINISHED;
          this.shown.add(call);
          this.endCall(call, { status: unfinished, result });
        }
        return { id: call.id, name: call.name, input: call.input, ...call.end! };
      });
      this.steps.push({ text: round.text, calls, thinking });
      // A call that ran shows in the chat. With none, nothing else parts this text from the next.
      if (round.calls.every((call) => call.startedAt === undefined)) this.output.endParagraph();
      this.open = undefined;
      this.unseenBy.clear();
    }
    if (this.feedback.length) {
      const step = this.steps.pop() ?? { text: '', calls: [] };
      this.steps.push({ ...step, feedback: [...(step.feedback ?? []), ...this.feedback] });
      this.feedback = [];
    }
  }

  private show(call: LiveCall): void {
    if (this.shown.has(call)) return;
    this.shown.add(call);
    this.output.result(toToolResult(call.end!));
  }
}
