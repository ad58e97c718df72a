import type * as vscode from 'vscode';
import { isDataPart, newerParts } from '../providers/hostParts';
import { isCall, isResult, isText, isUser, type Message } from '../providers/messages';
import { isGemini, portableSchema } from '../providers/schemas';
import { chatApi } from '../util/chatApi';
import { isObject } from '../util/json';
import { getCallMetadata } from './callMetadata';
import {
  getVersion,
  type AiSdkModel,
  type ByProvider,
  type PromptMessage,
  type PromptPart,
} from './specification';

/** The AI SDK's call settings, such as `temperature`. */
type CallSettings = Record<string, unknown> & { providerOptions?: ByProvider };

export interface Request extends Omit<vscode.LanguageModelChatRequestOptions, 'justification'> {
  messages: readonly Message[];
  /** The model's own `modelOptions`, which those of the request override. */
  defaults?: CallSettings;
  promptCache: boolean;
}

/** Converts a request in VS Code's terms to the options of `doStream`. */
export function convertRequest(model: AiSdkModel, request: Request): object {
  const { tools = [], toolMode, defaults, modelOptions } = request;
  // By default the Responses API keeps each response, and the provider then sends only references to
  // it. Accounts that retain no data, and gateways, cannot resolve those.
  const unstored = { [model.provider.includes('azure') ? 'azure' : 'openai']: { store: false } };
  const providerOptions = mergeOptions(
    isResponsesApi(model) ? unstored : undefined,
    defaults?.providerOptions,
    (modelOptions as CallSettings | undefined)?.providerOptions,
  );
  const prompt = convertMessages(request.messages, model);
  const isClaude = /anthropic|claude/i.test(`${model.provider} ${model.modelId}`);
  if (isClaude && request.promptCache && !providerOptions.anthropic?.cacheControl) {
    addCacheBreakpoints(prompt);
  }
  const isRequired = toolMode === chatApi.LanguageModelChatToolMode.Required;
  return {
    ...defaults,
    ...modelOptions,
    providerOptions,
    prompt,
    ...(tools.length > 0 && {
      tools: tools.map((tool) => convertTool(model, tool)),
      toolChoice: { type: isRequired ? 'required' : 'auto' },
    }),
    // In version 2, only the raw chunks have the provider's own finish reason.
    includeRawChunks: getVersion(model) === 2,
  };
}

const isResponsesApi = ({ provider }: AiSdkModel): boolean => provider.endsWith('.responses');

function mergeOptions(...layers: (ByProvider | undefined)[]): ByProvider {
  const merged: ByProvider = {};
  for (const [provider, options] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    merged[provider] = { ...merged[provider], ...options };
  }
  return merged;
}

function convertTool(model: AiSdkModel, tool: vscode.LanguageModelChatTool): object {
  const { name, description, inputSchema = { type: 'object', properties: {} } } = tool;
  const target = { vendor: model.provider, family: model.modelId };
  return {
    type: 'function',
    name,
    description,
    // A model that is made from a key shows only now that it is Gemini.
    inputSchema: isGemini(target) ? portableSchema(inputSchema, target) : inputSchema,
    // Otherwise that API makes the schema strict, and with it every optional field required.
    ...(isResponsesApi(model) && { strict: false }),
  };
}

/**
 * Anthropic caches a prompt only up to a breakpoint. One follows the instructions, which all chats
 * share. One is where the previous request ended, so that its entry is found. One ends this request.
 */
function addCacheBreakpoints(prompt: readonly PromptMessage[]): void {
  const previousEnd = prompt.findLastIndex(({ role }) => role === 'assistant') - 1;
  for (const message of [prompt[0], prompt[previousEnd], prompt.at(-1)]) {
    if (message) message.providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  }
}

function convertMessages(messages: readonly Message[], model: AiSdkModel): PromptMessage[] {
  const toolNames = new Map<string, string>();

  function convertPart(part: unknown): PromptPart[] {
    if (isText(part)) return part.value ? [{ type: 'text', text: part.value }] : [];
    if (isCall(part)) {
      const { callId: toolCallId, name: toolName, input } = part;
      toolNames.set(toolCallId, toolName);
      const providerOptions = getCallMetadata(model, toolCallId);
      return [{ type: 'tool-call', toolCallId, toolName, input, providerOptions }];
    }
    if (isResult(part)) {
      const parts = part.content.flatMap(convertPart);
      const value = parts.flatMap(({ text }) => text ?? []).join('\n');
      const [toolCallId, toolName] = [part.callId, toolNames.get(part.callId)];
      return [
        { type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } },
        ...parts.filter(({ type }) => type === 'file'),
      ];
    }
    const { LanguageModelThinkingPart: ThinkingPart } = newerParts;
    if (ThinkingPart && part instanceof ThinkingPart) {
      const text = [part.value].flat().join('');
      const providerOptions = isObject(part.metadata) ? part.metadata.providerMetadata : undefined;
      return text || providerOptions ? [{ type: 'reasoning', text, providerOptions }] : [];
    }
    if (!isDataPart(part)) {
      throw new TypeError('A message holds a part that is not text, data, a call or a result.');
    }
    const { mimeType: mediaType, data } = part;
    // Such as `cache_control`: a word to one of VS Code's providers, and no content.
    if (!mediaType.includes('/')) return [];
    if (/^text\/|\bjson$/.test(mediaType)) {
      return [{ type: 'text', text: new TextDecoder().decode(data) }];
    }
    return [
      { type: 'file', mediaType, data: getVersion(model) < 4 ? data : { type: 'data', data } },
    ];
  }

  const prompt: PromptMessage[] = [];
  // The results of one response must stand together, right after it, and before any image of theirs.
  let results: PromptMessage | undefined;
  for (const original of messages) {
    const message: PromptMessage = { role: isUser(original) ? 'user' : 'assistant', content: [] };
    if (!isUser(original)) results = undefined;
    for (const part of original.content.flatMap(convertPart)) {
      if (part.type !== 'tool-result') message.content.push(part);
      else if (results) results.content.push(part);
      else prompt.push((results = { role: 'tool', content: [part] }));
    }
    if (message.content.length) prompt.push(message);
  }
  return prompt;
}
