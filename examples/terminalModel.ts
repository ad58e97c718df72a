// A real model for the terminal, on Ollama, llama.cpp or any other OpenAI-compatible server.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { fromAiSdk } from 'chat-turn-machine/models';
import type * as vscode from 'vscode';

export interface Server {
  url: string;
  model: string;
  window: number;
  apiKey?: string;
}

type SdkModel = ReturnType<ReturnType<typeof createOpenAICompatible>>;

const NO_TOOLS_ADVICE =
  'Choose a model that was trained for tools, such as qwen3. Start llama-server with --jinja.';

/** The model, once it is known to be there and to take tools. Else an error says what to do. */
export async function connect(server: Server): Promise<vscode.LanguageModelChat> {
  const { url, model: name, window, apiKey } = server;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new Error(`${url} is not an address such as http://localhost:11434/v1. Correct --url.`);
  }
  const baseURL = url.replace(/\/+$/, '');
  await checkName({ ...server, url: baseURL });
  const model = createOpenAICompatible({ name: 'server', baseURL, apiKey, includeUsage: true })(
    name,
  );
  await checkTools(model, url);
  return fromAiSdk(model, { maxInputTokens: window });
}

/** llama.cpp answers to any name, so only its list tells that a name is wrong. */
async function checkName({ url, model, apiKey }: Server): Promise<void> {
  const response = await fetch(`${url}/models`, {
    headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
    signal: AbortSignal.timeout(30_000),
  }).catch(() => {
    throw new Error(
      `Nothing answers at ${url}. Start the server (ollama serve, or llama-server), or correct --url.`,
    );
  });
  // Not every server has a list.
  const list = (await response.json().catch(() => undefined)) as { data?: { id: string }[] | null };
  if (list?.data === undefined) return;
  const names = (list.data ?? []).map(({ id }) => id);
  if (names.includes(model) || names.includes(`${model}:latest`)) return;
  throw new Error(
    `The server has no model "${model}". ` +
      (names.length ? `Give --model one of these: ${names.join(', ')}` : 'Load one into it first.'),
  );
}

/**
 * Some servers refuse tools that a model cannot use. Others drop them in silence, which shows only
 * in a prompt that is no longer with a tool than without.
 */
async function checkTools(model: SdkModel, url: string): Promise<void> {
  async function countPrompt(toolNames: string[]): Promise<number | undefined> {
    const { usage } = await model.doGenerate({
      prompt: [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }],
      tools: toolNames.map((name) => ({
        type: 'function',
        name,
        description: 'Tells the time.',
        inputSchema: { type: 'object', properties: {} },
      })),
      maxOutputTokens: 1,
    });
    return usage.inputTokens.total;
  }
  const plain = await countPrompt([]).catch((error: Error & { statusCode?: number }) => {
    const advice = [401, 403].includes(error.statusCode!)
      ? "Put the server's key in the environment variable MODEL_API_KEY."
      : 'Check --model, and --url, which usually ends in /v1.';
    throw new Error(`${url} refused a request: ${error.message}\n${advice}`);
  });
  const withTool = await countPrompt(['clock']).catch(({ message }: Error) => {
    throw new Error(`${model.modelId} cannot call tools: ${message}\n${NO_TOOLS_ADVICE}`);
  });
  if (plain && withTool === plain) {
    throw new Error(
      `${model.modelId} cannot call tools: its chat template leaves them out.\n${NO_TOOLS_ADVICE}`,
    );
  }
}
