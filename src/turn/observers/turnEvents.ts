import type * as vscode from 'vscode';
import type { FaultKind } from '../../providers/faults';
import type { CallStatus, Usage } from '../../record/format';
import { getCall, type TurnState } from '../state/TurnState';
import type { Observer } from '../state/TurnStore';
import { parseObject } from '../../util/json';
import { watchResults } from './watchResults';

/**
 * Something that has happened in a turn. It holds only what redaction has let through. More types
 * may be added, so ignore those that you don't know.
 */
export type TurnEvent =
  /** The turn has entered a state of the chart, such as `request`, `done` or one of yours. */
  | {
      type: 'state';
      state: string;
    }
  /** A piece of the model's text, after `transformText`. */
  | {
      type: 'text';
      /** The new text alone. */
      text: string;
    }
  /** A call starts. One that is refused is announced too, just before its result. */
  | {
      type: 'call';
      /** Unique in the turn. */
      id: string;
      name: string;
      input: Record<string, unknown>;
    }
  /** A call has ended. `duration` is in milliseconds, and absent if the tool never ran. */
  | {
      type: 'result';
      /** That of its `call` event. */
      id: string;
      name: string;
      status: CallStatus;
      /** The text of the result, or the reason why there is none. */
      result: string;
      /** Milliseconds that the tool ran. */
      duration?: number;
    }
  /** A request or a state has failed. A retry, a repair or a fallback may still follow. */
  | {
      type: 'fault';
      kind: FaultKind;
      message: string;
    }
  /** The tokens of one request, or with no `model` those of a whole sub-agent or side question. */
  | {
      type: 'usage';
      usage: Usage;
      model?: string;
    };

/** Turns the store's events into the public ones. */
export function watchTurnEvents(start: TurnState, emit: (event: TurnEvent) => void): Observer {
  const announced = new Set<string>();
  const announce = ({ id, name, input }: Record<'id' | 'name' | 'input', string>): void => {
    if (!announced.has(id)) emit({ type: 'call', id, name, input: parseObject(input) });
    announced.add(id);
  };
  const emitUsage = (usage: Usage | undefined, model?: string): void =>
    usage && emit({ type: 'usage', usage: { ...usage }, model });
  const results = watchResults(start, (call) => {
    const { id, name, status, result, duration } = call;
    announce(call);
    emit({ type: 'result', id, name, status, result, duration });
  });

  return (event, state, before) => {
    results(event, state, before);
    switch (event.type) {
      case 'entered':
        return emit({ type: 'state', state: event.transition.to });
      case 'wrote':
        return emit({ type: 'text', text: event.text });
      case 'callStarted':
        return announce(getCall(state.open!, event.call));
      case 'responded':
        return emitUsage(event.usage, state.sent?.model);
      case 'faulted':
        emit({ type: 'fault', kind: event.fault.kind, message: event.fault.message });
        return emitUsage(event.fault.usage, event.model);
      case 'nested':
        return emitUsage(event.record.usage);
    }
  };
}

/**
 * Writes one line for an event, with no content.
 *
 * @param isTool A name that no tool has is the model's own text.
 */
export function logTurnEvent(
  log: vscode.LogOutputChannel,
  event: TurnEvent,
  isTool: (name: string) => boolean,
): void {
  const name = 'name' in event && isTool(event.name) ? event.name : '(unknown tool)';
  switch (event.type) {
    case 'state':
      return log.info(`state ${event.state}`);
    case 'text':
      return log.debug(`text: ${event.text.length} characters`);
    case 'call':
      return log.info(`call ${name}`);
    case 'result': {
      const time = event.duration === undefined ? '' : `, ${event.duration} ms`;
      return log.info(`result ${name}: ${event.status}, ${event.result.length} characters${time}`);
    }
    case 'fault':
      return log.info(`fault: ${event.kind}`);
    case 'usage': {
      const { input, output } = event.usage;
      return log.info(`usage ${event.model ?? '(inner turn)'}: ${input} tokens in, ${output} out`);
    }
  }
}
