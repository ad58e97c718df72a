import vscode = require('vscode');
import type * as Server from '../inspector/server';
import type { TurnTrace } from '../inspector/TurnTrace';
import { isRequestTurn, traceLink } from '../record/history';
import { toRecord } from '../state/toRecord';
import type { TurnStore } from '../state/TurnStore';
import type { Turn, TurnInput } from './Turn';

const addresses = new WeakMap<TurnTrace, Promise<{ origin: string; path: string }>>();

const warn = (error: unknown): undefined =>
  void console.warn('chat-turn-machine: the trace cannot be served; the turn goes on.', error);

/** In development, adds the turn to the trace page. */
export function startTrace(input: TurnInput, store: TurnStore): TurnTrace | undefined {
  const { request, history, options, resumed, parent } = input;
  if (options.extensionMode !== vscode.ExtensionMode.Development || parent?.ownsTrace) return;
  try {
    // Loaded only here, so that other modes pay nothing for it. `import()` would leave CommonJS.
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    const { serveTurn } = require('../inspector/server') as typeof Server;
    const { trace, address } = serveTurn({
      title: request.command ? `/${request.command} ${request.prompt}` : request.prompt,
      earlierTurns: history.filter(isRequestTurn).length,
      showsThinking: !options.transformText,
      resumed,
      states: options.states ?? [],
      record: () => toRecord(store.state, 'answered'),
    });
    addresses.set(trace, address);
    return trace;
  } catch (error) {
    return warn(error);
  }
}

/** Resolves when the link is written, or when that has failed: the turn goes on either way. */
export async function writeTraceLink({ trace, options, signal }: Turn): Promise<void> {
  const address = trace && addresses.get(trace);
  if (!address) return;
  try {
    const { origin, path } = await address;
    // `asExternalUri` maps the port in a remote window, but drops the path.
    const external = await vscode.env.asExternalUri(vscode.Uri.parse(origin));
    const url = new URL(external.toString(true));
    url.pathname = url.pathname.replace(/\/$/, '') + path;

    const stream = options.responseStreamOptions?.stream;
    if (!stream) console.log(`chat-turn-machine: the trace of this turn is at ${url.href}`);
    else if (!signal.aborted) stream.markdown(traceLink(url.href));
  } catch (error) {
    warn(error);
  }
}
