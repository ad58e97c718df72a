import vscode = require('vscode');
import { isObject } from '../text/json';
import { checkRequest } from './checkRequest';

/** A tool call in a script. */
interface ScriptedCall {
  call: string;
  input?: object;
  /** Default: `call_1`, `call_2` and so on. */
  id?: string;
}

/** Text, a call, an error that the stream throws, or an instance of one of VS Code's part classes. */
type ReplyPart = string | ScriptedCall | Error | object;

/** What a scripted model answers to one request: a part, several, or a generator of them. */
export type Reply = ReplyPart | Iterable<ReplyPart> | AsyncIterable<ReplyPart>;

/** A request that a scripted model got. */
export interface ScriptedRequest {
  readonly messages: readonly vscode.LanguageModelChatMessage[];
  readonly options: vscode.LanguageModelChatRequestOptions;
  readonly token?: vscode.CancellationToken;
  /** A string for each message: `user: Hi`, `assistant: [call read {"a":1}]`, `user: [result] Text`. */
  readonly lines: string[];
  /** The lines, joined. */
  readonly text: string;
}

/** A language model that follows a script, and remembers what it was asked. */
export interface ScriptedModel extends vscode.LanguageModelChat {
  readonly requests: ScriptedRequest[];
  /** What `checkRequest` found. A request with a problem is also rejected. */
  readonly problems: string[];
}

interface ScriptedModelOptions extends Partial<
  Pick<vscode.LanguageModelChat, 'id' | 'vendor' | 'family' | 'maxInputTokens'>
> {
  /** Default: a token for every four characters. */
  countTokens?: (text: string) => number;
  /** Whether to refuse requests that `checkRequest` finds fault with. Default: true. */
  check?: boolean;
}

/**
 * A model for tests.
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
  let calls = 0;

  async function* play(reply: Reply): AsyncGenerator<unknown> {
    const isList =
      typeof reply === 'object' && (Symbol.iterator in reply || Symbol.asyncIterator in reply);
    for await (const part of isList ? (reply as AsyncIterable<ReplyPart>) : [reply]) {
      // Like a real provider's, an error comes out of the stream.
      if (part instanceof Error) throw part;
      if (typeof part === 'string') yield new vscode.LanguageModelTextPart(part);
      else if (!('call' in part)) yield part;
      else {
        const { call, input = {}, id = `call_${++calls}` } = part;
        yield new vscode.LanguageModelToolCallPart(id, call, input);
      }
    }
  }

  return {
    id,
    name: id,
    vendor,
    family,
    version: '1',
    maxInputTokens,
    requests,
    problems,
    // Like Copilot's provider, it counts no tool results in a message object.
    countTokens: async (text) =>
      typeof text === 'string'
        ? countTokens(text)
        : 4 + countTokens(text.content.map((part) => ('value' in part ? part.value : '')).join('')),
    async sendRequest(messages, requestOptions = {}, token) {
      const request = describe(messages, { ...requestOptions }, token);
      const index = requests.push(request) - 1;
      const found = check
        ? checkRequest(messages, requestOptions, { maxInputTokens, countTokens })
        : [];
      problems.push(...found);
      if (found.length) throw new Error(`The request is not valid: ${found.join(' ')}`);

      const reply = typeof script === 'function' ? await script(request, index) : script[index];
      if (reply === undefined) throw new Error(`The script has no reply for request ${index + 1}.`);
      const stream = play(reply);
      return { stream, text: textOnly(stream) };
    },
  };
}

async function* textOnly(parts: AsyncIterable<unknown>): AsyncGenerator<string> {
  for await (const part of parts) {
    if (part instanceof vscode.LanguageModelTextPart) yield part.value;
  }
}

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
