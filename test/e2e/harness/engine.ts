// The engine of the Copilot harness, from VS Code's own build, signed out.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { CODE_SERVERS } from '../vscode/codeServer';
import { assertOffline } from '../vscode/offline';

/** What the engine is given of an extension's agents and skills. */
export function readCustomizations(folder) {
  const { contributes } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return {
    customAgents: contributes.chatAgents.map(({ path }) => {
      const [, header, prompt] = readFileSync(join(folder, path), 'utf8').split(/^---$/m);
      return { ...parse(header), prompt };
    }),
    skillDirectories: contributes.chatSkills.map(({ path }) => dirname(join(folder, path))),
  };
}

export async function startEngine() {
  assertOffline();
  const packages = join(CODE_SERVERS['1.139']().copilot, '../../node_modules/@github');
  const { CopilotClient, RuntimeConnection } = require(join(packages, 'copilot-sdk/dist/cjs'));
  const platform = `${process.platform}-${process.arch}`;
  const path = join(packages, `copilot-sdk-${platform}/prebuilds/${platform}/copilot-runtime`);
  const home = mkdtempSync(join(tmpdir(), 'ctm-harness-'));
  const client = new CopilotClient({
    useLoggedInUser: false,
    connection: RuntimeConnection.forStdio({ path }),
    workingDirectory: home,
    env: { HOME: home, PATH: process.env.PATH },
  });
  await client.start();

  return {
    /**
     * A chat with `model`, an endpoint of the loopback provider. `invoke` runs a call of one of the
     * `tools`, and gives `{ text }` or `{ error }`. Returns a function that sends a message.
     */
    async startChat({ model, tools, invoke, ...settings }) {
      const session = await client.createSession({
        ...settings,
        model: model.id,
        provider: {
          type: 'openai',
          baseUrl: model.url.replace('/chat/completions', ''),
          apiKey: 'none',
        },
        streaming: true,
        enableSkills: true,
        // As VS Code sets it.
        largeOutput: { maxSizeBytes: 8192 },
        onPermissionRequest: ({ kind }) => ({
          kind: kind === 'custom-tool' ? 'approve-once' : 'reject',
        }),
        tools: tools.map(({ name, description, inputSchema }) => ({
          name,
          description,
          parameters: inputSchema,
          async handler(input) {
            const { text, error } = await invoke(name, input);
            return { textResultForLlm: error ?? text, resultType: error ? 'failure' : 'success' };
          },
        })),
      });
      return async (prompt) => (await session.sendAndWait({ prompt }, 200_000)).data.content;
    },
    async close() {
      await client.stop();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
