import type * as vscode from 'vscode';
import { isAnchor } from '../../machines/context';
import type { CustomState, Decision, StateInput } from '../states/defineState';
import { withoutTexts } from '../record/shrink';
import { linkCancellation } from '../util/cancellation';
import { isObject } from '../util/json';
import { runState } from './actors/custom';
import { listEarlierCalls } from './actors/validateCalls';
import { readData } from './actors/view';
import type { Parent } from './findParent';
import type { ChatHandlerOptions } from './options';
import { toInterrupted } from './result';
import { runChart, type Wiring } from './runChart';
import type { FinishedTurn, ParentLink, Turn, TurnInput } from './Turn';

export const MAX_DEPTH = 5;

const redacts = (state: CustomState): boolean => !!state.rewritesResults;
const isSafeguard = (state: CustomState): boolean =>
  state.before === 'invokeTools' || redacts(state);

/** Whether a turn has approval or redaction, which no turn inside it may escape. */
export const hasSafeguards = ({ options }: Turn): boolean =>
  !!options.transformText || !!options.states?.some(isSafeguard);

/**
 * Runs a turn inside another: a sub-agent, any turn that a tool starts, or a state's side question.
 * This file alone says what a child inherits, and what its parent keeps of it.
 */
export async function runChildTurn(
  parent: Parent,
  input: TurnInput,
  token: vscode.CancellationToken,
  wiring: Wiring = {},
): Promise<FinishedTurn> {
  const { turn, callId, hasReturned } = parent;
  const depth = (turn.input.parent?.depth ?? 0) + 1;
  if (callId && depth > MAX_DEPTH) throw new Error(`Sub-agents can be at most ${MAX_DEPTH} deep.`);
  const own = input.options.states ?? [];
  const isOtherChat = !!parent.isOtherChat || (input.host ?? turn.input.host) !== turn.input.host;
  const { states, inherited } = callId
    ? inheritStates(turn, own, isOtherChat)
    : { states: own, inherited: [] };
  // Another chat that shows no calls, such as one behind a tool, has them shown under this call.
  const isShownHere = callId && !hasReturned && !(isOtherChat && input.host?.showsCalls);
  const isRedacted = !!turn.options.states?.some(redacts);

  const link: ParentLink = {
    depth,
    isSameChat: !isOtherChat,
    cards: isShownHere ? turn.cards?.createChildSink(callId) : undefined,
    save: isShownHere ? turn.save : undefined,
    meter: hasReturned ? undefined : turn.meter,
    span: turn.spans?.getSpan(callId),
    pickedWindow: turn.models.pickedWindow,
    states: new Set(inherited.map(({ name }) => name)),
    // A trace of its own would show the child's answer before the parent could redact it.
    addToTrace:
      turn.trace || isRedacted || turn.input.parent?.addToTrace
        ? (source) => (callId ? turn.trace?.addChild(callId, source, isRedacted) : undefined)
        : undefined,
    dataOf: (state) => readData(turn, state),
    listEarlierCalls: isOtherChat ? undefined : () => listEarlierCalls(turn),
    onFinish(record) {
      if (hasReturned) return;
      turn.live.children.delete(callId!);
      // The parent's redaction sees the child's text only if that is the call's result.
      if (callId && isRedacted && !input.agent) record = withoutTexts(record);
      turn.store.dispatchEvenIfStopped({ type: 'nested', callId, record });
    },
  };
  const options = { ...inheritOptions(parent, input), states };
  const host = isOtherChat ? input.host : isShownHere ? turn.input.host : undefined;
  const onStart = (child: Turn): void => {
    if (callId && !hasReturned) turn.live.children.set(callId, () => toInterrupted(child));
    wiring.onStart?.(child);
  };

  const stop = linkCancellation(token, hasReturned ? undefined : parent.token);
  try {
    const child = { ...input, options, host, parent: link, canPause: false };
    return await runChart(child, stop.token, { ...wiring, onStart });
  } finally {
    stop.dispose();
  }
}

function inheritOptions(
  { turn, callId, hasReturned }: Parent,
  child: TurnInput,
): ChatHandlerOptions {
  const { transformText, tracer, ...outer } = turn.options;
  const shown = hasReturned ? undefined : outer.responseStreamOptions;
  const own = child.options;
  const isSideQuestion = !callId;
  const hasSameModel = own.model === turn.models.current;
  return {
    tracer,
    ...(isSideQuestion
      ? { retries: outer.retries, stallTimeoutMs: outer.stallTimeoutMs }
      : // Its text is the call's result, so the user sees only its progress.
        { responseStreamOptions: shown && { stream: shown.stream, progress: shown.progress } }),
    ...((isSideQuestion || child.agent) && {
      requestJustification: outer.requestJustification,
      maxInputTokens: hasSameModel ? outer.maxInputTokens : undefined,
    }),
    ...own,
    transformText:
      transformText && own.transformText
        ? (text) => transformText(own.transformText!(text))
        : (transformText ?? own.transformText),
  };
}

/** For each inherited state, the one that the author defined. */
const originals = new WeakMap<CustomState, CustomState>();
const original = (state: CustomState): CustomState => originals.get(state) ?? state;

/**
 * The parent's states that redact come first, so that no other sees a raw result. Those that look
 * at calls come last, so that they see what will run.
 */
function inheritStates(
  parent: Turn,
  own: readonly CustomState[],
  isOtherChat: boolean,
): Record<'states' | 'inherited', CustomState[]> {
  const safeguards = (parent.options.states ?? []).filter(isSafeguard);
  const kept = own.filter((state) => !safeguards.some((one) => original(one) === state));
  const names = new Set(kept.map(({ name }) => name));
  const inherited = safeguards.map((state) => {
    let { name } = state;
    while (names.has(name)) name = `outer-${name}`;
    names.add(name);
    const getData = () => (originals.has(state) ? state.initialData : readData(parent, state));
    return inheritState(parent, state, name, () =>
      isOtherChat ? withoutPermissions(state, getData()) : getData(),
    );
  });
  const last = inherited.filter((state) => !redacts(state));
  return { states: [...inherited.filter(redacts), ...kept, ...last], inherited };
}

/** Another chat inherits a turn's restrictions, but nothing that was allowed for that turn's chat. */
function withoutPermissions(state: CustomState, data: unknown): unknown {
  if (state.approves) return original(state).initialData;
  return isObject(data) && 'always' in data ? { ...data, always: [] } : data;
}

/** In a child, a state gets its own turn's request, and starts from the data that it kept there. */
function inheritState(
  parent: Turn,
  state: CustomState,
  name: string,
  getData: () => unknown,
): CustomState {
  const run = async (given: StateInput): Promise<unknown> => {
    const input = { ...given, request: parent.request };
    const decision = await runState(state, input);
    return isObject(decision) ? withoutSteering(decision, input, name) : decision;
  };
  const inherited = Object.create(state, {
    name: { value: name },
    run: { value: run },
    // The other states of its flow are not in the child, so a `goto` to one of them fails it.
    redirects: { value: state.redirects?.filter(isAnchor) },
    initialData: { get: getData },
  }) as CustomState;
  originals.set(inherited, original(state));
  return inherited;
}

/** A parent's state guards the child's calls. It may narrow the child's tools, but not steer it. */
function withoutSteering(decision: Decision, { turn }: StateInput, name: string): Decision {
  const { tools } = decision;
  const narrows = Array.isArray(tools) && tools.every((tool) => turn.tools.includes(tool));
  const ignored = (['model', 'require', 'summary', 'tools'] as const).filter(
    (key) => decision[key] !== undefined && !(key === 'tools' && narrows),
  );
  if (!ignored.length) return decision;
  const note = `Ignored from the outer turn's state "${name}": ${ignored.join(', ')}.`;
  return {
    ...decision,
    ...Object.fromEntries(ignored.map((key) => [key, undefined])),
    note: decision.note ? `${decision.note} ${note}` : note,
  };
}
