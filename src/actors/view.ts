import type { OpenCall } from '../journal/TurnState';
import type { RecordedCall, RecordedDecision, RecordedRound } from '../record/format';
import { earlierData, latestData } from '../record/history';
import type { TurnCall, TurnView } from '../states/defineState';
import { parseObject } from '../text/json';
import type { Turn } from './Turn';

type RoundView = TurnView['rounds'][number];

/** The journal replaces what changes, so a view holds for as long as its source is there. */
const views = new WeakMap<object, unknown>();

function viewed<T>(source: object, make: () => T): T {
  if (!views.has(source)) views.set(source, freeze(make()));
  return views.get(source) as T;
}

/** What the named custom state sees of the turn at this moment. */
export function viewOf({ state, model, toolset, history }: Turn, name: string): TurnView {
  const { open } = state;
  const rounds = state.rounds.map(closedRound);
  const latest = open?.calls.map(openCall) ?? [];
  if (open) rounds.push(Object.freeze({ text: open.text, calls: Object.freeze(latest) }));
  return Object.freeze({
    rounds: Object.freeze(rounds),
    pendingCalls: Object.freeze(latest.filter(({ status }) => status === 'pending')),
    results: Object.freeze(latest.filter(({ status }) => status !== 'pending')),
    decisions: Object.freeze(state.decisions.map(freeze<RecordedDecision>)),
    model,
    tools: Object.freeze(toolset.offered.map(({ tool }) => tool)),
    get data(): unknown {
      const json = latestData(state, name) ?? earlierData(history, name);
      // As a field, so that data from a damaged record reads as none.
      return json && parseObject(`{"data":${json}}`).data;
    },
  });
}

const closedRound = (round: RecordedRound): RoundView =>
  viewed(round, () => ({
    text: round.text,
    calls: round.calls.map((call) => callView(call, call)),
  }));

const openCall = (call: OpenCall): TurnCall => viewed(call, () => callView(call, call.end));

const callView = (
  { id, name, input }: OpenCall | RecordedCall,
  end: OpenCall['end'],
): TurnCall => ({
  id,
  name,
  input: parseObject(input),
  status: end?.status ?? 'pending',
  result: end?.result ?? '',
});

function freeze<T>(value: T): T {
  if (typeof value !== 'object' || !value || Object.isFrozen(value)) return value;
  Object.values(value).forEach(freeze);
  return Object.freeze(value);
}
