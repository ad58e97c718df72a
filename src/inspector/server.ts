import type * as Http from 'http';
import type { AddressInfo } from 'net';
import { getErrorMessage } from '../util/errors';
import { describeRequest } from './describeRequest';
import { describeTurn, listTurn } from './describeTurn';
import { toPage } from './page';
import { findInnerTurns } from './TracedTurn';
import { tracerPage, tracerTree } from './tracerView';
import { TurnTrace, type TraceSource } from './TurnTrace';

const MAX_TURNS = 20;

let running: ReturnType<typeof start> | undefined;

/** Adds a turn to the process's one trace server, and starts that if need be. */
export function serveTurn(source: TraceSource) {
  const { secret, origin, traces } = (running ??= start());
  const trace = new TurnTrace(`${Number(traces.at(-1)?.id ?? 0) + 1}`, source, traces);
  traces.push(trace);
  if (traces.length > MAX_TURNS) traces.shift();
  return { trace, address: origin.then((origin) => ({ origin, path: `/${secret}/${trace.id}` })) };
}

/**
 * Stops the server behind the trace links, and forgets its turns. The next traced turn starts a new
 * one. The server never keeps the process alive, so calling this is optional.
 *
 * @example
 * context.subscriptions.push({ dispose: disposeTraceServer });
 */
export function disposeTraceServer(): void {
  running?.http.close();
  running?.http.closeAllConnections();
  running = undefined;
}

function start() {
  // Required only now, so that a web extension can load this module to render stored records.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { createServer } = require('http') as typeof Http;
  // Any process on this machine can reach the port, so the path is the secret.
  const secret = crypto.randomUUID();
  const traces: TurnTrace[] = [];

  const http = createServer((request, response) => {
    const [path = '', query] = (request.url ?? '').split('?');
    const [, first, ...rest] = path.split('/');
    const allowed = request.method === 'GET' && first === secret;
    const send = (status: number, type: string, body: string): void => {
      response.writeHead(status, {
        'Content-Type': `${type}; charset=utf-8`,
        'Cache-Control': 'no-store',
        'Referrer-Policy': 'no-referrer',
        'X-Content-Type-Options': 'nosniff',
        // Lets the page tell our answers from those of a proxy, or of a later server on this port.
        ...(allowed && { 'X-Turn-Trace': '1' }),
      });
      response.end(body);
    };
    if (!allowed) return send(404, 'text/plain', 'Not found');
    route(rest.join('/'), new URLSearchParams(query), traces).then(
      (found) => {
        if (typeof found === 'string') send(200, 'text/html', found);
        else if (found) send(200, 'application/json', JSON.stringify(found));
        else send(404, 'text/plain', 'Not found');
      },
      (error: unknown) => send(500, 'text/plain', getErrorMessage(error)),
    );
  });
  http.unref().on('connection', (socket) => socket.unref());

  const origin = new Promise<string>((resolve, reject) => {
    http.on('error', (error) => {
      if (running?.http === http) disposeTraceServer();
      reject(error);
    });
    http.on('close', () => reject(new Error('The trace server was disposed.')));
    http.listen(0, '127.0.0.1', () =>
      resolve(`http://127.0.0.1:${(http.address() as AddressInfo).port}`),
    );
  });
  return { http, secret, origin, traces };
}

/**
 * A page or JSON from under the secret path. The page refers to these by relative URLs, so that they
 * work behind the proxy of a remote window.
 *
 *     3                 the page, with turn 3 selected
 *     turns             the list of turns
 *     turns/3.1-0       a turn, here one inside turn 3
 *     turns/3/7         the request that turn 3 sent at step 7
 *     turns/3/7/        prompt-tsx's view of that request
 */
async function route(
  path: string,
  query: URLSearchParams,
  traces: readonly TurnTrace[],
): Promise<string | object | undefined> {
  if (/^\d*$/.test(path)) return toPage(path);
  if (path === 'turns') return traces.map(({ turn }) => listTurn(turn));

  const [, id, step, rest] = /^turns\/([\d.-]+)(?:\/(\d+)(\/|\/regen)?)?$/.exec(path) ?? [];
  const leadsThere = (one: { id: string }): boolean => `${id}.`.startsWith(`${one.id}.`);
  let turn = traces.find(leadsThere)?.turn;
  while (turn && turn.id !== id) turn = findInnerTurns(turn).find(leadsThere);
  if (!turn || !step) return turn && describeTurn(turn);

  const request = turn.requests?.find((one) => one.step === Number(step));
  if (request && !rest) {
    const all = turn.outer ? turn.requests! : [...new Set(traces.flatMap((one) => one.requests))];
    return describeRequest(request, all[all.indexOf(request) - 1]);
  }
  if (!request?.tracer) return undefined;
  return rest === '/' ? tracerPage(request.tracer) : tracerTree(request.tracer, query);
}
