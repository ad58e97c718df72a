import type * as vscode from 'vscode';
import { createActor, type AnyStateMachine } from 'xstate';
import { sharedChart } from '../../machines/chart';
import { DEFAULT_LIMITS, type TurnContext, type TurnWork } from '../../machines/context';
import { isolate } from '../../machines/inspection';
import { recordTransitions } from '../../machines/transitions';
import { createTurn, type Turn, type TurnInput } from './Turn';
import { MAX_TIMER_MS } from '../util/cancellation';
import { connectActors } from './connectActors';
import type { Progress } from './pause/checkpoint';
import { toRecord } from './state/toRecord';
import type { TurnRecord } from '../record/format';
import { checkApprovedNames } from './checkApprovedNames';
import { observe, type Observing } from './observe';
import { restore } from './resume';
import { startTrace, writeTraceLink } from './startTrace';

interface Wiring extends Observing {
  /** Replaces actors or delays of the chart, by name. */
  provide?: Parameters<AnyStateMachine['provide']>[0];
  /** The event that the token stands for. A replay has no clock, so it may be `timeUp`. */
  stopBy?: 'cancel' | 'timeUp';
}

/** A turn that has reached a final state. */
export interface FinishedTurn {
  turn: Turn;
  /** All of it, unshrunk, with the pieces before any pause. */
  record: TurnRecord;
  progress: Omit<Progress, 'before' | 'states'>;
}

/** Runs the chart for one turn, from its first state to a final one. */
export function runChart(
  input: TurnInput,
  token: vscode.CancellationToken,
  wiring: Wiring = {},
): Promise<FinishedTurn> {
  const turn = createTurn(input, (store) => startTrace(input, store));
  const { options, resumed } = input;
  const { maxRounds = DEFAULT_LIMITS.maxRounds, retries = DEFAULT_LIMITS.retries } = options;
  const {
    used = { calls: 0, tokens: 0, ms: 0 },
    rounds = 0,
    rescues = 0,
  } = resumed?.progress ?? {};
  turn.meter.charge('calls', used.calls);
  turn.meter.charge('tokens', used.tokens);
  checkApprovedNames(turn);
  observe(turn, wiring);

  const chart = sharedChart(options.states ?? [], resumed?.earlier.paused!.state);
  const machine = wiring.provide ? chart.provide(wiring.provide) : chart;
  // The trace's link comes first in the response, so the states wait for it.
  const ready = Promise.all([writeTraceLink(turn), resumed && restore(turn)]).then(() => {
    for (const message of input.warnings ?? []) turn.store.dispatch({ type: 'warned', message });
  });
  ready.catch(() => {});
  const work = connectActors(turn, ready);

  const enter = recordTransitions(machine, (transition) =>
    turn.store.dispatchEvenIfStopped({ type: 'entered', transition }),
  );
  const { ending = 'answered', spent = !!turn.meter.spent } = resumed?.progress ?? {};
  const actor = createActor(machine, {
    input: {
      // Inspectors copy the context. They see an empty object, as the work is its prototype.
      turn: Object.create({ ...work, enter }) as TurnWork,
      maxRounds,
      retries,
      rounds,
      rescues,
      ending,
      spent,
      stale: !!resumed,
    },
    inspect: options.inspect && isolate(options.inspect),
  });

  // Stopping the actor would leave no transition, so stopping the turn is an event.
  const stop = (type: 'cancel' | 'timeUp'): void => {
    if (actor.getSnapshot().status !== 'active') return;
    turn.abort();
    actor.send({ type });
  };
  const startedAt = Date.now() - used.ms;
  const ms = (options.budget?.ms ?? Infinity) - used.ms;
  const timer = ms <= MAX_TIMER_MS ? setTimeout(() => stop('timeUp'), Math.max(0, ms)) : undefined;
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
  }).finally(() => {
    if (timer !== undefined) clearTimeout(timer);
    listener.dispose();
    turn.dispose();
  });
}

type FinalSnapshot = { value: 'done' | 'failed' | 'cancelled'; context: TurnContext };

function finish(turn: Turn, { value, context }: FinalSnapshot, ms: number): FinishedTurn {
  const { rounds, rescues, ending, spent } = context;
  const timeUp = turn.store.state.transitions.at(-1)!.event === 'timeUp';
  const paused = turn.store.state.paused && value === 'done' && !timeUp;
  const outcome = paused ? 'ended' : value === 'done' ? ending : value;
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
