import type { ActorLogic, Snapshot } from 'xstate';
import type { ActorInput, ActorOutput, TurnWork } from './context';

/** Without work, every state waits for ever: such a chart is for drawing and walking. */
const IDLE: TurnWork = {
  run: () => new Promise(() => {}),
  applies: () => true,
  passBy() {},
  enter() {},
};

const byKey = new WeakMap<object, TurnWork>();

/** An empty object that stands for a turn's work in the chart's context, which inspectors copy. */
export function keyFor(work: TurnWork): object {
  const key = {};
  byKey.set(key, work);
  return key;
}

export const workOf = ({ turn }: { turn: object }): TurnWork => byKey.get(turn) ?? IDLE;

type Input = ActorInput & { turn: object };
type Working = Snapshot<ActorOutput | void> & { input?: Input };
type Settled = { type: string; output?: ActorOutput | void; error?: unknown };

/** The actor of one state. It is `fromPromise` less its `AbortController`, which is slow to make. */
export const actorOf = (state: string): ActorLogic<Working, Settled, Input> => ({
  getInitialSnapshot: (_scope, input) => ({
    status: 'active',
    output: undefined,
    error: undefined,
    input,
  }),
  start({ input }, { self }) {
    const settle = (event: Settled): void => {
      if (self.getSnapshot().status === 'active') self.send(event);
    };
    workOf(input!)
      .run(state, input!)
      .then(
        (output) => settle({ type: 'resolve', output }),
        (error: unknown) => settle({ type: 'reject', error }),
      );
  },
  transition(_snapshot, { type, output, error }) {
    if (type === 'resolve') return { status: 'done', output, error: undefined };
    if (type === 'reject') return { status: 'error', output: undefined, error };
    return { status: 'stopped', output: undefined, error: undefined };
  },
  getPersistedSnapshot: (snapshot) => snapshot,
});
