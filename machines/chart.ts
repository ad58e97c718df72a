import type { AnyStateMachine } from 'xstate';
import { DEFAULT_LIMITS, type Limits, type TurnWork } from './context';
import { spliceStates, type CustomNode } from './customStates';
import { step, turnSetup } from './setup';

/**
 * The whole flow of a turn. `to(state)` leads to that state through any custom states before it.
 *
 *     render → request → stream → done
 *                 ↑         ↓
 *             rerender ← invokeTools
 */
export function createChart(custom: readonly CustomNode[], work?: TurnWork): AnyStateMachine {
  const { to, initial, states } = spliceStates(custom);
  const retryOrFail = [...to('backoff', { guard: 'canRetry' }), ...to('failed')];

  return turnSetup(work).createMachine({
    id: 'turn',
    context: ({ input }: { input?: Partial<Limits> }) => ({
      ...DEFAULT_LIMITS,
      ...input,
      rounds: 0,
      attempts: 0,
      ending: 'answered',
    }),
    initial,
    on: { cancel: '.cancelled' },
    states: {
      render: step('render', { onDone: to('request') }),
      request: step('request', { onDone: to('stream'), onError: retryOrFail }),
      stream: step('stream', {
        onDone: [
          ...to('done', { guard: 'atRoundLimit', actions: ['resetAttempts', 'endAtLimit'] }),
          ...to('invokeTools', { guard: 'hasCalls', actions: ['resetAttempts'] }),
          ...to('done', { actions: ['resetAttempts'] }),
        ],
        onError: retryOrFail,
      }),
      invokeTools: { entry: 'countRound', ...step('invokeTools', { onDone: to('rerender') }) },
      rerender: step('rerender', { onDone: to('request') }),
      // A retry sends the same request, so it passes by the custom states that have shaped it.
      backoff: { entry: 'countAttempt', after: { retryDelay: 'request' } },
      ...states,
      done: { type: 'final' },
      failed: { type: 'final' },
      cancelled: { type: 'final' },
    },
  });
}
