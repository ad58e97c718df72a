// A small MCP server on standard input and output, for VS Code to start.
import { createInterface } from 'node:readline';

const REPORT = { uri: 'reports://sales/q3.txt', name: 'q3.txt', mimeType: 'text/plain' };
const RESULTS = {
  link_report: { content: [{ type: 'resource_link', ...REPORT }] },
  break_down: { content: [{ type: 'text', text: 'The database is locked.' }], isError: true },
};

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: 'reports', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: Object.keys(RESULTS).map((name) => ({
      name,
      description: `The ${name} tool.`,
      inputSchema: { type: 'object', properties: {} },
      annotations: { readOnlyHint: true },
    })),
  }),
  'tools/call': ({ name }) => RESULTS[name],
  'resources/list': () => ({ resources: [REPORT] }),
  'resources/read': () => ({ contents: [{ ...REPORT, text: 'Sales rose by a tenth.' }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result: METHODS[method]?.(params) ?? {} }));
}
