import { earlierData, latestData } from '../record/history';
import type { LiveCall, LiveRound } from '../record/TurnLog';
import type { TurnCall, TurnView } from '../states/defineState';
import { parseObject } from '../text/json';
import type { Turn } from './Turn';

type RoundView = TurnView['rounds'][number];

/** Only the latest round can still change, so the views of the others are made once. */
const settled = new WeakMap<LiveRound, RoundView>();

/** What the named custom state sees of the turn at this moment. */
export function viewOf(
  { log, model, toolset, history, rounds: { openCalls } }: Turn,
  state: string,
): TurnView {
  const rounds = log.rounds.map((round, index) => {
    const view =
      settled.get(round) ?? freeze({ text: round.text, calls: round.calls.map(viewCall) });
    if (index < log.rounds.length - 1) settled.set(round, view);
    return view;
  });
  const latest = openCalls.length ? rounds.at(-1)!.calls : [];
  return Object.freeze({
    rounds: Object.freeze(rounds),
    pendingCalls: Object.freeze(latest.filter(({ status }) => status === 'pending')),
    results: Object.freeze(latest.filter(({ status }) => status !== 'pending')),
    decisions: Object.freeze(log.decisions.map(freeze)),
    model,
    tools: Object.freeze(toolset.offered.map(({ tool }) => tool)),
    get data(): unknown {
      const json = latestData(log, state) ?? earlierData(history, state);
      // As a field, so that data from a damaged record reads as none.
      return json && parseObject(`{"data":${json}}`).data;
    },
  });
}

const viewCall = ({ id, name, input, end }: LiveCall): TurnCall => ({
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
