import vscode = require('vscode');
import { newerParts } from '../providers/hostParts';

/** What `sendRequest` resolves to. As in VS Code, only one of `stream` and `text` can be read. */
export const createResponse = (
  stream: AsyncIterable<unknown>,
): vscode.LanguageModelChatResponse => ({ stream, text: readText(stream) });

async function* readText(parts: AsyncIterable<unknown>): AsyncGenerator<string> {
  for await (const part of parts) {
    if (part instanceof vscode.LanguageModelTextPart) yield part.value;
  }
}

/** The last part of a response, as Copilot sends it. Nothing on a host that has no data parts. */
export function createUsagePart(usage: {
  input: number;
  output: number;
  cached?: number;
}): unknown {
  const { input, output, cached } = usage;
  const json = JSON.stringify({
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    ...(cached !== undefined && { prompt_tokens_details: { cached_tokens: cached } }),
  });
  const { LanguageModelDataPart: DataPart } = newerParts;
  return DataPart && new DataPart(new TextEncoder().encode(json), 'usage');
}
