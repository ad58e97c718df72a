import { readTurnBefore } from '../../record/earlierTurns';
import {
  omitUndefined,
  type RecordedCall,
  type RecordedDecision,
  type RecordedRound,
} from '../../record/format';
import { findEarlierData, findLatestData } from '../../record/history';
import type { CustomState, LeftOutTurn, TurnCall, TurnView } from '../../states/defineState';
import { getOrCreate } from '../../util/collections';
import { parseObject } from '../../util/json';
import { isAllowed } from '../state/calls';
import { getOpenCalls, type OpenCall } from '../state/TurnState';
import type { Turn } from '../Turn';

type RoundView = TurnView['rounds'][number];

/** The store replaces what changes, so a view holds for as long as its source is there. */
const views = new WeakMap<object, unknown>();

const cached = <T>(source: object, make: () => T): T =>
  getOrCreate(views, source, () => freeze(make())) as T;

/** What a custom state sees of the turn at this moment. */
export function createView(turn: Turn, viewer: CustomState): TurnView {
  let data: { value: unknown } | undefined;
  const { state } = turn.store;
  const { rendered } = turn.live;
  const { summary } = turn.history;
  const { open, fault } = state;
  const rounds = state.rounds.map((round) => toRoundView(turn, round));
  const latest = getOpenCalls(state).map((call) => toCallView(turn, call));
  if (open) rounds.push(Object.freeze({ text: open.text, calls: Object.freeze(latest) }));
  return Object.freeze({
    rounds: Object.freeze(rounds),
    pendingCalls: Object.freeze(
      latest.filter(({ status, builtIn }) => status === 'pending' && !builtIn),
    ),
    results: Object.freeze(latest.filter(({ status }) => status !== 'pending')),
    decisions: Object.freeze(state.decisions.map(toDecisionView)),
    model: turn.models.current,
    window: turn.models.window,
    tools: Object.freeze([...turn.tools.current.tools]),
    fault:
      viewer.before === 'failed' && fault
        ? freeze({ kind: fault.kind, message: fault.message })
        : undefined,
    summary: summary?.text,
    get leftOut(): readonly LeftOutTurn[] {
      const { end = 0 } = rendered?.prompt.leftOut ?? {};
      const from = summary?.end ?? 0;
      return end > from ? cached(rendered!, () => turnsBetween(turn, from, end)) : [];
    },
    get data(): unknown {
      return (data ??= { value: readOwnData(turn, viewer) }).value;
    },
    dataOf: <Data>(other: CustomState) => readData(turn, other) as Data,
  });
}

/** What a state has kept, in this turn or in the one around it that has the state. */
export function readData(turn: Turn, state: CustomState): unknown {
  if (typeof state?.name !== 'string') throw new TypeError('"dataOf" takes a state.');
  const { parent } = turn.input;
  const isOuter = parent && !turn.options.states?.includes(state);
  return isOuter ? parent.dataOf(state) : readOwnData(turn, state);
}

/** Always a copy: one state serves many chats, and none may change what the next starts with. */
function readOwnData({ store, history }: Turn, state: CustomState): unknown {
  const json =
    findLatestData(store.state, state.name) ?? findEarlierData(history.entries, state.name);
  // As a field, so that data from a damaged record reads as none.
  const kept = parseObject(`{"data":${json}}`);
  return 'data' in kept ? kept.data : structuredClone(state.initialData);
}

function turnsBetween({ history }: Turn, from: number, end: number): LeftOutTurn[] {
  const turns: LeftOutTurn[] = [];
  while (end > from) {
    const { start, request, rounds } = readTurnBefore(history.entries, end);
    turns.push({
      question: request?.prompt ?? '',
      rounds: rounds.map(({ text, calls }) => ({
        text,
        calls: calls.map(({ name, input, result }) => ({
          name,
          input: parseObject(input),
          result,
        })),
      })),
    });
    end = start;
  }
  return turns.reverse();
}

/** A copy, since a resumed turn's decisions belong to the chat's history, which is not ours to freeze. */
const toDecisionView = (decision: RecordedDecision): RecordedDecision =>
  cached(decision, () => JSON.parse(JSON.stringify(decision)) as RecordedDecision);

const toRoundView = (turn: Turn, round: RecordedRound): RoundView =>
  cached(round, () => ({
    text: round.text,
    calls: round.calls.map((call) => describeCall(turn, call, call)),
  }));

export const toCallView = (turn: Turn, call: OpenCall): TurnCall =>
  cached(call, () => ({
    ...describeCall(turn, call, call.end),
    ...(!call.end &&
      omitUndefined({
        problem: call.refusal?.result,
        needsApproval: call.needsApproval,
        earlierRuns: call.earlierRuns && [...call.earlierRuns],
        allowed: isAllowed(call) ? (true as const) : undefined,
      })),
  }));

const describeCall = (
  { tools }: Turn,
  { id, name, input }: OpenCall | RecordedCall,
  end: OpenCall['end'],
): TurnCall => ({
  id,
  name,
  input: parseObject(input),
  status: end?.status ?? 'pending',
  result: end?.result ?? '',
  ...(tools.current.isBuiltIn(name) && { builtIn: true }),
});

function freeze<T>(value: T): T {
  if (typeof value !== 'object' || !value || Object.isFrozen(value)) return value;
  Object.values(value).forEach(freeze);
  return Object.freeze(value);
}
