import { createActor, type AnyActorLogic } from 'xstate';
import type { ActorOutput } from '../../../machines/context';
import type { CustomState, StateInput } from '../../states/defineState';
import type { Turn } from '../Turn';
import { checkDecision } from './checkDecision';
import { applyDecision } from './decision';
import { stateFault, type FaultError } from './faults';
import { createView } from './view';

/** The guard and the actor of one custom state in one turn. */
export class CustomStateWork {
  /** What `when` gave for this version of the store. An inspector may ask a guard at any time. */
  private cached?: { version: number; value: boolean | FaultError };

  constructor(
    private readonly state: CustomState,
    private readonly turn: Turn,
  ) {}

  /** A guard must not throw, so a `when` that does leads into the state, which then fails. */
  applies(): boolean {
    const { version } = this.turn.store;
    if (this.cached?.version !== version) this.cached = { version, value: this.evaluateWhen() };
    return !!this.cached.value;
  }

  /** The actor for this entry into the state. */
  enter(): () => Promise<ActorOutput> {
    const cached = this.cached?.value;
    return () => (typeof cached === 'object' ? Promise.reject(cached) : this.run());
  }

  private evaluateWhen(): boolean | FaultError {
    const { state, turn } = this;
    try {
      const applies: unknown = state.when!(createView(turn, state));
      if (!(applies instanceof Promise)) return !!applies;
      applies.catch(() => {});
      throw new TypeError('"when" cannot be async. Do the waiting in "run".');
    } catch (error) {
      return stateFault(turn.store.state, state.name, error, ' in "when"');
    }
  }

  private async run(): Promise<ActorOutput> {
    const { state, turn } = this;
    const { choice } = turn.live;
    turn.live.choice = undefined;
    try {
      const returned = await runState(state, {
        turn: createView(turn, state),
        request: turn.request,
        response: turn.options.responseStreamOptions?.stream,
        token: turn.token,
        signal: turn.signal,
        choice,
        canPause: !!turn.input.canPause,
        ask: (question, options = {}) => turn.input.effects.ask(turn, question, options),
        countTokens: async (text, model = turn.models.current) => turn.prompt.countFor(model)(text),
        getWindow: (model = turn.models.current) => turn.models.getWindow(model),
      });
      return await applyDecision(turn, state, checkDecision(turn, state, returned ?? {}));
    } catch (error) {
      throw stateFault(turn.store.state, state.name, error);
    }
  }
}

export const runState = (state: CustomState, input: StateInput): unknown =>
  typeof state.run === 'function' ? state.run(input) : runLogic(state.run as AnyActorLogic, input);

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
