import { createActor, type AnyActorLogic } from 'xstate';
import type { Actor, ActorOutput } from '../../machines/context';
import type { CustomState, StateInput } from '../states/defineState';
import { messageOf } from '../text/errors';
import { applyDecision } from './decision';
import { faultOf, type Faulted } from './faults';
import type { Turn } from './Turn';
import { viewOf } from './view';

/** The guard and the actor of one custom state in one turn. */
export class CustomStateWork {
  /** What `when` gave for the journal of this length. An inspector may ask a guard at any time. */
  private verdict?: { length: number; value: boolean | Faulted };

  constructor(
    private readonly state: CustomState,
    private readonly turn: Turn,
  ) {}

  /** A guard must not throw, so a `when` that does leads into the state, which then fails. */
  applies(): boolean {
    const { length } = this.turn.journal;
    if (this.verdict?.length !== length) this.verdict = { length, value: this.askWhen() };
    return !!this.verdict.value;
  }

  /** The actor for this entry into the state. */
  enter(): Actor {
    const verdict = this.verdict?.value;
    return () => (typeof verdict === 'object' ? Promise.reject(verdict) : this.run());
  }

  private askWhen(): boolean | Faulted {
    const { state, turn } = this;
    try {
      const applies: unknown = state.when!(viewOf(turn, state.name));
      if (!(applies instanceof Promise)) return !!applies;
      applies.catch(() => {});
      throw new TypeError('"when" cannot be async. Do the waiting in "run".');
    } catch (error) {
      return this.failure(error, ' in "when"');
    }
  }

  private async run(): Promise<ActorOutput> {
    const { state, turn } = this;
    const { request, token, signal } = turn;
    const response = turn.options.responseStreamOptions?.stream;
    const input = { turn: viewOf(turn, state.name), request, response, token, signal };
    try {
      const decision: unknown = await (typeof state.run === 'function'
        ? state.run(input)
        : runLogic(state.run as AnyActorLogic, input));
      return await applyDecision(turn, state, decision);
    } catch (error) {
      throw this.failure(error);
    }
  }

  private failure(cause: unknown, where = ''): Faulted {
    const message = `The custom state "${this.state.name}" failed${where}: ${messageOf(cause)}`;
    return faultOf('state', new Error(message, { cause }));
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
