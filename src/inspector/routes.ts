import type { Html } from './page/html';
import { requestFor, requestView } from './page/request';
import { pageShell } from './page/shell';
import { stepPart } from './page/step';
import { turnPart, turnsPart } from './page/turn';
import { tracerPage, tracerTree } from './tracerView';
import type { TurnTrace } from './TurnTrace';

interface Found {
  type: string;
  body: string;
}

const page = (body: Html | string): Found => ({ type: 'text/html', body: String(body) });

/**
 * What the server has under its secret path. Pages refer to these by relative URLs, so that they
 * work behind the proxy of a remote window.
 *
 *     3                    the page, with turn 3 selected
 *     parts/turns          the list of turns
 *     parts/3, parts/3/7   turn 3, and its step 7
 *     tracer/3/7/          prompt-tsx's view of the request at step 7
 */
export async function route(
  path: string,
  query: URLSearchParams,
  traces: readonly TurnTrace[],
): Promise<Found | undefined> {
  if (/^\d*$/.test(path)) return page(pageShell(Number(path)));
  if (path === 'parts/turns') return page(turnsPart(traces.map((trace) => trace.page)));

  const [, kind, id, stepText, rest] =
    /^(parts|tracer)\/(\d+)(?:\/(\d+)(\/|\/regen)?)?$/.exec(path) ?? [];
  const turn = traces.find((trace) => trace.id === Number(id))?.page;
  if (!turn) return undefined;
  if (kind === 'parts' && !stepText) return page(turnPart(turn));
  const step = Number(stepText);
  if (!turn.record.transitions[step]) return undefined;

  const request = requestFor(turn, step);
  if (kind === 'parts' && !rest) {
    return page(stepPart(turn, step, request && (await requestView(turn, request))));
  }
  if (kind !== 'tracer' || !rest || !request?.tracer) return undefined;
  if (rest === '/') return page(await tracerPage(request.tracer));
  return { type: 'application/json', body: await tracerTree(request.tracer, query) };
}
