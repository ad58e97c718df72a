import type * as vscode from 'vscode';
import { addOwnModel } from '../providers/ownModels';
import { isCall, isResult, isText } from '../providers/messages';
import type { ModelKey } from '../providers/selectModel';
import { toJson } from '../util/json';
import { BOOLEAN, checkOptions, FUNCTION, OBJECT, STRING } from '../util/rules';
import { estimateTokens } from '../util/tokens';
import { createResponse } from './response';
import { send, sendWithKey, type CreateModel } from './send';
import { checkModel, type AiSdkModel } from './specification';
import { StoredKey } from './StoredKey';

/** What the AI SDK doesn't know about a model. */
export interface AiSdkModelOptions {
  /**
   * How many tokens a request may have. Where the context window holds the response too, as on
   * llama.cpp and Ollama, leave room for that.
   */
  maxInputTokens: number;
  /** With the `vendor`, it identifies the model in records and in the picker. Default: its `modelId`. */
  id?: string;
  /** What the user sees. Default: the `id`. */
  name?: string;
  /** Default: the provider's name, or `custom` for a model that is made from a key. */
  vendor?: string;
  /** What the model can do, for `selectModel` and for what is sent to it. */
  capabilities?: {
    /** With `false` it is offered no tools. Default: it is, until its server refuses them. */
    tools?: boolean;
    /** With `false` it doesn't fit `needs: ['images']`. */
    images?: boolean;
    /** Whether PDFs are sent to it. Default: for Anthropic and Google, or an `id` that names Claude or Gemini. */
    pdfs?: boolean;
  };
  /**
   * The AI SDK's call settings for every request, such as `temperature` or `providerOptions`. A
   * request's own `modelOptions` override them.
   */
  modelOptions?: Record<string, unknown>;
  /** Whether Claude is asked to cache the prompt. Other models do so unasked. Default: `true`. */
  promptCache?: boolean;
  /** The model's tokenizer. Default: a token for every four bytes of UTF-8. */
  countTokens?: (text: string) => number | PromiseLike<number>;
}

/** The options of a model that asks the user for an API key. */
export interface KeyedModelOptions extends AiSdkModelOptions {
  /** It identifies the model, and by default its key. Keep it the same from version to version. */
  id: string;
  /** Where the key is kept: `context.secrets`. */
  secrets: vscode.SecretStorage;
  /** Models with the same `keyId` share one key. Default: the `id`. */
  keyId?: string;
}

/** A model that asks the user for an API key. */
export interface ModelWithKey extends vscode.LanguageModelChat {
  /** For commands of your own that change or remove the key. The view's picker has both. */
  readonly key: ModelKey;
}

type AnyOptions = AiSdkModelOptions & Partial<KeyedModelOptions>;

/**
 * Makes a `LanguageModelChat` of a language model of the AI SDK (version 5 or later).
 *
 * Text, tool calls, images, PDFs, reasoning with its signatures, and usage are passed on. As in
 * VS Code, an error comes out of the response's stream. It is a {@link ProviderError}, also for a
 * response that broke off. Retries are left to the turn.
 *
 * @throws TypeError if `model` is no such model, or an option is wrong.
 * @example
 * const ollama = createOpenAICompatible({ name: 'ollama', baseURL: 'http://localhost:11434/v1' });
 * const local = fromAiSdk(ollama('qwen3'), { maxInputTokens: 32_000, name: 'Qwen (local)' });
 */
export function fromAiSdk(model: AiSdkModel, options: AiSdkModelOptions): vscode.LanguageModelChat;
/**
 * Makes a model that asks the user for an API key at its first request, and again if the provider
 * refuses it. The key is kept in `secrets`, and is removed from whatever the provider answers.
 *
 * @param createModel It is called for each request.
 * @example
 * const claude = fromAiSdk((apiKey) => createAnthropic({ apiKey })('claude-sonnet-4-5'), {
 *   id: 'claude', name: 'Claude', maxInputTokens: 200_000, secrets: context.secrets,
 * });
 */
export function fromAiSdk(
  createModel: (apiKey: string) => AiSdkModel | PromiseLike<AiSdkModel>,
  options: KeyedModelOptions,
): ModelWithKey;
export function fromAiSdk(
  source: AiSdkModel | CreateModel,
  options: AnyOptions,
): vscode.LanguageModelChat {
  const given = typeof source === 'function' ? undefined : checkModel(source);
  checkModelOptions(options, !given);
  const { id = given!.modelId, name = id, keyId = id, secrets, capabilities = {} } = options;
  const { modelOptions: defaults, promptCache = true, countTokens = estimateTokens } = options;
  const key = given ? undefined : new StoredKey(secrets!, keyId, name);

  const model: vscode.LanguageModelChat = {
    id,
    name,
    family: given?.modelId ?? id,
    vendor: options.vendor ?? given?.provider.split('.')[0] ?? 'custom',
    version: '1',
    maxInputTokens: options.maxInputTokens,
    countTokens: async (text) =>
      countTokens(typeof text === 'string' ? text : text.content.map(getCountedText).join('')),
    async sendRequest(messages, requestOptions, token) {
      const request = { ...requestOptions, messages, defaults, promptCache };
      return createResponse(
        key
          ? sendWithKey(source as CreateModel, key, request, token)
          : send(given!, request, token),
      );
    },
  };
  // A turn that goes on after a pause or a reload finds it again, if a state had chosen it.
  addOwnModel(model);
  return Object.assign(model, key && { key: key.toModelKey() }, {
    // The first two are VS Code's names.
    capabilities: {
      supportsToolCalling: capabilities.tools,
      supportsImageToText: capabilities.images,
      // A model that is made from a key shows its provider only at the first request.
      supportsPdfs: capabilities.pdfs ?? (/claude|gemini/i.test(id) && !given ? true : undefined),
    },
  });
}

function checkModelOptions(options: AnyOptions, needsKey: boolean): void {
  if (!(options?.maxInputTokens > 0)) {
    throw new TypeError(
      "fromAiSdk needs maxInputTokens, a positive number: the AI SDK doesn't know a model's window.",
    );
  }
  // An author may have put the key itself here, so the value is not shown.
  const { secrets } = options;
  if (needsKey ? typeof secrets?.store !== 'function' : secrets) {
    throw new TypeError(
      'fromAiSdk: a model that asks for a key needs both a function, as in ' +
        '(apiKey) => createOpenAI({ apiKey })(\'gpt-5\'), and "secrets", which is context.secrets.',
    );
  }
  const rules = {
    id: STRING,
    name: STRING,
    vendor: STRING,
    keyId: STRING,
    capabilities: OBJECT,
    modelOptions: OBJECT,
    promptCache: BOOLEAN,
    countTokens: FUNCTION,
  };
  checkOptions('fromAiSdk', options, rules, needsKey ? ['id'] : []);
}

function getCountedText(part: unknown): string {
  if (isText(part)) return part.value;
  if (isCall(part)) return part.name + toJson(part.input);
  return isResult(part) ? part.content.map(getCountedText).join('') : '';
}
