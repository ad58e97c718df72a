import vscode = require('vscode');
import { createActor, type AnyStateMachine } from 'xstate';
import { createChart } from '../../machines/chart';
import { DEFAULT_LIMITS, type TurnContext } from '../../machines/context';
import { isolate } from '../../machines/inspection';
import { recordTransitions } from '../../machines/transitions';
import { Turn, type TurnInput } from '../actors/Turn';
import { workOf } from '../actors/work';
import type { Observer } from '../journal/Journal';
import { toRecord } from '../journal/toRecord';
import { ChatOutput, type Part } from '../observers/ChatOutput';
import type { TurnRecord } from '../record/format';
import type { PartQueue } from '../text/PartQueue';
import { startTrace } from './startTrace';

interface Wiring {
  parts?: PartQueue<Part>;
  observer?: Observer;
  /** Replaces actors or delays of the chart, by name. */
  provide?: Parameters<AnyStateMachine['provide']>[0];
}

/** A turn that has reached a final state, and its whole record. */
export interface FinishedTurn {
  turn: Turn;
  record: TurnRecord;
}

/** Runs the chart for one turn, from its first state to a final one. */
export async function runChart(
  input: TurnInput,
  token: vscode.CancellationToken,
  { parts, observer, provide }: Wiring = {},
): Promise<FinishedTurn> {
  const turn = new Turn(input);
  const { journal, options } = turn;
  const { maxRounds = DEFAULT_LIMITS.maxRounds, retries = DEFAULT_LIMITS.retries } = options;
  const output = new ChatOutput({
    parts,
    target: options.responseStreamOptions,
    hostShowsCalls: !!turn.request.toolInvocationToken,
    resultOf: turn.live.resultOf,
  });
  journal.observe(output.observe);
  if (observer) journal.observe(observer);

  // The trace's link comes first in the response, so the states wait for it.
  const work = workOf(turn, () => linked);
  const chart = createChart(options.states ?? [], work);
  const machine = provide ? chart.provide(provide) : chart;
  const traced = options.extensionMode === vscode.ExtensionMode.Development;
  const linked: Promise<void> | undefined = traced ? startTrace(turn, machine) : undefined;

  const record = recordTransitions(machine, (transition) =>
    journal.append({ type: 'entered', transition }),
  );
  const inspector = options.inspect && isolate(options.inspect);
  const actor = createActor(machine, {
    input: { maxRounds, retries },
    inspect(event) {
      record(event);
      inspector?.(event);
    },
  });

  // Stopping the actor would leave no transition, so cancelling is an event.
  const cancel = (): void => {
    if (actor.getSnapshot().status !== 'active') return;
    turn.abort();
    actor.send({ type: 'cancel' });
  };
  const listener = token.onCancellationRequested(cancel);
  try {
    await new Promise<void>((complete, error) => {
      actor.subscribe({ complete, error });
      if (token.isCancellationRequested) cancel();
      actor.start();
    });
    const { value, context } = actor.getSnapshot() as { value: string; context: TurnContext };
    const outcome = value === 'done' ? context.ending : (value as TurnRecord['outcome']);
    // A failed stream may leave its provider working.
    if (outcome === 'failed') turn.abort();
    const unfinished = outcome === 'cancelled' ? outcome : 'skipped';
    journal.append({ type: 'closed', unfinished, at: Date.now() });
    if (outcome === 'roundLimit') explainLimit(output, maxRounds);
    const whole = toRecord(turn.state, outcome);
    turn.trace?.finish(whole);
    return { turn, record: whole };
  } finally {
    listener.dispose();
    turn.dispose();
  }
}

function explainLimit(output: ChatOutput, maxRounds: number): void {
  const limit = `${maxRounds} ${maxRounds === 1 ? 'round' : 'rounds'}`;
  try {
    output.paragraph(`*This turn reached its limit of ${limit}. Send another message to go on.*`);
  } catch {
    // A stream that has closed must not cost the record.
  }
}
