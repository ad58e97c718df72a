import { createActor, type AnyActorLogic } from 'xstate';
import type { StepOutput } from '../../machines/context';
import type { CustomState, StateInput } from '../states/defineState';
import { messageOf } from '../text/errors';
import { applyDecision } from './decision';
import type { Turn } from './Turn';
import { viewOf } from './view';

/** The work of one custom state in one turn. */
export class CustomStateWork {
  /** A guard must not throw, so a `when` that does leads into the state, which then fails. */
  private thrownByWhen?: Error;

  constructor(
    private readonly state: CustomState,
    private readonly turn: Turn,
  ) {}

  applies(): boolean {
    const { state, turn } = this;
    try {
      const applies: unknown = state.when!(viewOf(turn, state.name));
      if (applies instanceof Promise) {
        applies.catch(() => {});
        throw new TypeError('"when" cannot be async. Do the waiting in "run".');
      }
      if (!applies) turn.rounds.unseenBy.delete(state.name);
      return !!applies;
    } catch (error) {
      this.thrownByWhen = this.failure(error, ' in "when"');
      return true;
    }
  }

  async run(): Promise<StepOutput> {
    const { state, turn } = this;
    if (this.thrownByWhen) throw this.thrownByWhen;
    const { request, token, signal } = turn;
    const response = turn.options.responseStreamOptions?.stream;
    const input = { turn: viewOf(turn, state.name), request, response, token, signal };
    try {
      const decision: unknown = await (typeof state.run === 'function'
        ? state.run(input)
        : runLogic(state.run as AnyActorLogic, input));
      const output = await applyDecision(turn, state, decision);
      turn.rounds.unseenBy.delete(state.name);
      return output;
    } catch (error) {
      throw this.failure(error);
    }
  }

  private failure(cause: unknown, where = ''): Error {
    const message = `The custom state "${this.state.name}" failed${where}: ${messageOf(cause)}`;
    return new Error(message, { cause });
  }
}

/** Logic runs in a system of its own: as a child, its input and output would reach inspectors. */
function runLogic(logic: AnyActorLogic, input: StateInput): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const actor = createActor(logic, { input });
    const stop = (): void => void actor.stop();
    const settle = (finish: (value: unknown) => void, value: unknown): void => {
      input.signal.removeEventListener('abort', stop);
      finish(value);
    };
    input.signal.addEventListener('abort', stop);
    actor.subscribe({
      complete: () => settle(resolve, (actor.getSnapshot() as { output?: unknown }).output),
      error: (error) => settle(reject, error),
    });
    actor.start();
  });
}
