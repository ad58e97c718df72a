import { openCalls, type OpenCall } from '../../state/TurnState';
import { earlierTurnBefore } from '../../record/earlierTurns';
import type { RecordedCall, RecordedDecision, RecordedRound } from '../../record/format';
import { earlierData, latestData } from '../../record/history';
import type {
  CustomState,
  LeftOutTurn,
  TurnCall,
  TurnView,
  WholeView,
} from '../../customStates/defineState';
import { parseObject } from '../../text/json';
import type { TurnStore } from '../../state/TurnStore';
import type { TurnModels } from '../services/TurnModels';
import type { TurnTools } from '../services/TurnTools';
import type { TurnHistory } from '../services/TurnHistory';
import type { Exchange } from '../services/Exchange';

export interface ViewDeps {
  store: TurnStore;
  models: TurnModels;
  tools: TurnTools;
  history: TurnHistory;
  exchange: Exchange;
}

type RoundView = TurnView['rounds'][number];

/** The store replaces what changes, so a view holds for as long as its source is there. */
const views = new WeakMap<object, unknown>();

function viewed<T>(source: object, make: () => T): T {
  if (!views.has(source)) views.set(source, freeze(make()));
  return views.get(source) as T;
}

/** What a custom state sees of the turn at this moment. */
export function viewOf(turn: ViewDeps, { name, before, initialData }: CustomState): WholeView {
  const { state } = turn.store;
  const { rendered } = turn.exchange;
  const { summary } = turn.history;
  const { open, fault } = state;
  const rounds = state.rounds.map((round) => viewOfRound(turn, round));
  const latest = openCalls(state).map((call) => viewOfCall(turn, call));
  if (open) rounds.push(Object.freeze({ text: open.text, calls: Object.freeze(latest) }));
  return Object.freeze({
    rounds: Object.freeze(rounds),
    pendingCalls: Object.freeze(
      latest.filter(({ status, builtIn }) => status === 'pending' && !builtIn),
    ),
    results: Object.freeze(latest.filter(({ status }) => status !== 'pending')),
    decisions: Object.freeze(state.decisions.map(viewOfDecision)),
    model: turn.models.current,
    window: turn.models.window,
    tools: Object.freeze([...turn.tools.current.tools]),
    fault:
      before === 'failed' && fault
        ? freeze({ kind: fault.kind, message: fault.message })
        : undefined,
    summary: summary?.text,
    get leftOut(): readonly LeftOutTurn[] {
      const { end = 0 } = rendered?.prompt.leftOut ?? {};
      const from = summary?.end ?? 0;
      return end > from ? viewed(rendered!, () => turnsBetween(turn, from, end)) : [];
    },
    get data(): unknown {
      const json = latestData(turn.store.state, name) ?? earlierData(turn.history.entries, name);
      // As a field, so that data from a damaged record reads as none.
      const kept = parseObject(`{"data":${json}}`);
      return 'data' in kept ? kept.data : initialData;
    },
  });
}

function turnsBetween({ history }: ViewDeps, from: number, end: number): LeftOutTurn[] {
  const turns: LeftOutTurn[] = [];
  while (end > from) {
    const { start, request, rounds } = earlierTurnBefore(history.entries, end);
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
const viewOfDecision = (decision: RecordedDecision): RecordedDecision =>
  viewed(decision, () => JSON.parse(JSON.stringify(decision)) as RecordedDecision);

const viewOfRound = (turn: ViewDeps, round: RecordedRound): RoundView =>
  viewed(round, () => ({
    text: round.text,
    calls: round.calls.map((call) => callView(turn, call, call)),
  }));

export const viewOfCall = (turn: ViewDeps, call: OpenCall): TurnCall =>
  viewed(call, () => ({
    ...callView(turn, call, call.end),
    ...(call.refusal && !call.end && { problem: call.refusal.result }),
  }));

const callView = (
  { tools }: ViewDeps,
  { id, name, input }: OpenCall | RecordedCall,
  end: OpenCall['end'],
): TurnCall => ({
  id,
  name,
  input: parseObject(input),
  status: end?.status ?? 'pending',
  result: end?.result ?? '',
  ...(tools.current.has(name) && { builtIn: true }),
});

function freeze<T>(value: T): T {
  if (typeof value !== 'object' || !value || Object.isFrozen(value)) return value;
  Object.values(value).forEach(freeze);
  return Object.freeze(value);
}
