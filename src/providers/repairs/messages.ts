// Repairs for providers that are strict about the order of messages, or about reasoning in them.
import { chatApi } from '../../util/chatApi';
import { MESSAGE_TOKENS } from '../costs';
import { refusedWith } from '../errorPatterns';
import {
  appendUserText,
  callsAsText,
  mapParts,
  withContent,
  type Message,
  isCall,
  isResult,
  isText,
  isThinking,
  isUser,
} from '../messages';
import type { RepairDefinition } from './RepairDefinition';

const CLOSING = 'Go on from these results. The user has not seen them.';

/** By default a request ends on its results, since Mistral refuses a user's message after them. */
export const closing: RepairDefinition = {
  description: "end on a user's message",
  errors: refusedWith(
    /(last|final) (message|role|turn).{0,60}(must|should|needs to).{0,40}user|(must|should|requests) end (with|on) a user/,
    /Expected last role.{0,60}got \W?tool|(not|never) end (with|on) a tool|No user query found/,
    /Auto mode needs a prompt/,
  ),
  apply: (request) =>
    request.messages.at(-1)?.content.some(isText) ? request : appendUserText(request, CLOSING),
  overhead: { perRequest: MESSAGE_TOKENS + CLOSING.length },
};

const FILLER = { user: 'Hi.', assistant: 'OK.' };
const FILLER_TOKENS = MESSAGE_TOKENS + FILLER.assistant.length;

/** The chat templates of Mistral, Gemma and Llama, and Gemini's and DeepSeek's own checks. */
export const alternates: RepairDefinition = {
  description: 'have roles that take turns',
  errors: refusedWith(
    /(roles?|messages?|turns?|requests).{0,60}alternat(e|ing)\b|(successive|consecutive) (\w+ ){0,3}messages/,
    /Unexpected role \W?user\W? after role|function (call|response) turn comes immediately after/,
  ),
  apply: (request) => ({ ...request, messages: alternateRoles(request.messages) }),
  // Merging saves more than it adds. A filler can open the request, and follow each result.
  overhead: { perRequest: FILLER_TOKENS, perCall: FILLER_TOKENS },
};

/** Merges neighbours of one role, and adds fillers where that is not enough. */
function alternateRoles(messages: readonly Message[]): Message[] {
  const { LanguageModelChatMessage: Message } = chatApi;
  const all = messages[0] && !isUser(messages[0]) ? [Message.User(FILLER.user)] : [];
  for (const message of messages) {
    const last = all.at(-1);
    if (!last || last.role !== message.role) all.push(message);
    else if (isResult(last.content[0]) && !isResult(message.content[0])) {
      all.push(Message.Assistant(FILLER.assistant), message);
    } else all[all.length - 1] = merge(last, message);
  }
  return all;
}

/** Copilot makes a message of each text part of the user's, so the texts become one. */
function merge(first: Message, second: Message): Message {
  const parts: unknown[] = [...first.content, ...second.content];
  const texts = parts.filter(isText).map(({ value }) => value);
  // Reasoning has to open the assistant's message. Any that follows a call stays there.
  const opening = parts.filter((part, i) => isThinking(part) && !parts.slice(0, i).some(isCall));
  const merged = withContent(first, [
    ...opening,
    ...(texts.length ? [new chatApi.LanguageModelTextPart(texts.join('\n\n'))] : []),
    ...parts.filter((part) => !isText(part) && !opening.includes(part)),
  ]);
  if (first.name !== second.name) merged.name = undefined;
  return merged;
}

/** Some servers, such as Groq's, send reasoning but refuse the fields in which Copilot returns it. */
export const noThinking: RepairDefinition = {
  description: 'do not hand its reasoning back',
  errors: refusedWith(
    /\bcot_(id|summary)\b|extra_forbidden[^]*^loc: .*\breasoning/,
    /\breasoning(_content)?\b.{0,60}(unsupported|not (permitted|allowed|supported))/,
    /(extra inputs|unknown field|unrecognized).{0,60}\breasoning(_content)?\b/,
    // OpenAI, when it has not stored the reasoning that a request refers to, or cannot decrypt it.
    /Item with id \W?rs_\S* not found|invalid_encrypted_content|encrypted content .{0,80}not be verified/,
  ),
  apply: (request) => mapParts(request, (part) => (isThinking(part) ? [] : part)),
};

const isUnsigned = ({ content }: Message): boolean =>
  content.some(isCall) && !content.some(isThinking);

/** Gemini 3 and Anthropic want their own signature on each call, and DeepSeek its reasoning. */
export const unsignedAsText: RepairDefinition = {
  description: 'give the calls that it did not sign as text',
  errors: refusedWith(
    /thought[ _]?signature|Expected \W?thinking\W? or|must start with a thinking block/,
    /invalid \W?signature\W? in \W?thinking|reasoning_content.{0,60}(missing|passed back)|missing \W?reasoning_content/,
    /without its required \W?reasoning/,
  ),
  apply: (request) =>
    request.messages.some(isUnsigned)
      ? { ...request, messages: callsAsText(request.messages, isUnsigned) }
      : request,
  overhead: { perCall: 48 },
};
