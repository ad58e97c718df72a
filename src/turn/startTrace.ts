import vscode = require('vscode');
import type * as Server from '../inspector/server';
import { isRequestTurn, traceLink } from '../record/history';
import type { Turn } from './Turn';
import { toRecord } from '../state/toRecord';

/**
 * Serves the turn's trace, and writes the link to it. It resolves when the link is written, or when
 * that has failed: the turn goes on either way.
 */
export async function startTrace(turn: Turn): Promise<void> {
  if (isShownByOuter(turn)) return;
  try {
    // Loaded only here, so that other modes pay nothing for it. `import()` would leave CommonJS.
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    const { serveTurn } = require('../inspector/server') as typeof Server;
    const { prompt, command } = turn.request;
    const { trace, address } = serveTurn({
      title: command ? `/${command} ${prompt}` : prompt,
      earlierTurns: turn.input.history.filter(isRequestTurn).length,
      showsThinking: !turn.options.transformText,
      resumed: turn.input.resumed,
      states: turn.options.states ?? [],
      record: () => toRecord(turn.state, 'answered'),
    });
    turn.trace = trace;
    const { origin, path } = await address;
    // `asExternalUri` maps the port in a remote window, but drops the path.
    const external = await vscode.env.asExternalUri(vscode.Uri.parse(origin));
    const url = new URL(external.toString(true));
    url.pathname = url.pathname.replace(/\/$/, '') + path;

    const stream = turn.options.responseStreamOptions?.stream;
    if (!stream) console.log(`chat-turn-machine: the trace of this turn is at ${url.href}`);
    else if (!turn.signal.aborted) stream.markdown(traceLink(url.href));
  } catch (error) {
    console.warn('chat-turn-machine: the trace cannot be served; the turn goes on.', error);
  }
}

/**
 * An inner turn opens from its call, in the outer turn's record. A trace of its own would show its
 * answer before a state of the outer turn could redact it.
 */
function isShownByOuter({ input }: Turn): boolean {
  const outer = input.outer?.turn;
  if (!outer) return false;
  const redacts = outer.options.states?.some((state) => state.rewritesResults);
  return !!outer.trace || redacts || isShownByOuter(outer);
}
