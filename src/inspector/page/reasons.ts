import type { Transition } from '../../../machines/transitions';

/** For each guard of the chart: a label for its edge, and why a step was taken. */
const GUARDS: Record<string, [label: string, reason: string]> = {
  hasCalls: ['calls', 'the model called tools'],
  canRetry: ['retry', 'the request failed in a way that may pass'],
  canRepair: ['repair', 'the request failed, and a changed one may succeed'],
  isModelFault: ['failed', 'the model failed, and no retry or repair was left'],
  isStale: ['changed', 'the prompt has changed since it was built'],
  isShaped: ['', 'the prompt was built again'],
  atRoundLimit: ['limit', 'the turn reached a limit'],
  redirectAtLimit: ['limit', 'it asked for another round, but the turn had reached a limit'],
  gotoAtLimit: ['limit', 'it asked for another state, but the turn had reached a limit'],
  redirects: ['goto', 'it asked to go here'],
  rescues: ['goto', 'it found a way to go on after the failure'],
  pauses: ['pause', 'it paused to ask the user'],
  ends: ['end', 'it ended the turn'],
};

const findGuard = (guard = '') => (Object.hasOwn(GUARDS, guard) ? GUARDS[guard] : undefined);

/** A newer version's guard, in a stored record, keeps its own name. */
export const labelGuard = (guard = ''): string => findGuard(guard)?.[0] ?? guard;

/** How the turn came to a step, in words that can follow its number. */
export function describeTransition({ from, event, guard }: Transition, step: number): string {
  if (from === null) return step ? 'where the turn goes on after a pause' : 'where the turn starts';
  const reason =
    (event === 'cancel' && 'the turn was stopped') ||
    (event === 'timeUp' && 'the time was up') ||
    findGuard(guard)?.[1] ||
    (event.startsWith('xstate.error') && 'that step failed');
  return reason ? `after ${from}, because ${reason}` : `after ${from}`;
}
