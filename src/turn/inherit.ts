import type { Outer } from '../actors/nesting';
import type { TurnInput } from '../actors/Turn';
import type { CustomState } from '../states/defineState';
import type { ChatHandlerOptions } from './options';

export const MAX_DEPTH = 5;

const depthOf = (outer: Outer | undefined): number =>
  outer ? 1 + depthOf(outer.turn.input.outer) : 0;

/** The input of a turn that runs inside a call of another, with all that the outer one imposes. */
export function inside(outer: Outer | undefined, input: TurnInput): TurnInput {
  if (!outer) return input;
  if (depthOf(outer) > MAX_DEPTH) throw new Error(`Sub-agents can be at most ${MAX_DEPTH} deep.`);
  const own = input.options;
  const { states = [], transformText, tracer, responseStreamOptions: shown } = outer.turn.options;
  const options: ChatHandlerOptions = {
    tracer,
    // Its text is the call's result, so the user sees only its progress.
    responseStreamOptions: shown && { stream: shown.stream, progress: shown.progress },
    ...own,
    states: statesWith(states, own.states ?? []),
    transformText:
      transformText && own.transformText
        ? (text) => transformText(own.transformText!(text))
        : (transformText ?? own.transformText),
  };
  return { ...input, options, outer, canPause: false };
}

/**
 * The outer turn's states that redact come first, so that no other sees a raw result. Those that
 * look at calls come last, so that they see what will run.
 */
function statesWith(outer: readonly CustomState[], own: readonly CustomState[]): CustomState[] {
  const inherited = outer.filter(
    ({ before, rewritesResults }) => before === 'invokeTools' || rewritesResults,
  );
  const kept = own.filter((state) => !inherited.some((one) => isFrom(state, one)));
  const taken = new Set(kept.map(({ name }) => name));
  const renamed = inherited.map((state) => {
    let { name } = state;
    while (taken.has(name)) name = `outer-${name}`;
    taken.add(name);
    return name === state.name
      ? state
      : (Object.create(state, { name: { value: name } }) as CustomState);
  });
  const redacts = (state: CustomState): boolean => !!state.rewritesResults;
  return [...renamed.filter(redacts), ...kept, ...renamed.filter((state) => !redacts(state))];
}

/** Whether a state is this very one, perhaps under another name. */
export const isFrom = (origin: CustomState, state: CustomState): boolean =>
  origin === state || Object.prototype.isPrototypeOf.call(origin, state);
