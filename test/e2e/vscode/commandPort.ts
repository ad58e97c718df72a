import { renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** In a fixture extension: lets the tests run `commands`, by the `call` of `launchVSCode`. */
export function serveCommands(commands) {
  const server = createServer(async (request, response) => {
    try {
      const result = await commands[request.url.slice(1)](...(await json(request)));
      response.end(JSON.stringify(result ?? null));
    } catch (error) {
      response.writeHead(500).end(error?.stack ?? JSON.stringify(error));
    }
  });
  // A busy test could otherwise reuse a connection just as the server closes it.
  server.keepAliveTimeout = 0;
  const file = process.env.FIXTURE_PORT_FILE;
  server.listen(0, '127.0.0.1', () => {
    writeFileSync(`${file}.new`, String(server.address().port));
    renameSync(`${file}.new`, file);
  });
}
