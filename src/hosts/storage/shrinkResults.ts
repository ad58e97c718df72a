import type { RecordedCall, TurnRecord } from '../../record/format';
import { getTurnRecord } from '../../record/read';
import { withoutImages } from '../../record/toolOutput';
import { cutMiddle } from '../../util/cut';
import { createResponseTurn, type Exchange } from '../exchange';

const KEPT_CHARS = 1000;

/** An old exchange with the results of its calls cut short. Each says what it has lost. */
export function shrinkResults(exchange: Exchange): Exchange {
  const { response, calls } = exchange;
  const { result } = response;
  const record = getTurnRecord(result);
  const metadata = record && { ...result.metadata, turnRecord: shrinkCalls(record) };
  return {
    ...exchange,
    response: metadata
      ? createResponseTurn(response.response, { ...result, metadata }, response)
      : response,
    calls: calls.map(({ result, ...card }) =>
      result === undefined ? card : shrinkResult({ ...card, result }),
    ),
  };
}

function shrinkCalls(record: TurnRecord): TurnRecord {
  const shrinkCall = (call: RecordedCall): RecordedCall =>
    shrinkResult(call.record ? { ...call, record: shrinkCalls(call.record) } : call);
  const rounds = record.rounds.map((round) => ({ ...round, calls: round.calls.map(shrinkCall) }));
  return { ...record, rounds };
}

const shrinkResult = <T extends Pick<RecordedCall, 'result' | 'images'>>(call: T): T =>
  withoutImages({ ...call, result: cutMiddle(call.result, KEPT_CHARS) });
