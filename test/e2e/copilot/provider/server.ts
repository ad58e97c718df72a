import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Endpoint } from './Endpoint';

/** A provider of models on loopback. `add` makes a model, with an id and a URL of its own. */
export async function startProvider() {
  const byPath = new Map();
  const server = createServer(async (request, response) => {
    const endpoint = request.method === 'POST' && byPath.get(request.url);
    const body = endpoint && (await json(request).catch(() => {}));
    if (body) await endpoint.answer(body, response);
    else response.writeHead(endpoint ? 400 : 404).end();
  });
  // Closing an idle connection just as Copilot reuses it would be a fault that no test asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    add(settings) {
      const endpoint = new Endpoint(`wire-${byPath.size + 1}`, settings);
      const path = `/${endpoint.id}${endpoint.speaks.path}`;
      byPath.set(path, endpoint);
      return Object.assign(endpoint, { url: `http://127.0.0.1:${server.address().port}${path}` });
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
