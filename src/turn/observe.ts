import { DEFAULT_LIMITS } from '../../machines/context';
import type { Turn } from './Turn';
import type { Observer } from '../state/Journal';
import { ChatOutput, type Part } from '../observers/ChatOutput';
import { Spans } from '../observers/Spans';
import type { TurnRecord } from '../record/format';
import type { PartQueue } from '../text/PartQueue';
import type { ChatHandlerOptions } from './options';

export interface Observing {
  /** The stream that the call returns. */
  parts?: PartQueue<Part>;
  observer?: Observer;
}

/** Connects all that watches a turn to its journal. The chat comes last, as its stream can throw. */
export function observe(turn: Turn, { parts, observer }: Observing): void {
  const { journal, options, model } = turn;
  const { outer, agent } = turn.input;
  journal.observe((event) => {
    const usage =
      event.type === 'responded' ? event.usage : event.type === 'faulted' && event.fault.usage;
    if (usage) turn.meter.charge('tokens', usage.input + usage.output);
  });
  if (options.tracer) {
    const about = { name: agent, model: String(model.id), vendor: String(model.vendor) };
    turn.spans = new Spans(options.tracer, about, outer?.turn.spans?.spanOf(outer.callId));
    journal.observe(turn.spans.observe);
  }
  if (observer) journal.observe(observer);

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
  journal.observe(new ChatOutput(outlets, turn.state).observe);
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
