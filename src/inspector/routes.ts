import type { Html } from './page/html';
import { listPart } from './page/list';
import { findInnerTurns, type PageTurn } from './page/PageTurn';
import { requestFor, requestView } from './page/request';
import { pageShell } from './page/shell';
import { stepPart } from './page/step';
import { turnPart } from './page/turn';
import { tracerPage, tracerTree } from './tracerView';
import type { TracedRequest } from './page/TracedRequest';
import type { TurnTrace } from './TurnTrace';

interface Found {
  type: string;
  body: string;
}

const page = (body: Html | string): Found => ({ type: 'text/html', body: String(body) });

/** A running turn's step is asked for again and again, and a request takes time to count. */
let lastView: WeakMap<TracedRequest, Html> | undefined;

/**
 * What the server has under its secret path. Pages refer to these by relative URLs, so that they
 * work behind the proxy of a remote window.
 *
 *     3                    the page, with turn 3 selected
 *     parts/turns          the list of turns
 *     parts/3, parts/3/7   turn 3, and its step 7
 *     parts/3.1-0          a turn inside turn 3
 *     tracer/3/7/          prompt-tsx's view of the request at step 7
 */
export async function route(
  path: string,
  query: URLSearchParams,
  traces: readonly TurnTrace[],
): Promise<Found | undefined> {
  if (/^\d*$/.test(path)) return page(pageShell(path));
  if (path === 'parts/turns') return page(listPart(traces.map((trace) => trace.page)));

  const [, kind, id = '', stepText, rest] =
    /^(parts|tracer)\/([\d.-]+)(?:\/(\d+)(\/|\/regen)?)?$/.exec(path) ?? [];
  const leadsThere = (one: { id: string }): boolean => `${id}.`.startsWith(`${one.id}.`);
  let turn = traces.find(leadsThere)?.page;
  while (turn && turn.id !== id) turn = findInnerTurns(turn).find(leadsThere);
  if (!turn) return undefined;
  if (kind === 'parts' && !stepText) return page(turnPart(turn));
  const step = Number(stepText);
  if (!turn.record.transitions[step]) return undefined;

  const request = requestFor(turn, step);
  if (kind === 'parts' && !rest) {
    return page(stepPart(turn, step, request && (await getRequestView(request, turn, traces))));
  }
  if (kind !== 'tracer' || !rest || !request?.tracer) return undefined;
  if (rest === '/') return page(await tracerPage(request.tracer));
  return { type: 'application/json', body: await tracerTree(request.tracer, query) };
}

async function getRequestView(
  request: TracedRequest,
  turn: PageTurn,
  traces: readonly TurnTrace[],
): Promise<Html> {
  const all = turn.outer ? turn.requests! : traces.flatMap(({ requests }) => requests);
  // A resumed turn has copies of the requests from before its pause, and the first is the real one.
  const first = all.findIndex(
    ({ sections, step }) => sections === request.sections && step === request.step,
  );
  const view = lastView?.get(request) ?? (await requestView(turn.id, request, all[first - 1]));
  lastView = new WeakMap([[request, view]]);
  return view;
}
