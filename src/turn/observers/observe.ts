import { isolateListener } from '../../util/warnings';
import type { Observer } from '../state/TurnStore';
import type { Turn } from '../Turn';
import { ChatOutput } from './ChatOutput';
import { UNREAD_NOTE, type ReturnedStream } from './ReturnedStream';
import { logTurnEvent, watchTurnEvents } from './turnEvents';
import { watchResults } from './watchResults';

export interface Observing {
  returned?: ReturnedStream;
  observer?: Observer;
}

/** Connects all that watches a turn to its store. */
export function observe(turn: Turn, { returned, observer }: Observing): void {
  const { store, options, spans, cards } = turn;
  const { onEvent, log } = options;
  store.subscribe((event) => {
    const usage =
      event.type === 'responded' ? event.usage : event.type === 'faulted' && event.fault.usage;
    if (usage) turn.meter.charge('tokens', usage.input + usage.output);
  });
  if (spans) store.subscribe(isolateListener('the tracer', spans.observe));
  if (log) {
    const write = isolateListener('"log"', logTurnEvent);
    const isTool = (name: string): boolean => !!turn.tools.current.get(name);
    store.subscribe(watchTurnEvents(store.state, (event) => write(log, event, isTool)));
  }
  if (onEvent) store.subscribe(watchTurnEvents(store.state, isolateListener('"onEvent"', onEvent)));
  if (observer) store.subscribe(observer);
  if (returned) store.subscribe(passResultsOn(turn, returned));
  if (cards) store.subscribe(cards.watch(store.state));
  // The chat comes last, as its stream can throw.
  store.subscribe(new ChatOutput(turn, (text) => returned?.pushText(text)).observe);
}

const passResultsOn = ({ store, live }: Turn, returned: ReturnedStream): Observer =>
  watchResults(store.state, (call, unfinished) => {
    if (unfinished || returned.pushResult(live.getResult(call.id, call), call.result.length)) {
      return;
    }
    store.dispatchEvenIfStopped({ type: 'noted', note: UNREAD_NOTE });
  });
