import { expect } from 'chai';
import { join } from 'node:path';
import { picture } from './picture';
import { addModel, chatWith, code, inHost, PROTOCOLS, writeFiles } from './wire';

const statuses = ({ rounds }) => rounds.flatMap(({ calls }) => calls.map(({ status }) => status));
const results = ({ items }) => items.flatMap(({ result }) => result ?? []);

describe("a tool's input, through Copilot", () => {
  it('is taken out of "arguments", and held to its pattern', async () => {
    const chat = await chatWith({
      replies: [
        { call: 'weather', input: { arguments: { city: 'oslo' } } },
        { call: 'weather', input: { arguments: { city: 'Oslo' } } },
        'Rain.',
      ],
      options: ({ tool }) => {
        const properties = { city: { type: 'string', pattern: '^\\p{Lu}' } };
        const inputSchema = { type: 'object', properties, required: ['city'] };
        return { tools: [tool('weather', undefined, { inputSchema })] };
      },
    });
    const { runs, arrived } = await chat.ask('Weather?');
    expect(results(arrived[1])[0]).to.include('city: String does not match pattern');
    expect(runs).to.deep.equal([['weather', { city: 'Oslo' }]]);
  });

  it('as typed output is sent back for its last row, and gets its defaults', async () => {
    const rows = Array.from({ length: 5000 }, (_, i) => i % 10);
    const model = await addModel({
      window: 128_000,
      replies: [rows.with(-1, 'last'), rows].map((rows) => ({
        call: 'final_answer',
        input: { rows },
      })),
    });
    const output = await inHost(async ({ lib, modelOf, given }) => {
      const properties = {
        unit: { type: 'string', default: 'kg' },
        rows: { type: 'array', items: { type: 'integer' } },
      };
      const output = { type: 'object', properties, required: ['unit', 'rows'] };
      return (await lib.runTurn({ model: modelOf(given), question: 'Weigh', output })).output;
    }, model.id);
    expect(results(model.requests[1])[0]).to.include(
      'rows.4999: Instance type "string" is invalid',
    );
    expect(output).to.deep.equal({ unit: 'kg', rows });
  });
});

for (const protocol of PROTOCOLS) {
  describe(`an MCP client's result, on ${protocol}`, () => {
    it('arrives as text and an image, and is an error if it says so', async () => {
      const data = (await picture(40, 30, 'png')).toString('base64');
      const chat = await chatWith({
        protocol,
        given: {
          content: [
            { type: 'text', text: 'Half drawn.' },
            { type: 'image', data, mimeType: 'image/png' },
          ],
          isError: true,
        },
        replies: [[{ call: 'plain' }, { call: 'defined' }], 'Ok.'],
        options: ({ lib, given }) => ({
          tools: [
            { name: 'plain', description: 'Draws.', invoke: async () => given },
            lib.defineTool({ name: 'defined', description: 'Draws.', invoke: () => given }),
          ],
        }),
      });
      const { record, arrived } = await chat.ask('Draw');
      expect(statuses(record)).to.deep.equal(['error', 'error']);
      for (const text of results(arrived[1])) {
        expect(text).to.include('The tool failed: Half drawn.');
      }
      expect(arrived[1].items.filter(({ is }) => is === 'image/png')).to.have.length(2);
      expect(arrived[1].lines.join()).not.to.include(data.slice(0, 20));
    });
  });
}

describe('the reports of four sub-agents that read a lot', () => {
  it('reach the next turn whole', async () => {
    const report = Array.from({ length: 280 }, (_, n) => `Finding ${n} has some weight.\n`).join(
      '',
    );
    const reads = Array.from({ length: 50 }, (_, n) => ({ call: 'read', input: { n } }));
    const inner = await addModel({
      window: 128_000,
      replies: (request) => (results(request).length ? report : reads),
    });
    const chat = await chatWith({
      window: 128_000,
      given: inner.id,
      replies: [
        [1, 2, 3, 4].map((n) => ({ call: 'research', input: { task: `Part ${n}` } })),
        'Done.',
        'Ok.',
      ],
      options: ({ lib, tool, modelOf, given }) => {
        const tools = [tool('read', ({ n }) => `A line of page ${n}.\n`.repeat(270))];
        return {
          // Requests that were sent are paired with those that arrived by their order.
          toolConcurrency: 1,
          tools: [
            lib.defineAgentTool({
              name: 'research',
              description: 'Reads.',
              tools,
              model: modelOf(given),
            }),
          ],
        };
      },
    });
    const { record } = await chat.ask('Research');
    expect(record.rounds[0].calls[0].record.rounds[0].calls[0].result).to.include('omitted');
    const { arrived } = await chat.ask('And?');
    expect(results(arrived[0]).map((text) => text.trim())).to.deep.equal(
      Array(4).fill(report.trim()),
    );
  });
});

describe('a registered tool', () => {
  it('whose result has hasError has the status error', async () => {
    await inHost(async ({ vscode }) => {
      const result = new vscode.LanguageModelToolResult([
        new vscode.LanguageModelTextPart('No such row.'),
      ]);
      // The fixture's manifest has no tools, and this way of registering needs no entry there.
      vscode.lm.registerToolDefinition(
        { name: 'find_row', displayName: 'Find row', description: 'Finds a row.' },
        { invoke: () => Object.assign(result, { hasError: true }) },
      );
      for (
        let tries = 0;
        tries < 300 && !vscode.lm.tools.some(({ name }) => name === 'find_row');
        tries++
      ) {
        await new Promise((resolve) => setTimeout(resolve, 200));
      }
    });
    const chat = await chatWith({
      replies: [{ call: 'find_row' }, 'Ok.'],
      options: ({ vscode }) => ({
        tools: vscode.lm.tools.filter(({ name }) => name === 'find_row'),
      }),
    });
    const { record, arrived } = await chat.ask('Find');
    expect(statuses(record)).to.deep.equal(['error']);
    expect(results(arrived[1])).to.deep.equal(['The tool failed: No such row.']);
  });
});

describe('an MCP server that VS Code runs', () => {
  it('has its resource link read, and the text of its failure passed on', async () => {
    const reports = {
      type: 'stdio',
      command: process.execPath,
      args: [join(__dirname, 'mcpServer.mjs')],
    };
    writeFiles({ '.vscode/mcp.json': JSON.stringify({ servers: { reports } }) });
    const trust = code.page.getByRole('button', { name: 'Trust', exact: true });
    trust.click({ timeout: 120_000 }).catch(() => {});
    const names = await inHost(async ({ vscode }) => {
      const find = () =>
        ['link_report', 'break_down'].map(
          (end) => vscode.lm.tools.find(({ name }) => name.endsWith(end))?.name,
        );
      for (let tries = 0; tries < 60 && !find().every(Boolean); tries++) {
        void vscode.commands.executeCommand('workbench.mcp.startServer', '*');
        await new Promise((resolve) => setTimeout(resolve, 2000));
      }
      return find().filter(Boolean);
    });
    expect(names).to.have.length(2);

    const chat = await chatWith({
      given: names,
      replies: [names.map((call) => ({ call })), 'Ok.'],
      options: ({ vscode, given }) => ({
        tools: vscode.lm.tools.filter(({ name }) => given.includes(name)),
      }),
    });
    const { record, arrived } = await chat.type('Report');
    const [link, failure] = results(arrived[1]);
    expect(link).to.include('Sales rose by a tenth.');
    expect(failure).to.include('The database is locked.');
    // VS Code keeps a server's `isError` for its own display, and gives extensions no sign of it.
    expect(statuses(record)).to.deep.equal(['ok', 'ok']);
  });
});
