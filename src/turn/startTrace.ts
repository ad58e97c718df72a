import vscode = require('vscode');
import type * as Server from '../inspector/server';
import type { TraceSource, TurnTrace } from '../inspector/TurnTrace';
import { ASKS_IN_DIALOG } from './pause/dialog';
import { isRequestTurn, isResponseTurn, traceLink } from '../record/history';
import { getTurnRecord } from '../record/read';
import { toRecord } from './state/toRecord';
import type { TurnStore } from './state/TurnStore';
import type { Turn, TurnInput } from './Turn';

const addresses = new WeakMap<TurnTrace, Promise<{ origin: string; path: string }>>();

const warn = (error: unknown): undefined =>
  void console.warn('chat-turn-machine: the trace cannot be served; the turn goes on.', error);

/** In development, adds the turn to the trace page. */
export function startTrace(input: TurnInput, store: TurnStore): TurnTrace | undefined {
  const { options, parent } = input;
  if (parent?.addToTrace) return parent.addToTrace(toSource(input, store));
  if (options.extensionMode !== vscode.ExtensionMode.Development) return undefined;
  try {
    // Loaded only here, so that other modes pay nothing for it. `import()` would leave CommonJS.
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    const { serveTurn } = require('../inspector/server') as typeof Server;
    const { trace, address } = serveTurn(toSource(input, store));
    addresses.set(trace, address);
    return trace;
  } catch (error) {
    return warn(error);
  }
}

function toSource(
  { request, history, options, resumed }: TurnInput,
  store: TurnStore,
): TraceSource {
  const last = history.at(-1);
  const before = last && isResponseTurn(last) ? getTurnRecord(last.result) : undefined;
  return {
    title: request.command ? `/${request.command} ${request.prompt}` : request.prompt,
    earlierTurns: history.filter(isRequestTurn).length,
    showsThinking: !options.transformText,
    resumed,
    afterPause: before?.paused && before,
    states: options.states ?? [],
    record: () => toRecord(store.state, 'answered'),
  };
}

/** Resolves when the link is written, or when that has failed: the turn goes on either way. */
export async function writeTraceLink({ trace, request, options, signal }: Turn): Promise<void> {
  const address = trace && addresses.get(trace);
  if (!address) return;
  try {
    const { origin, path } = await address;
    // `asExternalUri` maps the port in a remote window, but drops the path.
    const external = await vscode.env.asExternalUri(vscode.Uri.parse(origin));
    const url = new URL(external.toString(true));
    url.pathname = url.pathname.replace(/\/$/, '') + path;

    // Behind a tool, the stream's reader is a model.
    const stream = ASKS_IN_DIALOG in request ? undefined : options.responseStreamOptions?.stream;
    if (!stream) console.log(`chat-turn-machine: the trace of this turn is at ${url.href}`);
    else if (!signal.aborted) stream.markdown(traceLink(url.href));
  } catch (error) {
    warn(error);
  }
}
