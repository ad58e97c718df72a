import type { StepFailure, StepInput, StepOutput, TurnWork } from '../../machines/context';
import { CustomStateWork } from './customState';
import { Retryable } from './failure';
import { invokeTools } from './invokeTools';
import { render } from './render';
import { request } from './request';
import { stream } from './stream';
import type { Turn } from './Turn';

type Step = (turn: Turn, input: StepInput) => Promise<StepOutput | void>;

const BUILT_IN: Record<string, Step> = { render, request, stream, invokeTools, rerender: render };

/**
 * Connects the chart to the work of its states.
 *
 * @param ready No state starts before what this returns has resolved.
 */
export function workOf(turn: Turn, ready: () => Promise<void> | undefined): TurnWork {
  const custom = new Map(
    turn.options.states?.map((state) => [state.name, new CustomStateWork(state, turn)]),
  );
  return {
    applies: (state) => custom.get(state)!.applies(),
    retryDelay(attempt) {
      turn.output.progress('The request failed. Trying again…');
      return turn.effects.retryDelay(attempt);
    },
    async run(state, input) {
      try {
        await ready();
        turn.signal.throwIfAborted();
        return (await (custom.get(state)?.run() ?? BUILT_IN[state]!(turn, input))) ?? {};
      } catch (thrown) {
        // The error can quote the prompt, so the chart and its inspectors learn only its kind.
        const retryable = thrown instanceof Retryable;
        const fromModel = state === 'request' || state === 'stream';
        turn.failure = { error: retryable ? thrown.cause : thrown, fromModel };
        throw { retryable, repaired: retryable && thrown.repaired } satisfies StepFailure;
      }
    },
  };
}
