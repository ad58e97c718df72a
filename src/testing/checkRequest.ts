import vscode = require('vscode');
import { isDataPart } from '../providers/hostParts';
import { isCall, isResult, isText } from '../providers/messages';
import { isPortableName } from '../providers/propertyNames';
import { asObject } from '../providers/schemaRefs';
import { isObject } from '../util/json';
import { isBlank } from '../util/markdown';
import { schemaFaults } from './checkSchema';

type Message = vscode.LanguageModelChatMessage;

/** The limit that a request is held against. */
interface Window {
  /** The most tokens that a request may have. */
  maxInputTokens: number;
  /** The tokens of a text. */
  countTokens(text: string): number;
}

/** Rules that are checked only when asked for. */
export interface ExtraChecks {
  /**
   * The system message that the host adds unseen, which takes room that `maxInputTokens` doesn't
   * allow for. `true` stands for Copilot's, of about 1,000 characters.
   */
  systemMessage?: boolean | string;
  /**
   * Whether schemas must be in the form that all providers take: no tuple, array without `items`,
   * unknown type, `$ref` to nothing or boolean `exclusiveMinimum`, and at the top no combinator,
   * undeclared required field or odd property name. Default: false.
   */
  checkSchemas?: boolean;
}

/** Only its size matters. */
const LIKE_COPILOTS = 'Follow the content policies, and keep your answers short. '.repeat(18);

/**
 * The reasons why a provider would refuse a request, or silently trim it. Empty if it is valid:
 *
 * - There is a message, the last is the user's, and only user and assistant roles appear.
 * - No message, text part or result is blank, and an assistant message has at most one text
 *   part.
 * - Each call is followed directly by its result, and each result has its call.
 * - Call ids are unique, and match `[\w-]{1,40}`. All strings are well-formed Unicode.
 * - There are at most 128 tools, with unique names that match `[\w-]+`, and object schemas.
 * - Required mode has exactly one tool, and a request with no tools holds no calls.
 * - Messages, arguments and tool definitions together fit `maxInputTokens`.
 *
 * @example
 * const problems = checkRequest(messages, options, { maxInputTokens: 8000, countTokens });
 */
export function checkRequest(
  messages: readonly vscode.LanguageModelChatMessage[],
  options: vscode.LanguageModelChatRequestOptions = {},
  window?: Window,
  extra: ExtraChecks = {},
): string[] {
  const { systemMessage, checkSchemas } = extra;
  const tools = options.tools ?? [];
  const problems = [...checkMessages(messages), ...checkCalls(messages), ...checkTools(tools)];
  if (options.toolMode === vscode.LanguageModelChatToolMode.Required && tools.length !== 1) {
    problems.push(`A tool is required, but ${tools.length} are offered.`);
  }
  if (!tools.length && messages.some(({ content }) => content.some(isCall))) {
    problems.push('The request holds calls, but offers no tools.');
  }
  if (!isWellFormed([messages.map(({ name, content }) => [name, content]), tools])) {
    problems.push('A string is not well-formed Unicode.');
  }
  for (const { name, inputSchema } of checkSchemas ? tools : []) {
    const faults = isObject(inputSchema) ? schemaFaults(inputSchema) : [];
    for (const key of Object.keys(asObject(asObject(inputSchema).properties))) {
      if (!isPortableName(key)) faults.push(`has the property name "${key}"`);
    }
    problems.push(...faults.map((fault) => `The schema of the tool ${name} ${fault}.`));
  }
  const tokens = window
    ? countRequestTokens(messages, tools, window.countTokens, systemMessage)
    : 0;
  if (window && tokens > window.maxInputTokens) {
    problems.push(
      `The request has ${tokens} tokens${systemMessage ? ' with the system message' : ''}, but the model takes ${window.maxInputTokens}.`,
    );
  }
  return problems;
}

function* checkMessages(messages: readonly Message[]): Generator<string> {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  if (messages.at(-1)?.role !== User) yield "The request does not end with a user's message.";
  for (const [index, { role, content }] of messages.entries()) {
    const message = `Message ${index + 1}`;
    if (role !== User && role !== Assistant) yield `${message} has the role ${String(role)}.`;
    if (!content.length) yield `${message} is empty.`;
    if (role === Assistant && content.filter(isText).length > 1) {
      yield `${message} is the assistant's, and has more than one text part.`;
    }
    if (content.some(role === User ? isCall : isResult)) {
      yield `${message} has a part of the other role.`;
    }
    const results = content.filter(isResult);
    const parts: unknown[] = [...content, ...results.flatMap((result) => result.content)];
    if (parts.some((part) => isText(part) && isBlank(part.value))) {
      yield `${message} has a blank text part.`;
    }
    if (parts.some((part) => !isObject(part) || Object.getPrototypeOf(part) === Object.prototype)) {
      yield `${message} has a part that is not an instance of one of VS Code's classes.`;
    }
    if (results.some((result) => !result.content.length)) yield `${message} has an empty result.`;
  }
}

function* checkCalls(messages: readonly Message[]): Generator<string> {
  const seen = new Set<string>();
  const awaited = new Set<string>();
  const unanswered = (): string[] =>
    [...awaited].map((id) => `The call ${id} is not followed by its result.`);
  for (const { content } of messages) {
    const results = content.filter(isResult);
    if (!results.length) {
      yield* unanswered();
      awaited.clear();
    }
    for (const { callId } of results) {
      if (!awaited.delete(callId)) yield `The result ${callId} does not follow its call.`;
    }
    for (const { callId, name } of content.filter(isCall)) {
      if (seen.has(callId)) yield `The call id ${callId} is used twice.`;
      if (!/^[\w-]{1,40}$/.test(callId)) yield `The call id "${callId}" is not valid.`;
      if (!/^[\w-]+$/.test(name)) yield `The call ${callId} has the invalid name "${name}".`;
      seen.add(callId);
      awaited.add(callId);
    }
  }
  yield* unanswered();
}

function* checkTools(tools: readonly vscode.LanguageModelChatTool[]): Generator<string> {
  if (tools.length > 128) yield `There are ${tools.length} tools, and the limit is 128.`;
  if (new Set(tools.map(({ name }) => name)).size < tools.length) yield 'Two tools have one name.';
  for (const { name, inputSchema: schema } of tools) {
    if (!/^[\w-]+$/.test(name)) yield `The tool name "${name}" is not valid.`;
    if (!isObject(schema) || schema.type !== 'object' || !isObject(schema.properties)) {
      yield `The schema of the tool ${name} is not of an object with properties.`;
    }
  }
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (Array.isArray(value)) return value.every(isWellFormed);
  return !isObject(value) || ArrayBuffer.isView(value) || isWellFormed(Object.entries(value));
}

/** As Copilot's provider counts: 4 for a message, calls one and a half times, and tools besides. */
export function countRequestTokens(
  messages: readonly Message[],
  tools: readonly vscode.LanguageModelChatTool[],
  count: (text: string) => number,
  systemMessage?: ExtraChecks['systemMessage'],
): number {
  const sum = <T>(items: readonly T[], of: (item: T) => number): number =>
    items.reduce((total, item) => total + of(item), 0);
  const ofPart = (part: unknown): number => {
    if (isCall(part)) return 1.5 * (count(part.name) + count(JSON.stringify(part.input)));
    if (isResult(part)) return sum(part.content, ofPart);
    if (isDataPart(part)) return 765;
    return isObject(part) && typeof part.value === 'string' ? count(part.value) : 0;
  };
  const ofTool = ({ name, description, inputSchema }: vscode.LanguageModelChatTool): number =>
    8 + sum([name, description, JSON.stringify(inputSchema ?? {})], count);
  const definitions = tools.length ? 1.1 * (16 + sum(tools, ofTool)) : 0;
  const hidden = systemMessage
    ? 4 + count(systemMessage === true ? LIKE_COPILOTS : systemMessage)
    : 0;
  return Math.floor(
    hidden + definitions + sum(messages, ({ content }) => 4 + sum(content, ofPart)),
  );
}
