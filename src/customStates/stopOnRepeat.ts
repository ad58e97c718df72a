import { defineState, type CustomState, type TurnView } from './defineState';

interface StopOnRepeatOptions {
  /** How many identical rounds in a row end the turn. Default: 3. */
  times?: number;
  /** The markdown that the user is shown. */
  message?: string;
  /** The name of the state. Default: `stopOnRepeat`. */
  name?: string;
}

/**
 * A state that ends the turn when the model keeps making the same calls, and getting the same
 * results. Polling, whose results change, goes on.
 *
 * @example
 * const states = [stopOnRepeat({ times: 3 })];
 */
export function stopOnRepeat(options: StopOnRepeatOptions = {}): CustomState<never> {
  const {
    times = 3,
    message = 'I stopped, because the same tool calls kept giving the same results.',
    name = 'stopOnRepeat',
  } = options;
  if (!Number.isInteger(times) || times < 2) {
    throw new TypeError('stopOnRepeat: "times" must be a whole number, 2 or more.');
  }

  return defineState({
    name,
    before: 'rerender',
    when: ({ rounds, results }) =>
      results.length > 0 &&
      rounds.length >= times &&
      new Set(rounds.slice(-times).map(signature)).size === 1,
    run: () => ({ end: message }),
  });
}

/** The same for two rounds that differ only in the order of their calls, or of their keys. */
function signature({ calls }: TurnView['rounds'][number]): string {
  const sortKeys = (_key: string, value: unknown): unknown =>
    typeof value === 'object' && value && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return calls
    .map(({ name, input, result }) => JSON.stringify([name, input, result], sortKeys))
    .sort()
    .join();
}
