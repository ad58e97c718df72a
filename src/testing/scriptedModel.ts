import vscode = require('vscode');
import { newerParts } from '../providers/hostParts';
import { isObject } from '../util/json';
import { checkRequest, countRequestTokens, type ExtraChecks } from './checkRequest';
import { createResponse, createUsagePart } from '../models/response';
import { findAutoRefusal, findRefusal, type ProviderRules } from './providerRules';
import { badRequest, playFault, type ScriptedFault } from './scriptedFaults';

/** A tool call in a script. */
interface ScriptedCall {
  /** The tool's name. */
  call: string;
  /** Default: `{}`. */
  input?: object;
  /** Default: `call_1`, `call_2` and so on. */
  id?: string;
}

/** The tokens that a provider reports for a response. */
interface ScriptedUsage {
  /** What the provider counted. */
  usage: {
    /** The tokens of the prompt. */
    input: number;
    /** The tokens of the response. */
    output: number;
    /** The part of `input` that came from its cache. */
    cached?: number;
  };
}

/** Text, a call, a fault, usage, an error to throw, or an instance of one of VS Code's part classes. */
type ReplyPart = string | ScriptedCall | ScriptedFault | ScriptedUsage | Error | object;

/** What a scripted model answers to one request: a part, several, or a generator of them. */
export type Reply = ReplyPart | Iterable<ReplyPart> | AsyncIterable<ReplyPart>;

/** A request that a scripted model got. */
export interface ScriptedRequest {
  /** As they were passed to `sendRequest`. */
  readonly messages: readonly vscode.LanguageModelChatMessage[];
  /** The tools, and the other options. */
  readonly options: vscode.LanguageModelChatRequestOptions;
  /** Fires when the request is cancelled. */
  readonly token?: vscode.CancellationToken;
  /** A string for each message: `user: Hi`, `assistant: [call read {"a":1}]`, `user: [result] Text`. */
  readonly lines: string[];
  /** The lines, joined. */
  readonly text: string;
  /** What the model said, if the request broke one of its `rules`. */
  readonly refusal?: string;
}

/** A language model that follows a script, and remembers what it was asked. */
export interface ScriptedModel extends vscode.LanguageModelChat {
  /** Every request, the oldest first. */
  readonly requests: ScriptedRequest[];
  /** What `checkRequest` found. A request with a problem is also rejected. */
  readonly problems: string[];
}

/**
 * The options of {@link createScriptedModel}. `id` and `vendor` default to `scripted`, `family`
 * to the id, and `maxInputTokens` to 128,000. A model to fall back to needs an `id` of its own.
 */
interface ScriptedModelOptions
  extends
    ExtraChecks,
    Partial<Pick<vscode.LanguageModelChat, 'id' | 'vendor' | 'family' | 'maxInputTokens'>> {
  /** Default: a token for every four characters. */
  countTokens?: (text: string) => number;
  /** Whether to refuse requests that `checkRequest` finds fault with. Default: true. */
  check?: boolean;
  /** What the model says that it can do, as on newer hosts. Default: it says nothing. */
  capabilities?: {
    /** Whether it can call tools. */
    supportsToolCalling?: boolean;
    /** Whether it can read images. */
    supportsImageToText?: boolean;
  };
  /**
   * The rules of a stricter provider. A request that breaks one gets that provider's 400. It is not
   * among `problems`, since nobody could have known, and takes no reply from the script.
   */
  rules?: ProviderRules;
}

/**
 * A model for tests. With the vendor `copilot` and the id `auto`, it has the rule of Copilot's
 * default model: the last message from the user must hold text, and a tool's result doesn't count.
 *
 * @param script A reply for each request, or a function that makes it. If that function throws,
 * `sendRequest` rejects.
 * @example
 * const model = createScriptedModel([{ call: 'read', input: { path: 'a.txt' } }, 'It says hello.']);
 */
export function createScriptedModel(
  script: readonly Reply[] | ((request: ScriptedRequest, index: number) => Reply | Promise<Reply>),
  options: ScriptedModelOptions = {},
): ScriptedModel {
  const { id = 'scripted', vendor = 'scripted', family = id, maxInputTokens = 128_000 } = options;
  const { countTokens = (text: string) => Math.ceil(text.length / 4), check = true } = options;
  const requests: ScriptedRequest[] = [];
  const problems: string[] = [];
  const { capabilities, rules, systemMessage } = options;
  const thoughts = new Set<unknown>();
  let [calls, refusals] = [0, 0];

  async function* play(reply: Reply, token?: vscode.CancellationToken): AsyncGenerator<unknown> {
    const isList =
      typeof reply === 'object' && (Symbol.iterator in reply || Symbol.asyncIterator in reply);
    let reasoned = false;
    for await (const part of isList ? (reply as AsyncIterable<ReplyPart>) : [reply]) {
      // Like a real provider's, an error comes out of the stream.
      if (part instanceof Error) throw part;
      if (typeof part === 'string') yield new vscode.LanguageModelTextPart(part);
      else if ('call' in part) {
        if (rules?.unsignedAsText && !reasoned) yield sign();
        reasoned = true;
        const { call, input = {}, id = `call_${++calls}` } = part;
        yield new vscode.LanguageModelToolCallPart(id, call, input);
      } else if ('fault' in part) await playFault(part, token);
      else if ('usage' in part) yield createUsagePart(part.usage);
      else {
        if (isThinking(part)) reasoned = !!thoughts.add(part.id);
        yield part;
      }
    }
  }

  function sign(): unknown {
    const thought = `${id}_thought_${thoughts.size + 1}`;
    thoughts.add(thought);
    return new newerParts.LanguageModelThinkingPart!('A tool will help.', thought, {
      signature: thought,
    });
  }

  return {
    id,
    name: id,
    vendor,
    family,
    version: '1',
    maxInputTokens,
    ...(capabilities && { capabilities }),
    requests,
    problems,
    // Like Copilot's provider, it counts no tool results in a message object.
    countTokens: async (text) =>
      typeof text === 'string'
        ? countTokens(text)
        : 4 + countTokens(text.content.map((part) => ('value' in part ? part.value : '')).join('')),
    async sendRequest(messages, requestOptions = {}, token) {
      const request = describe(messages, { ...requestOptions }, token);
      const index = requests.push(request) - 1 - refusals;
      const found = check
        ? checkRequest(messages, requestOptions, { maxInputTokens, countTokens }, options)
        : [];
      problems.push(...found);
      if (found.length) throw new Error(`The request is not valid: ${found.join(' ')}`);

      const tokens = () =>
        countRequestTokens(messages, requestOptions.tools ?? [], countTokens, systemMessage);
      // Reasoning that left with no id comes back with one.
      const isOwnThinking = (part: unknown) =>
        isThinking(part) && (thoughts.has(part.id) || thoughts.has(undefined));
      const unrouted = vendor === 'copilot' && id === 'auto' && findAutoRefusal({ messages });
      const refusal =
        unrouted ||
        (rules && findRefusal({ messages, options: requestOptions, tokens, isOwnThinking }, rules));
      if (refusal) {
        refusals++;
        Object.assign(request, { refusal });
        return createResponse(play(unrouted ? new Error(refusal) : badRequest(refusal)));
      }

      const reply = typeof script === 'function' ? await script(request, index) : script[index];
      if (reply === undefined) throw new Error(`The script has no reply for request ${index + 1}.`);
      return createResponse(play(reply, token));
    },
  };
}

const isThinking = (part: unknown): part is { id?: string } =>
  !!newerParts.LanguageModelThinkingPart && part instanceof newerParts.LanguageModelThinkingPart;

function describe(
  messages: ScriptedRequest['messages'],
  options: ScriptedRequest['options'],
  token: ScriptedRequest['token'],
): ScriptedRequest {
  const line = ({ role, content }: vscode.LanguageModelChatMessage): string =>
    `${role === vscode.LanguageModelChatMessageRole.User ? 'user' : 'assistant'}: ${describeParts(content)}`;
  return {
    messages,
    options,
    token,
    get lines() {
      return messages.map(line);
    },
    get text() {
      return this.lines.join('\n');
    },
  };
}

function describeParts(parts: readonly unknown[]): string {
  const describePart = (part: unknown): string => {
    if (part instanceof vscode.LanguageModelTextPart) return part.value;
    if (part instanceof vscode.LanguageModelToolCallPart) {
      return `[call ${part.name} ${JSON.stringify(part.input)}]`;
    }
    if (part instanceof vscode.LanguageModelToolResultPart) {
      return `[result] ${describeParts(part.content)}`;
    }
    return isObject(part) && 'mimeType' in part ? `[${String(part.mimeType)}]` : '[thinking]';
  };
  return parts.map(describePart).join(' ');
}
