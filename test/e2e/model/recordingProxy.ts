import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * Stands before a server, and keeps each exchange as `{ body, status, response, abandoned }`.
 * `abandoned` says that the client hung up before the response was complete.
 */
export async function startRecordingProxy(target) {
  const exchanges = [];
  const proxy = createServer(async (request, response) => {
    const body = await text(request);
    const exchange = { body: JSON.parse(body), response: '' };
    exchanges.push(exchange);
    const headers = { 'content-type': 'application/json' };
    const options = { method: 'POST', headers, agent: false };
    const upstream = forward(target + request.url, options, (answer) => {
      exchange.status = answer.statusCode;
      response.writeHead(answer.statusCode, { 'content-type': answer.headers['content-type'] });
      answer.on('data', (data) => (exchange.response += data)).pipe(response);
    });
    upstream.on('error', () => response.destroy()).end(body);
    response.on('close', () => {
      exchange.abandoned = !response.writableFinished;
      upstream.destroy();
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${proxy.address().port}`,
    exchanges,
    close: () => proxy.close().closeAllConnections(),
  };
}
