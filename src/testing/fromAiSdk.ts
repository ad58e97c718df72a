import vscode = require('vscode');
import { newerParts } from '../providers/hostParts';
import { isObject, parseObject, toJson } from '../util/json';
import { estimateTokens } from '../util/tokens';
import { convertToPrompt } from './fromAiSdkPrompt';
import { createResponse, createUsagePart } from './fromAiSdkResponse';

/**
 * What {@link fromAiSdk} uses of an AI SDK language model. Every provider's model of specification
 * `v2` or later fits it, so the AI SDK's own types are not needed.
 */
export interface AiSdkModel {
  /** `v2` in AI SDK 5, `v3` in AI SDK 6, and so on. */
  readonly specificationVersion: string;
  /** Such as `anthropic.messages`. What stands before the first dot becomes the `vendor`. */
  readonly provider: string;
  /** It becomes the `id`, the `name` and the `family`. */
  readonly modelId: string;
  /** Starts a request. */
  doStream(options: never): PromiseLike<{ stream: unknown }>;
}

/** What the AI SDK doesn't know about a model. */
export interface AiSdkModelOptions {
  /**
   * How many tokens a request may have. Where the context window holds the response too, as on
   * llama.cpp and Ollama, leave room for that.
   */
  maxInputTokens: number;
  /** The model's tokenizer. Default: a token for every four bytes of UTF-8. */
  countTokens?: (text: string) => number | PromiseLike<number>;
}

/** The events that we read, in all versions of the specification. */
type StreamEvent = { providerMetadata?: object } & (
  | { type: 'text-delta'; delta: string }
  | { type: 'reasoning-start' | 'reasoning-delta' | 'reasoning-end'; id: string; delta?: string }
  | { type: 'tool-input-delta' }
  | {
      type: 'tool-call';
      toolCallId: string;
      toolName: string;
      input: string;
      providerExecuted?: boolean;
    }
  | { type: 'finish'; finishReason: string | { unified: string }; usage: Usage }
  | { type: 'error'; error: unknown }
);

/** Plain numbers in `v2`, and objects since. */
interface Usage {
  inputTokens?: number | { total?: number; cacheRead?: number };
  outputTokens?: number | { total?: number };
  cachedInputTokens?: number;
}

/**
 * Makes a `LanguageModelChat` of a language model of the AI SDK (version 5 or later), so that a
 * handler can meet a real model outside VS Code.
 *
 * - A request's `modelOptions` are the AI SDK's call settings, such as `temperature`, `seed`,
 *   `maxOutputTokens` and `providerOptions`.
 * - Text, tool calls, images, PDFs, reasoning with its signatures, and usage are passed on. An image
 *   in a tool's result is sent in a user message after it, which every provider takes.
 * - As in VS Code, a provider's error comes out of the response's stream, a call whose JSON is
 *   broken has the input `{}`, and a response that reaches the output limit just ends. Nothing is
 *   retried here.
 *
 * @throws TypeError if `model` is no such model, or `maxInputTokens` is no positive number.
 * @example
 * const ollama = createOpenAICompatible({ name: 'ollama', baseURL: 'http://localhost:11434/v1' });
 * const model = fromAiSdk(ollama('qwen3'), { maxInputTokens: 8000 });
 * const { text } = await createConversation(handler, { model }).send('What is in this folder?');
 */
export function fromAiSdk(model: AiSdkModel, options: AiSdkModelOptions): vscode.LanguageModelChat {
  const specification = Number(/^v(\d+)$/.exec(model?.specificationVersion)?.[1]);
  if (!(specification >= 2) || typeof model.doStream !== 'function') {
    throw new TypeError(
      'fromAiSdk needs a language model from a provider of AI SDK 5 or later, such as ' +
        "openai('gpt-5'). A model's name alone will not do.",
    );
  }
  if (!(options?.maxInputTokens > 0)) {
    throw new TypeError(
      "fromAiSdk needs maxInputTokens, a positive number: the AI SDK doesn't know a model's window.",
    );
  }
  const { maxInputTokens, countTokens = estimateTokens } = options;
  // Gemini signs a call itself, and VS Code's part for a call has no place for that.
  const callMetadata = new Map<string, object | undefined>();

  async function* send(request: object, token?: vscode.CancellationToken): AsyncGenerator<unknown> {
    const controller = new AbortController();
    const listener = token?.onCancellationRequested(() => controller.abort());
    try {
      if (token?.isCancellationRequested) throw new vscode.CancellationError();
      const { stream } = await model.doStream({
        ...request,
        abortSignal: controller.signal,
      } as never);
      for await (const event of stream as AsyncIterable<StreamEvent>) {
        if (event.type === 'tool-call') callMetadata.set(event.toolCallId, event.providerMetadata);
        const part = convertToPart(event);
        if (part) yield part;
      }
    } catch (error) {
      throw token?.isCancellationRequested ? new vscode.CancellationError() : error;
    } finally {
      listener?.dispose();
      controller.abort();
    }
  }

  return {
    id: model.modelId,
    name: model.modelId,
    family: model.modelId,
    vendor: model.provider.split('.')[0]!,
    version: '1',
    maxInputTokens,
    countTokens: async (text) =>
      countTokens(typeof text === 'string' ? text : text.content.map(getCountedText).join('')),
    async sendRequest(messages, { modelOptions, tools, toolMode } = {}, token) {
      const isRequired = toolMode === vscode.LanguageModelChatToolMode.Required;
      const request = {
        ...modelOptions,
        prompt: convertToPrompt(messages, specification, callMetadata),
        ...(tools?.length && {
          tools: tools.map(({ name, description, inputSchema }) => ({
            type: 'function',
            name,
            description,
            inputSchema: inputSchema ?? { type: 'object', properties: {} },
          })),
          toolChoice: { type: isRequired ? 'required' : 'auto' },
        }),
      };
      return createResponse(send(request, token));
    },
  };
}

function getCountedText(part: unknown): string {
  if (part instanceof vscode.LanguageModelTextPart) return part.value;
  if (part instanceof vscode.LanguageModelToolCallPart) return part.name + toJson(part.input);
  return part instanceof vscode.LanguageModelToolResultPart
    ? part.content.map(getCountedText).join('')
    : '';
}

function convertToPart(event: StreamEvent): unknown {
  const { LanguageModelThinkingPart: ThinkingPart } = newerParts;
  switch (event.type) {
    case 'text-delta':
      return new vscode.LanguageModelTextPart(event.delta);
    case 'reasoning-start':
    case 'reasoning-delta':
    case 'reasoning-end': {
      const { delta = '', id, providerMetadata } = event;
      return ThinkingPart && new ThinkingPart(delta, id, providerMetadata && { providerMetadata });
    }
    // A sign of life, so that a long call from a slow model is not taken for a stall.
    case 'tool-input-delta':
      return ThinkingPart && new ThinkingPart('');
    case 'tool-call': {
      const { toolCallId, toolName, input, providerExecuted } = event;
      if (providerExecuted) return undefined;
      return new vscode.LanguageModelToolCallPart(toolCallId, toolName, parseObject(input));
    }
    case 'finish': {
      const { finishReason } = event;
      const reason = isObject(finishReason) ? finishReason.unified : finishReason;
      if (reason === 'content-filter') throw new Error('Response got filtered.');
      return convertUsage(event.usage);
    }
    case 'error':
      throw event.error;
  }
}

function convertUsage({ inputTokens, outputTokens, cachedInputTokens }: Usage): unknown {
  const { total: input, cacheRead: cached } =
    typeof inputTokens === 'object'
      ? inputTokens
      : { total: inputTokens, cacheRead: cachedInputTokens };
  const output = typeof outputTokens === 'object' ? outputTokens.total : outputTokens;
  if (input === undefined || output === undefined) return undefined;
  return createUsagePart({ input, output, cached });
}
