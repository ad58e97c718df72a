// What we use of the AI SDK's specification for language models, in versions 2 to 4. The AI SDK is
// no dependency, so its own types are not at hand.

/**
 * What {@link fromAiSdk} uses of an AI SDK language model. Every provider's model of specification
 * `v2` or later fits it, so the AI SDK's own types are not needed.
 */
export interface AiSdkModel {
  /** `v2` in AI SDK 5, `v3` in AI SDK 6, and so on. */
  readonly specificationVersion: string;
  /** Such as `anthropic.messages`. What stands before the first dot is the default `vendor`. */
  readonly provider: string;
  /** It is the `family`, and the default `id` and `name`. */
  readonly modelId: string;
  /** Starts a request. */
  doStream(options: never): PromiseLike<{
    /** The events of the response. */
    stream: unknown;
  }>;
}

/** Settings or metadata, under the name of the provider that they are for. */
export type ByProvider = Record<string, Record<string, unknown> | undefined>;

export interface PromptMessage {
  role: 'user' | 'assistant' | 'tool';
  content: PromptPart[];
  providerOptions?: ByProvider;
}

export interface PromptPart {
  type: 'text' | 'file' | 'reasoning' | 'tool-call' | 'tool-result';
  [field: string]: unknown;
}

export type StreamEvent = { providerMetadata?: ByProvider } & (
  | { type: 'text-delta'; id: string; delta: string }
  | { type: 'reasoning-start' | 'reasoning-delta' | 'reasoning-end'; id: string; delta?: string }
  | { type: 'tool-input-delta' }
  | {
      type: 'tool-call';
      toolCallId: string;
      toolName: string;
      input: string;
      providerExecuted?: boolean;
    }
  | { type: 'finish'; finishReason: string | FinishReason; usage?: Usage }
  | { type: 'raw'; rawValue: unknown }
  | { type: 'error'; error: unknown }
);

/** In `v2` an event has only the unified reason, as a string. */
export interface FinishReason {
  unified: string;
  /** The provider's own word. */
  raw?: string;
}

/** Plain numbers in `v2`, and objects since. */
export interface Usage {
  inputTokens?: number | { total?: number; cacheRead?: number };
  outputTokens?: number | { total?: number };
  cachedInputTokens?: number;
}

export const getVersion = (model: AiSdkModel | undefined): number =>
  Number(/^v(\d+)$/.exec(String(model?.specificationVersion))?.[1]);

export function checkModel(model: AiSdkModel): AiSdkModel {
  if (getVersion(model) >= 2 && typeof model.doStream === 'function') return model;
  throw new TypeError(
    'fromAiSdk needs a language model from a provider of AI SDK 5 or later, such as ' +
      "openai('gpt-5'), or a function that makes one from an API key. A model's name alone will not do.",
  );
}
