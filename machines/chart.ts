import type { AnyStateMachine } from 'xstate';
import { DEFAULT_LIMITS, type Limits, type TurnWork } from './context';
import { spliceStates, type CustomNode } from './customStates';
import { idleWork, invoking, turnSetup } from './setup';

const ACTORS = ['render', 'request', 'stream', 'invokeTools', 'rerender'];

/**
 * The whole flow of a turn. `to(state)` leads to that state through any custom states before it.
 *
 *     render → request → stream → done
 *                 ↑         ↓
 *             rerender ← invokeTools
 */
export function createChart(
  custom: readonly CustomNode[],
  work: TurnWork = idleWork([...ACTORS, ...custom.map(({ name }) => name)]),
): AnyStateMachine {
  const { to, straightTo, initial, states } = spliceStates(custom);
  // Retries and repairs pass by the custom states, which have shaped the request already.
  const onFault = [
    straightTo('rerender', { guard: 'canRepair', actions: ['keepShape'] }),
    straightTo('backoff', { guard: 'canRetry' }),
    straightTo('failed'),
  ];

  return turnSetup(work).createMachine({
    id: 'turn',
    context: ({ input }: { input?: Partial<Limits> }) => ({
      ...DEFAULT_LIMITS,
      rounds: 0,
      attempts: 0,
      ending: 'answered',
      stale: false,
      shaped: false,
      ...input,
    }),
    initial,
    on: { cancel: '.cancelled' },
    states: {
      render: { entry: 'startRender', ...invoking('render', { onDone: to('request') }) },
      request: {
        entry: 'startRequest',
        ...invoking('request', { onDone: to('stream'), onError: onFault }),
      },
      stream: invoking('stream', {
        onDone: [
          ...to('done', { guard: 'atRoundLimit', actions: ['resetAttempts', 'endAtLimit'] }),
          ...to('invokeTools', { guard: 'hasCalls', actions: ['resetAttempts'] }),
          ...to('done', { actions: ['resetAttempts'] }),
        ],
        onError: onFault,
      }),
      invokeTools: { entry: 'countRound', ...invoking('invokeTools', { onDone: to('rerender') }) },
      rerender: {
        entry: 'startRender',
        ...invoking('rerender', {
          onDone: [straightTo('request', { guard: 'isShaped' }), ...to('request')],
        }),
      },
      backoff: { entry: 'countAttempt', after: { retryDelay: 'request' } },
      ...states,
      done: { type: 'final' },
      failed: { type: 'final' },
      cancelled: { type: 'final' },
    },
  });
}
