import type { AnyStateMachine } from 'xstate';
import { DEFAULT_LIMITS, NO_WORK, type TurnContext } from './context';
import { spliceStates, type CustomNode } from './customStates';
import { goto, invoking, recorded, straightTo, turnSetup } from './setup';

const ACTORS = ['render', 'request', 'stream', 'invokeTools', 'rerender'];

/**
 * The whole flow of a turn. `to(state)` leads to that state through any custom states before it.
 *
 *     render → request → stream → done
 *                 ↑         ↓
 *             rerender ← invokeTools
 *
 * A state that needs a person's answer goes to `$ask` and back. Or it ends the response in
 * `$paused`, and the next request starts in `$resume`. The `$` keeps these names apart from authors'.
 */
export function createChart(custom: readonly CustomNode[], resumes = false): AnyStateMachine {
  const { to, initial, states } = spliceStates(custom);
  const names = custom.map(({ name }) => name);
  const beforeFailed = to('failed', { guard: 'isModelFault' }).filter((e) => e.target !== 'failed');
  const onError = [...beforeFailed, straightTo('failed')];
  const onFault = [
    straightTo('$rebuild', { guard: 'canRepair' }),
    straightTo('backoff', { guard: 'canRetry' }),
    ...onError,
  ];
  const ends = straightTo('done', { guard: 'ends', actions: ['endByState'] });

  return turnSetup([...ACTORS, '$rebuild', '$ask', '$resume', ...names]).createMachine({
    id: 'turn',
    context: ({ input }: { input?: Partial<TurnContext> }) => ({
      ...DEFAULT_LIMITS,
      turn: NO_WORK,
      rounds: 0,
      fallbacks: 0,
      attempts: 0,
      waitMs: 0,
      spent: false,
      ending: 'answered',
      ...input,
    }),
    initial: resumes ? '$resume' : initial,
    on: {
      cancel: recorded([{ target: '.cancelled' }]),
      timeUp: recorded([{ target: '.done', actions: ['endAtLimit'] }]),
    },
    states: {
      render: invoking('render', to('request'), onError),
      request: invoking('request', to('stream'), onFault),
      stream: invoking(
        'stream',
        [
          ...to('done', { guard: 'atRoundLimit', actions: ['resetAttempts', 'endAtLimit'] }),
          ...to('invokeTools', { guard: 'hasCalls' }),
          ...to('done', { actions: ['resetAttempts'] }),
        ],
        onFault,
      ),
      invokeTools: invoking('invokeTools', [
        straightTo('$ask', { guard: 'asks' }),
        ...to('rerender', { actions: ['countRound', 'noteBudget'] }),
      ]),
      rerender: invoking('rerender', to('request'), onError),
      // Renders a request again that the custom states before `request` have already seen.
      $rebuild: invoking('$rebuild', [straightTo('request')], onError),
      backoff: {
        entry: 'countAttempt',
        after: {
          retryDelay: recorded([
            straightTo('$rebuild', { guard: 'isStale' }),
            straightTo('request'),
          ]),
        },
      },
      ...states,
      $ask: invoking('$ask', [
        ends,
        ...names.map((name) => straightTo(name, goto(name))),
        straightTo('invokeTools'),
      ]),
      $resume: invoking('$resume', [
        ends,
        straightTo('$paused', { guard: 'pauses' }),
        ...names.map((name) => straightTo(name, goto(name))),
        ...to('render', goto('render')),
        ...to('rerender'),
      ]),
      $paused: { type: 'final' },
      done: { type: 'final' },
      failed: { type: 'final' },
      cancelled: { type: 'final' },
    },
  });
}

const MAX_SHARED = 50;
const shared = new Map<string, AnyStateMachine>();

/** One chart serves all turns whose states have the same shape: building it costs as much as a turn. */
export function sharedChart(custom: readonly CustomNode[], resumes = false): AnyStateMachine {
  const shapes = custom.map(({ name, before, redirects, when }) => ({
    name,
    before,
    redirects,
    when: !!when,
  }));
  const key = JSON.stringify([shapes, resumes]);
  const chart = shared.get(key) ?? createChart(shapes, resumes);
  if (shared.size === MAX_SHARED && !shared.has(key)) shared.clear();
  shared.set(key, chart);
  return chart;
}
