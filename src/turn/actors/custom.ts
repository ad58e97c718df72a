import vscode = require('vscode');
import { createActor, type AnyActorLogic } from 'xstate';
import type { ActorOutput } from '../../../machines/context';
import { stepOf } from '../../state/TurnState';
import type { CustomState, StateInput, WholeInput } from '../../customStates/defineState';
import { isObject } from '../../text/json';
import { checkDecision } from './checkDecision';
import { applyDecision } from './decision';
import { stateFault, type Faulted } from './faults';
import type { Turn } from '../Turn';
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
  enter(): () => Promise<ActorOutput> {
    const verdict = this.verdict?.value;
    return () => (typeof verdict === 'object' ? Promise.reject(verdict) : this.run());
  }

  private askWhen(): boolean | Faulted {
    const { state, turn } = this;
    try {
      const applies: unknown = state.when!(viewOf(turn, state));
      if (!(applies instanceof Promise)) return !!applies;
      applies.catch(() => {});
      throw new TypeError('"when" cannot be async. Do the waiting in "run".');
    } catch (error) {
      return stateFault(state.name, error, ' in "when"');
    }
  }

  private async run(): Promise<ActorOutput> {
    const { state, turn } = this;
    const { resumed, canPause } = turn.input;
    let choice =
      stepOf(turn.state) === resumed?.earlier.transitions.length ? resumed.choice : undefined;
    let stale = false;
    try {
      for (;;) {
        const decision = checkDecision(
          turn,
          state,
          this.limited((await this.decide(choice)) ?? {}),
        );
        const output = await applyDecision(turn, state, decision);
        stale ||= !!output.stale;
        if (!decision.pause || canPause) return { ...output, stale };

        // With no chat to wait in, a dialog asks.
        const { message, choices } = decision.pause;
        choice = await vscode.window.showWarningMessage(message, { modal: true }, ...choices);
        if (choice !== undefined) continue;
        const dismissed = { state: state.name, pause: [], end: 'The question was dismissed.' };
        turn.append({ type: 'decided', decision: dismissed, at: Date.now() });
        return { end: true };
      }
    } catch (error) {
      throw stateFault(state.name, error);
    }
  }

  /** An outer turn's state guards this one's calls. It may narrow its tools, but doesn't steer it. */
  private limited(decision: unknown): unknown {
    const { state, turn } = this;
    if (!turn.input.owners?.has(state.name) || !isObject(decision)) return decision;
    const { tools } = decision;
    const narrows =
      Array.isArray(tools) && tools.every((tool) => turn.toolset.tools.includes(tool));
    const ignored = ['model', 'require', 'summary', ...(narrows ? [] : ['tools'])].filter(
      (key) => decision[key] !== undefined,
    );
    if (ignored.length) {
      turn.note(`Ignored from the outer turn's state "${state.name}": ${ignored.join(', ')}.`);
    }
    return Object.fromEntries(Object.entries(decision).filter(([key]) => !ignored.includes(key)));
  }

  private decide(choice: string | undefined): unknown {
    const { state, turn } = this;
    turn.signal.throwIfAborted();
    const input: WholeInput = {
      turn: viewOf(turn, state),
      request: (turn.input.owners?.get(state.name)?.turn ?? turn).request,
      response: turn.options.responseStreamOptions?.stream,
      token: turn.token,
      signal: turn.signal,
      choice,
      canPause: !!turn.input.canPause,
      ask: (question, options = {}) => turn.input.effects.ask(turn, question, options),
    };
    return typeof state.run === 'function'
      ? state.run(input)
      : runLogic(state.run as AnyActorLogic, input);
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
