import type { Outer } from './nesting';
import type { Owner, Turn, TurnInput } from './Turn';
import type { CustomState } from '../customStates/defineState';
import type { ChatHandlerOptions } from './options';

export const MAX_DEPTH = 5;

const depthOf = (outer: Outer | undefined): number =>
  outer ? 1 + depthOf(outer.turn.input.outer) : 0;

/** The input of a turn that runs inside a call of another, with all that the outer one imposes. */
export function inside(outer: Outer | undefined, input: TurnInput): TurnInput {
  if (!outer) return input;
  if (depthOf(outer) > MAX_DEPTH) throw new Error(`Sub-agents can be at most ${MAX_DEPTH} deep.`);
  const own = input.options;
  const { transformText, tracer, responseStreamOptions: shown } = outer.turn.options;
  const { all, owners } = statesWith(outer.turn, own.states ?? []);
  const options: ChatHandlerOptions = {
    tracer,
    // Its text is the call's result, so the user sees only its progress.
    responseStreamOptions: shown && { stream: shown.stream, progress: shown.progress },
    ...own,
    states: all,
    transformText:
      transformText && own.transformText
        ? (text) => transformText(own.transformText!(text))
        : (transformText ?? own.transformText),
  };
  return { ...input, options, outer, owners, canPause: false };
}

/**
 * The outer turn's states that redact come first, so that no other sees a raw result. Those that
 * look at calls come last, so that they see what will run.
 */
function statesWith(
  outer: Turn,
  own: readonly CustomState[],
): { all: CustomState[]; owners: Map<string, Owner> } {
  const inherited = (outer.options.states ?? []).filter(
    ({ before, rewritesResults }) => before === 'invokeTools' || rewritesResults,
  );
  const ownerOf = (state: CustomState): Owner =>
    outer.input.owners?.get(state.name) ?? { turn: outer, state };
  const kept = own.filter((state) => !inherited.some((one) => ownerOf(one).state === state));
  const owners = new Map<string, Owner>();
  const renamed = inherited.map((state) => {
    let { name } = state;
    while (owners.has(name) || kept.some((one) => one.name === name)) name = `outer-${name}`;
    owners.set(name, ownerOf(state));
    return name === state.name
      ? state
      : (Object.create(state, { name: { value: name } }) as CustomState);
  });
  const redacts = (state: CustomState): boolean => !!state.rewritesResults;
  return {
    all: [...renamed.filter(redacts), ...kept, ...renamed.filter((state) => !redacts(state))],
    owners,
  };
}
