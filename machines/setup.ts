import { and, assign, fromPromise, setup } from 'xstate';
import type {
  Anchor,
  Limits,
  StepFailure,
  StepInput,
  StepOutput,
  TurnContext,
  TurnWork,
} from './context';

type TurnEvent = { type: string; output?: StepOutput; error?: StepFailure };
type GuardArgs = { context: TurnContext; event: TurnEvent };

const atRoundLimit = ({ context }: { context: TurnContext }): boolean =>
  context.rounds >= context.maxRounds;

const guards = {
  atRoundLimit,
  hasCalls: ({ event }: GuardArgs): boolean => !!event.output?.calls,
  canRetry: ({ context, event }: GuardArgs): boolean =>
    !!event.error?.retryable && (context.attempts < context.retries || !!event.error.repaired),
  ends: ({ event }: GuardArgs): boolean => !!event.output?.end,
  redirectAtLimit: (args: GuardArgs): boolean => !!args.event.output?.goto && atRoundLimit(args),
};

/** Without work, every state waits for ever: such a chart is for drawing and walking. */
const NO_WORK: TurnWork = {
  run: () => new Promise(() => {}),
  applies: () => true,
  retryDelay: () => 0,
};

/** The guards, actions, actors and delays that the chart names. */
export function turnSetup(work: TurnWork = NO_WORK) {
  return setup({
    types: {} as { context: TurnContext; events: TurnEvent; input: Partial<Limits> | undefined },
    guards: {
      ...guards,
      applies: (_, { state }: { state: string }) => work.applies(state),
      // Going to `done` starts no new round, so the limit doesn't stop it.
      redirects: (args, { to }: { to: Anchor }) =>
        args.event.output?.goto === to && (to === 'done' || !atRoundLimit(args)),
    },
    actions: {
      countRound: assign({ rounds: ({ context }) => context.rounds + 1 }),
      countAttempt: assign({ attempts: ({ context }) => context.attempts + 1 }),
      resetAttempts: assign({ attempts: 0 }),
      endAtLimit: assign({ ending: 'roundLimit' }),
      endByState: assign({ ending: 'ended' }),
    },
    actors: {
      step: fromPromise(({ input }: { input: StepInput & { state: string } }) =>
        work.run(input.state, input),
      ),
    },
    delays: { retryDelay: ({ context }) => work.retryDelay(context.attempts) },
  });
}

type Guard =
  | keyof typeof guards
  | { type: 'applies'; params: { state: string } }
  | { type: 'redirects'; params: { to: Anchor } };

/** One transition of the chart. */
export interface Edge {
  target: string;
  guard?: Guard;
  actions?: ('countRound' | 'resetAttempts' | 'endAtLimit' | 'endByState')[];
  /** The name of the guard that gives the reason for this transition, kept in the record. */
  description?: string;
}

/** `and` is typed to be written inside `setup`, where XState infers the names of the guards. */
export function both(first: Guard | undefined, second: Guard): Guard {
  return first ? (and([first, second] as never[]) as unknown as Guard) : second;
}

/** A state that does its work, and by default fails the turn if the work does. */
export function step(
  state: string,
  { onDone, onError = [{ target: 'failed' }] }: { onDone: Edge[]; onError?: Edge[] },
) {
  const input = (args: { context: TurnContext }) => ({ state, last: atRoundLimit(args) });
  return { invoke: { id: state, src: 'step' as const, input, onDone, onError } };
}
