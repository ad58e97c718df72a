import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import * as vscode from 'vscode';

/** In a fixture extension: lets the tests run `own` and `reload`, by the `call` of `launchVSCode`. */
export function serveCommands(own) {
  const file = process.env.FIXTURE_PORT_FILE;
  const commands = {
    ...own,
    reload() {
      rmSync(file);
      setTimeout(() => vscode.commands.executeCommand('workbench.action.reloadWindow'), 100);
    },
  };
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
  server.listen(0, '127.0.0.1', () => {
    writeFileSync(`${file}.new`, String(server.address().port));
    renameSync(`${file}.new`, file);
  });
}
