import type * as Http from 'http';
import type { AddressInfo } from 'net';
import { getErrorMessage } from '../util/errors';
import { route } from './routes';
import { TurnTrace, type TraceSource } from './TurnTrace';

const MAX_TURNS = 20;

interface TraceServer {
  http: Http.Server;
  /** Any process on this machine can reach the port, so the path is the secret. */
  secret: string;
  origin: Promise<string>;
  /** Oldest first. */
  traces: TurnTrace[];
}

let running: TraceServer | undefined;

/** Adds a turn to the process's one trace server, and starts that if need be. */
export function serveTurn(source: TraceSource): {
  trace: TurnTrace;
  address: Promise<{ origin: string; path: string }>;
} {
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

function start(): TraceServer {
  // Required only now, so that a web extension can load this module to render stored records.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { createServer } = require('http') as typeof Http;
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
        // By this the page tells our answers from a proxy's, or a later server's on the same port.
        ...(allowed && { 'X-Turn-Trace': '1' }),
      });
      response.end(body);
    };
    Promise.resolve(
      allowed ? route(rest.join('/'), new URLSearchParams(query), traces) : undefined,
    ).then(
      (found) => (found ? send(200, found.type, found.body) : send(404, 'text/plain', 'Not found')),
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
