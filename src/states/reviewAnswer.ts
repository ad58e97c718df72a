import { atLeast, checkOptions, FUNCTION } from '../util/rules';
import { defineState, type CustomState, type StateInput } from './defineState';

/** The options of {@link reviewAnswer}. */
interface ReviewAnswerOptions {
  /** Returns what is wrong with an answer, for the model to read, or nothing to accept it. */
  review: (
    answer: string,
    input: StateInput,
  ) => string | undefined | PromiseLike<string | undefined>;
  /** How often an answer is sent back in one turn. The next stands, with a note if it fails. Default: 2. */
  maxRetries?: number;
  /** The name of the state. Default: `reviewAnswer`. */
  name?: string;
}

/**
 * A state that checks the answer, and sends it back to the model with the reason. Text streams as
 * it comes, so the user sees the answer that was sent back, and the next one below it.
 *
 * @example
 * const states = [reviewAnswer({ review: (text) => (text.length > 500 ? 'Be brief.' : undefined) })];
 */
export function reviewAnswer(options: ReviewAnswerOptions): CustomState<'rerender'> {
  checkOptions('reviewAnswer', options, { review: FUNCTION, maxRetries: atLeast(0) }, ['review']);
  const { review, maxRetries = 2, name = 'reviewAnswer' } = options;

  return defineState({
    name,
    before: 'done',
    redirects: ['rerender'],
    when: ({ rounds }) => rounds.at(-1)?.calls.length === 0,
    async run(input) {
      const feedback = await review(input.turn.rounds.at(-1)!.text, input);
      if (!feedback) return undefined;
      const retries = input.turn.decisions.filter(({ state, goto }) => state === name && goto);
      if (retries.length < maxRetries) return { goto: 'rerender', feedback };
      return { note: `The answer stands, though it failed "${name}": ${feedback}` };
    },
  });
}
