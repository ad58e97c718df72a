import vscode = require('vscode');
import { createActor } from 'xstate';
import { createChart } from '../../machines/chart';
import { DEFAULT_LIMITS, type TurnContext } from '../../machines/context';
import { isolate } from '../../machines/inspection';
import { recordTransitions, type Transition } from '../../machines/transitions';
import type { TurnRecord } from '../record/format';
import type { Part } from './Output';
import type { PartQueue } from './PartQueue';
import { finish } from './result';
import { startTrace } from './startTrace';
import { Turn, type TurnInput } from './Turn';
import { workOf } from './work';

/** Runs the chart for one turn, from its first state to a final one. */
export async function runTurn(
  input: TurnInput,
  token: vscode.CancellationToken,
  parts: PartQueue<Part>,
  onTransition?: (transition: Transition) => void,
): Promise<vscode.ChatResult> {
  const turn = new Turn(input, parts);
  const { maxRounds = DEFAULT_LIMITS.maxRounds, retries = DEFAULT_LIMITS.retries } = input.options;
  const { states = [], inspect, extensionMode } = input.options;

  // The trace's link comes first in the response, so the states wait for it.
  const machine = createChart(
    states,
    workOf(turn, () => linked),
  );
  const traced = extensionMode === vscode.ExtensionMode.Development;
  const linked: Promise<void> | undefined = traced ? startTrace(turn, machine) : undefined;

  const record = recordTransitions(machine, (transition) => {
    turn.log.transitions.push(transition);
    onTransition?.(transition);
  });
  const inspector = inspect && isolate(inspect);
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
    // A failed stream may leave its provider working.
    if (value === 'failed') turn.abort();
    return finish(turn, value === 'done' ? context.ending : (value as TurnRecord['outcome']));
  } finally {
    listener.dispose();
    turn.dispose();
  }
}
