import vscode = require('vscode');
import { createActor, type AnyActorLogic } from 'xstate';
import type { ActorOutput } from '../../../machines/context';
import { getStep } from '../state/TurnState';
import type { AskOptions, CustomState, StateInput, WholeInput } from '../../states/defineState';
import { TAKES_REASON, type Question } from '../pause/choices';
import { askInDialog } from '../pause/dialog';
import { escapeMarkdown } from '../../util/markdown';
import { checkDecision, type AnyDecision } from './checkDecision';
import { applyDecision, type DecisionDeps } from './decision';
import type { Faulted } from './faults';
import { stateFault } from './stateFault';
import type { TurnRecord } from '../../record/format';
import { createView } from './view';

/** A pause to repeat as it was, with the reason in plain text. Its state is not run. */
export type AskAgain = Question & { message: string; reason: string };

export interface CustomStateDeps extends DecisionDeps {
  token: vscode.CancellationToken;
  request: vscode.ChatRequest;
  options: DecisionDeps['options'] & {
    responseStreamOptions?: { stream: vscode.ChatResponseStream };
  };
  resumed?: { choice: string; earlier: TurnRecord; askAgain?: AskAgain };
  ask(question: string, options: AskOptions): Promise<string>;
}

/** The guard and the actor of one custom state in one turn. */
export class CustomStateWork {
  /** What `when` gave for this version of the store. An inspector may ask a guard at any time. */
  private cached?: { version: number; value: boolean | Faulted };

  constructor(
    private readonly state: CustomState,
    private readonly turn: CustomStateDeps,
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

  private evaluateWhen(): boolean | Faulted {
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
    const { resumed, canPause } = turn;
    const answer = getStep(turn.store.state) === resumed?.earlier.transitions.length && resumed;
    if (answer && answer.askAgain) return applyDecision(turn, state, repeatPause(answer.askAgain));
    let choice = answer ? answer.choice : undefined;
    let stale = false;
    try {
      for (;;) {
        const decision = checkDecision(turn, state, (await this.decide(choice)) ?? {});
        const output = await applyDecision(turn, state, decision);
        stale ||= !!output.stale;
        if (!decision.pause || canPause) return { ...output, stale };

        // With no chat to wait in, a dialog asks.
        choice = await askInDialog(decision.pause);
        if (choice !== undefined) continue;
        const dismissed = {
          state: state.name,
          pause: [],
          end: vscode.l10n.t('The question was dismissed.'),
        };
        turn.store.dispatch({ type: 'decided', decision: dismissed, at: Date.now() });
        return { end: true };
      }
    } catch (error) {
      throw stateFault(turn.store.state, state.name, error);
    }
  }

  private decide(choice: string | undefined): unknown {
    const { state, turn } = this;
    turn.signal.throwIfAborted();
    const input: WholeInput = {
      turn: createView(turn, state),
      request: turn.request,
      response: turn.options.responseStreamOptions?.stream,
      token: turn.token,
      signal: turn.signal,
      choice,
      canPause: !!turn.canPause,
      ask: (question, options = {}) => turn.ask(question, options),
      countTokens: async (text, model = turn.models.current) => turn.prompt.countFor(model)(text),
      getWindow: (model = turn.models.current) => turn.models.getWindow(model),
    };
    return typeof state.run === 'function'
      ? state.run(input)
      : runLogic(state.run as AnyActorLogic, input);
  }
}

function repeatPause({ reason, message, choices, text, takesReason }: AskAgain): AnyDecision {
  const pause = { message, choices, text, ...(takesReason && { [TAKES_REASON]: true }) };
  return {
    pause,
    say: `*${escapeMarkdown(reason)}*`,
    note: 'The question was asked again: the request was a Retry, or an old link.',
  };
}

/** Logic runs in a system of its own: as a child, its input and output would reach inspectors. */
export function runLogic(logic: AnyActorLogic, input: StateInput): Promise<unknown> {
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
