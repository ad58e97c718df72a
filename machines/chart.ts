import type { AnyStateMachine } from 'xstate';
import { DEFAULT_LIMITS, NO_WORK, type TurnContext } from './context';
import { spliceStates, type CustomNode } from './customStates';
import { invoking, recorded, turnSetup } from './setup';

const ACTORS = ['render', 'request', 'stream', 'invokeTools', 'rerender'];

/**
 * The whole flow of a turn. `to(state)` leads to that state through any custom states before it.
 *
 *     render → request → stream → done
 *                 ↑         ↓
 *             rerender ← invokeTools
 *
 * @param resumeIn The custom state in which a paused turn goes on.
 */
export function createChart(custom: readonly CustomNode[], resumeIn?: string): AnyStateMachine {
  const { to, straightTo, initial, states } = spliceStates(custom);
  const beforeFailed = to('failed', { guard: 'isModelFault' }).filter((e) => e.target !== 'failed');
  const onError = [...beforeFailed, straightTo('failed')];
  // Retries and repairs pass by the custom states, which have shaped the request already.
  const onFault = [
    straightTo('rerender', { guard: 'canRepair', actions: ['keepShape'] }),
    straightTo('backoff', { guard: 'canRetry' }),
    ...onError,
  ];

  return turnSetup([...ACTORS, ...custom.map(({ name }) => name)]).createMachine({
    id: 'turn',
    context: ({ input }: { input?: Partial<TurnContext> }) => ({
      ...DEFAULT_LIMITS,
      turn: NO_WORK,
      rounds: 0,
      rescues: 0,
      attempts: 0,
      waitMs: 0,
      spent: false,
      ending: 'answered',
      stale: false,
      shaped: false,
      ...input,
    }),
    initial: resumeIn ?? initial,
    on: {
      cancel: recorded([{ target: '.cancelled' }]),
      timeUp: recorded([{ target: '.done', actions: ['endAtLimit'] }]),
    },
    states: {
      render: { entry: 'startRender', ...invoking('render', { onDone: to('request'), onError }) },
      request: invoking('request', { onDone: to('stream'), onError: onFault }),
      stream: invoking('stream', {
        onDone: [
          ...to('done', { guard: 'atRoundLimit', actions: ['resetAttempts', 'endAtLimit'] }),
          ...to('invokeTools', { guard: 'hasCalls' }),
          ...to('done', { actions: ['resetAttempts'] }),
        ],
        onError: onFault,
      }),
      invokeTools: {
        entry: 'countRound',
        ...invoking('invokeTools', { onDone: to('rerender', { actions: ['noteBudget'] }) }),
      },
      rerender: {
        entry: 'startRender',
        ...invoking('rerender', {
          onDone: [
            straightTo('request', { guard: 'isShaped', actions: ['useShape'] }),
            ...to('request'),
          ],
          onError,
        }),
      },
      backoff: {
        entry: ['countAttempt', 'noteStale'],
        after: {
          retryDelay: recorded([
            straightTo('rerender', { guard: 'isStale', actions: ['keepShape'] }),
            straightTo('request'),
          ]),
        },
      },
      ...states,
      done: { type: 'final' },
      failed: { type: 'final' },
      cancelled: { type: 'final' },
    },
  });
}

const MAX_SHARED = 50;
const shared = new Map<string, AnyStateMachine>();

/** One chart serves all turns whose states have the same shape: building it costs as much as a turn. */
export function sharedChart(custom: readonly CustomNode[], resumeIn?: string): AnyStateMachine {
  const shapes = custom.map(({ name, before, redirects, when }) => ({
    name,
    before,
    redirects,
    when: !!when,
  }));
  const key = JSON.stringify([shapes, resumeIn]);
  const chart = shared.get(key) ?? createChart(shapes, resumeIn);
  if (shared.size === MAX_SHARED && !shared.has(key)) shared.clear();
  shared.set(key, chart);
  return chart;
}
