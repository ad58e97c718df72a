import { and, assign, fromPromise, setup } from 'xstate';
import {
  MAX_FALLBACKS,
  type ActorFailure,
  type ActorInput,
  type ActorOutput,
  type TurnContext,
} from './context';
import type { Taken } from './transitions';

type TurnEvent = { type: string; output?: ActorOutput; error?: ActorFailure };
type Args = { context: TurnContext; event: TurnEvent };

const atRoundLimit = ({ context }: Pick<Args, 'context'>): boolean =>
  context.rounds >= context.maxRounds || context.spent;

const hasRetry = ({ context }: Pick<Args, 'context'>): boolean =>
  context.attempts < context.retries;

/** A rate limit waits longer than an outage, and nothing waits for more than a minute. */
function waitBeforeRetry({ context: { attempts }, event: { error } }: Args): number {
  const usual = error?.rateLimited ? 5000 * 2 ** attempts : Math.min(500 * 2 ** attempts, 8000);
  return Math.min(error?.waitMs ?? usual, 60_000);
}

const asksFor = ({ event }: Args, { to }: { to: string }): boolean => event.output?.goto === to;

const guards = {
  atRoundLimit,
  isStale: ({ context }: Args): boolean => context.turn.isStale(),
  hasCalls: ({ event }: Args): boolean => !!event.output?.calls,
  canRepair: ({ event }: Args): boolean => !!event.error?.repairable,
  canRetry: (args: Args): boolean => !!args.event.error?.retryable && hasRetry(args),
  isModelFault: ({ context, event }: Args): boolean =>
    !!event.error?.ofModel && context.fallbacks < MAX_FALLBACKS,
  asks: ({ event }: Args): boolean => !!event.output?.ask,
  pauses: ({ event }: Args): boolean => !!event.output?.pause,
  ends: ({ event }: Args): boolean => !!event.output?.end,
  redirectAtLimit: (args: Args): boolean => !!args.event.output?.goto && atRoundLimit(args),
};

const update = (change: (args: Args) => Partial<TurnContext>) =>
  assign<TurnContext, TurnEvent, undefined, TurnEvent, never>(change);

/** What each action changes in the context. */
const updates = {
  countRound: update(({ context }) => ({ rounds: context.rounds + 1, attempts: 0 })),
  countAttempt: update((args) => ({
    attempts: args.context.attempts + 1,
    waitMs: waitBeforeRetry(args),
  })),
  countFallback: update(({ context }) => ({ fallbacks: context.fallbacks + 1, attempts: 0 })),
  noteBudget: update(({ event }) => ({ spent: !!event.output?.spent })),
  resetAttempts: update(() => ({ attempts: 0 })),
  endAtLimit: update(() => ({ ending: 'roundLimit' })),
  endByState: update(() => ({ ending: 'ended' })),
};

const createStateActor = (state: string) =>
  fromPromise(({ input }: { input: ActorInput & Pick<TurnContext, 'turn'> }) =>
    input.turn.run(state, input),
  );

/** The guards, actions, actors and delays that the chart names. */
export function turnSetup(states: readonly string[]) {
  return setup({
    types: {} as {
      context: TurnContext;
      events: TurnEvent;
      input: Partial<TurnContext> | undefined;
    },
    guards: {
      ...guards,
      applies: ({ context }, { state }: { state: string }) => context.turn.applies(state),
      goto: asksFor,
      gotoAtLimit: asksFor,
      redirects: (args, params: { to: string; isForward?: boolean }) =>
        asksFor(args, params) && (params.isForward || !atRoundLimit(args)),
    },
    actions: {
      ...updates,
      skip: ({ context }, { state }: { state: string }) => context.turn.skip(state),
      record: ({ context, event }, { to, guard }: Omit<Taken, 'event'>) =>
        context.turn.enter({ to, guard, event: event.type }),
    },
    actors: Object.fromEntries(states.map((state) => [state, createStateActor(state)])),
    delays: { retryDelay: ({ context }) => context.waitMs },
  });
}

type Guard =
  | keyof typeof guards
  | { type: 'applies'; params: { state: string } }
  | { type: 'redirects' | 'goto' | 'gotoAtLimit'; params: { to: string; isForward?: boolean } };

/** One transition of the chart. */
export interface Edge {
  target: string;
  guard?: Guard;
  actions?: (keyof typeof updates | { type: 'skip'; params: { state: string } })[];
  /** The name of the guard that gives the reason for this transition, kept in the record. */
  description?: string;
}

export type Route = Pick<Edge, 'guard' | 'actions'>;

/** One transition, named for its guard. */
export function straightTo(target: string, route: Route = {}): Edge {
  const description = typeof route.guard === 'object' ? route.guard.type : route.guard;
  return { ...route, description, target };
}

/** The route that is taken if the actor's output names this state. */
export const goto = (to: string): Route => ({ guard: { type: 'goto', params: { to } } });

/** `and` is typed to be written inside `setup`, where XState infers the names of the guards. */
export function both(first: Guard | undefined, second: Guard): Guard {
  return first ? (and([first, second] as never[]) as unknown as Guard) : second;
}

/** Edges that tell the turn when they are taken, before the actor of the new state starts. */
export const recorded = (edges: Edge[]) =>
  edges.map((edge) => {
    const params = { to: edge.target.replace('.', ''), guard: edge.description };
    return { ...edge, actions: [...(edge.actions ?? []), { type: 'record' as const, params }] };
  });

/** A state that invokes the actor of its name, and by default fails the turn if that does. */
export function invoking(state: string, onDone: Edge[], onError: Edge[] = [{ target: 'failed' }]) {
  const input = (args: Pick<Args, 'context'>) => ({
    turn: args.context.turn,
    last: atRoundLimit(args),
    canRetry: hasRetry(args),
  });
  return {
    invoke: { id: state, src: state, input, onDone: recorded(onDone), onError: recorded(onError) },
  };
}
