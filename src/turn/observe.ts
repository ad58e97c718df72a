import { DEFAULT_LIMITS } from '../../machines/context';
import { ChatOutput } from './observers/ChatOutput';
import { isolateListener } from '../util/warnings';
import { UNREAD_NOTE, type ReturnedStream } from './observers/ReturnedStream';
import { logTurnEvent, watchTurnEvents } from './observers/turnEvents';
import { watchResults } from './observers/watchResults';
import type { Observer } from './state/TurnStore';
import type { Turn } from './Turn';

export interface Observing {
  returned?: ReturnedStream;
  observer?: Observer;
}

/** Connects all that watches a turn to its store. The chat comes last, as its stream can throw. */
export function observe(turn: Turn, { returned, observer }: Observing): void {
  const { store, request, options, spans } = turn;
  const { onEvent, log, participant } = options;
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

  const chat = new ChatOutput({
    onText: (text) => returned?.pushText(text),
    target: options.responseStreamOptions,
    hostShowsCalls: !!request.toolInvocationToken,
    address: participant && `@${participant}${request.command ? ` /${request.command}` : ''}`,
    maxRounds: options.maxRounds ?? DEFAULT_LIMITS.maxRounds,
  });
  store.subscribe(chat.observe);
}

const passResultsOn = ({ store, live }: Turn, returned: ReturnedStream): Observer =>
  watchResults(store.state, (call, unfinished) => {
    if (unfinished || returned.pushResult(live.getResult(call.id, call), call.result.length)) {
      return;
    }
    store.dispatchEvenIfStopped({ type: 'noted', note: UNREAD_NOTE });
  });
