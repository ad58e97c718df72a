import { DEFAULT_LIMITS } from '../../machines/context';
import type { Turn } from './Turn';
import type { Observer } from '../state/TurnStore';
import { ChatOutput, type Part } from '../observers/ChatOutput';
import type { TurnRecord } from '../record/format';
import type { PartQueue } from '../text/PartQueue';
import type { ChatHandlerOptions } from './options';

export interface Observing {
  /** The stream that the call returns. */
  parts?: PartQueue<Part>;
  observer?: Observer;
}

/** Connects all that watches a turn to its store. The chat comes last, as its stream can throw. */
export function observe(turn: Turn, { parts, observer }: Observing): void {
  const { store, options } = turn;
  store.subscribe((event) => {
    const usage =
      event.type === 'responded' ? event.usage : event.type === 'faulted' && event.fault.usage;
    if (usage) turn.meter.charge('tokens', usage.input + usage.output);
  });
  if (turn.spans) store.subscribe(turn.spans.observe);
  if (observer) store.subscribe(observer);

  const { participant } = options;
  const { command } = turn.request;
  const outlets = {
    parts,
    target: options.responseStreamOptions,
    hostShowsCalls: !!turn.request.toolInvocationToken,
    address: participant && [`@${participant}`, command && `/${command}`].filter(Boolean).join(' '),
    resultOf: turn.live.resultOf,
    nameOf: (limit: Limit) => nameOf(limit, options),
  };
  store.subscribe(new ChatOutput(outlets, turn.store.state).observe);
}

type Limit = NonNullable<TurnRecord['limit']>;

function nameOf(limit: Limit, options: ChatHandlerOptions): string {
  const { maxRounds = DEFAULT_LIMITS.maxRounds } = options;
  return {
    rounds: `limit of ${maxRounds} ${maxRounds === 1 ? 'round' : 'rounds'}`,
    calls: 'limit of tool calls',
    tokens: 'limit of tokens',
    ms: 'time limit',
  }[limit];
}
