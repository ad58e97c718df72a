import type * as vscode from 'vscode';
import { createActor, type AnyStateMachine } from 'xstate';
import { sharedChart } from '../../machines/chart';
import {
  DEFAULT_LIMITS,
  type ActorInput,
  type ActorOutput,
  type TurnContext,
  type TurnWork,
} from '../../machines/context';
import { recordTransitions } from '../../machines/transitions';
import type { TurnRecord } from '../record/format';
import { startTimer, untilCancelled } from '../util/cancellation';
import { isolateListener } from '../util/warnings';
import { ask } from './actors/ask';
import { CustomStateWork } from './actors/custom';
import { recordFault } from './actors/faults';
import { invokeTools } from './actors/invokeTools';
import { render } from './actors/render';
import { request } from './actors/request';
import { resume } from './actors/resume';
import { stream } from './actors/stream';
import { warnOfUnknownNames } from './approval';
import { observe, type Observing } from './observers/observe';
import { withoutAnsweredLinks } from './pause/answer';
import { hasWaitingCalls, withRunsFromLedger } from './pause/resume';
import { startTrace, writeTraceLink } from './startTrace';
import { toRecord } from './state/toRecord';
import { isPromptStale } from './state/TurnState';
import { createTurn, type FinishedTurn, type Turn, type TurnInput } from './Turn';

const ACTORS: Record<string, (turn: Turn, input: ActorInput) => Promise<ActorOutput | void>> = {
  render,
  request,
  stream,
  invokeTools,
  rerender: render,
  $rebuild: render,
  $ask: ask,
  $resume: resume,
};

export interface Wiring extends Observing {
  /** Gets the turn before its first state. */
  onStart?(turn: Turn): void;
  /** Replaces actors or delays of the chart, by name. */
  provide?: Parameters<AnyStateMachine['provide']>[0];
  /** The event that the token stands for. A replay has no clock, so it may be `timeUp`. */
  stopBy?: 'cancel' | 'timeUp';
}

/** Runs the chart for one turn, from its first state to a final one. */
export async function runChart(
  given: TurnInput,
  token: vscode.CancellationToken,
  wiring: Wiring = {},
): Promise<FinishedTurn> {
  let input = { ...given, history: withoutAnsweredLinks(given.history) };
  if (hasWaitingCalls(input)) input = await withRunsFromLedger(input, token);
  const turn = createTurn(input, (store) => startTrace(input, store));
  try {
    warnOfUnknownNames(turn);
    observe(turn, wiring);
    wiring.onStart?.(turn);
    if (turn.trace && !input.parent?.addToTrace) await untilCancelled(writeTraceLink(turn), token);
    for (const message of token.isCancellationRequested ? [] : (input.warnings ?? [])) {
      turn.store.dispatch({ type: 'warned', message });
    }
    return await runActor(turn, token, wiring);
  } finally {
    turn.dispose();
  }
}

function runActor(turn: Turn, token: vscode.CancellationToken, wiring: Wiring) {
  const { options, resumed, isAnswered } = turn.input;
  const { maxRounds = DEFAULT_LIMITS.maxRounds, retries = DEFAULT_LIMITS.retries } = options;
  const chart = sharedChart(options.states ?? [], !!(resumed || isAnswered));
  const machine = wiring.provide ? chart.provide(wiring.provide) : chart;
  const { rounds = 0, rescues = 0, ending = 'answered', used } = resumed?.progress ?? {};
  const actor = createActor(machine, {
    input: {
      // Inspectors copy the context. They see an empty object, as the work is its prototype.
      turn: Object.create(createWork(turn, machine)) as TurnWork,
      maxRounds,
      retries,
      rounds,
      fallbacks: rescues,
      ending,
      spent: resumed?.progress.spent ?? !!turn.meter.spent,
    },
    // XState lets an inspector's error bypass `onError`, which would leave the turn hanging.
    inspect:
      options.inspect &&
      isolateListener('the inspector', (event) =>
        typeof options.inspect === 'function'
          ? options.inspect(event)
          : options.inspect!.next?.(event),
      ),
  });

  // Stopping the actor would leave no transition, so stopping the turn is an event.
  const stop = (type: 'cancel' | 'timeUp'): void => {
    if (actor.getSnapshot().status !== 'active') return;
    turn.abort();
    actor.send({ type });
  };
  const startedAt = Date.now() - (used?.ms ?? 0);
  const timer = startTimer(
    () => stop('timeUp'),
    (options.budget?.ms ?? Infinity) - (used?.ms ?? 0),
  );
  const listener = token.onCancellationRequested(() => stop(wiring.stopBy ?? 'cancel'));

  return new Promise<FinishedTurn>((resolve, error) => {
    // At once, so that an inner turn's record reaches the outer one before that is stopped too.
    const complete = (): void => {
      try {
        resolve(finish(turn, actor.getSnapshot() as FinalSnapshot, Date.now() - startedAt));
      } catch (thrown) {
        error(thrown);
      }
    };
    actor.subscribe({ complete, error });
    if (token.isCancellationRequested) stop('cancel');
    actor.start();
  }).finally(() => [timer, listener].forEach((one) => one.dispose()));
}

/** Connects the chart to the actors of its states. */
function createWork(turn: Turn, machine: AnyStateMachine): TurnWork {
  const { store } = turn;
  const custom = new Map(
    turn.options.states?.map((state) => [state.name, new CustomStateWork(state, turn)]),
  );
  return {
    async run(state, input) {
      const actor = custom.get(state)?.enter() ?? ACTORS[state]!;
      try {
        // The chart finishes its transition before any work starts.
        await Promise.resolve();
        turn.signal.throwIfAborted();
        return await actor(turn, input);
      } catch (thrown) {
        throw recordFault(turn, thrown);
      }
    },
    enter: recordTransitions(
      machine,
      (transition) => store.dispatchEvenIfStopped({ type: 'entered', transition }),
      store.state.transitions.at(-1)?.at,
    ),
    applies: (state) => custom.get(state)!.applies(),
    skip: (state) => store.dispatchEvenIfStopped({ type: 'skipped', state }),
    isStale: () => isPromptStale(store.state),
  };
}

type FinalSnapshot = { value: 'done' | '$paused' | 'failed' | 'cancelled'; context: TurnContext };

function finish(turn: Turn, { value, context }: FinalSnapshot, ms: number): FinishedTurn {
  const { rounds, fallbacks: rescues, ending, spent } = context;
  const timeUp = turn.store.state.transitions.at(-1)!.event === 'timeUp';
  const outcome = value === '$paused' ? 'paused' : value === 'done' ? ending : value;
  let limit: TurnRecord['limit'];
  if (outcome === 'roundLimit') limit = timeUp ? 'ms' : (spent && turn.meter.spent) || 'rounds';

  // Whatever still works, such as a tool beside one whose stream failed, is told to stop.
  if (outcome === 'failed') turn.abort();
  turn.store.dispatchEvenIfStopped({ type: 'finished', outcome, limit, at: Date.now() });
  const record = toRecord(turn.store.state, outcome, limit);
  turn.trace?.finish(record);
  turn.input.parent?.onFinish(record);
  const used = { ...turn.meter.used, ms };
  return { turn, record, progress: { rounds, rescues, ending, spent, used } };
}
