// Repairs for providers that refuse reasoning, or calls without it.
import { refusal } from '../errorPatterns';
import { callsAsText, isCall, isThinking, mapParts, type Message } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

/** Some servers, such as Groq's, send reasoning but refuse the fields in which Copilot returns it. */
export const noThinking: RepairDefinition = {
  name: 'noThinking',
  description: 'do not hand its reasoning back',
  errors: [
    refusal(
      /\bcot_(id|summary)\b|extra_forbidden[^]*^loc: .*\breasoning/,
      /\breasoning(_content)?\b.{0,60}(unsupported|not (permitted|allowed|supported))/,
      /(extra inputs|unknown field|unrecognized).{0,60}\breasoning(_content)?\b/,
      // OpenAI, when it has not stored the reasoning that a request refers to, or cannot decrypt it.
      /Item with id \W?rs_\S* not found|invalid_encrypted_content|encrypted content .{0,80}not be verified/,
    ),
  ],
  apply: (request) => mapParts(request, (part) => (isThinking(part) ? [] : part)),
};

const isUnsigned = ({ content }: Message): boolean =>
  content.some(isCall) && !content.some(isThinking);

/** Gemini 3 and Anthropic want their own signature on each call, and DeepSeek its reasoning. */
export const unsignedAsText: RepairDefinition = {
  name: 'unsignedAsText',
  description: 'give the calls that it did not sign as text',
  errors: [
    refusal(
      /thought[ _]?signature|Expected \W?thinking\W? or|must start with a thinking block/,
      /invalid \W?signature\W? in \W?thinking|reasoning_content.{0,60}(missing|passed back)|missing \W?reasoning_content/,
      /without its required \W?reasoning/,
    ),
  ],
  apply: (request) =>
    request.messages.some(isUnsigned)
      ? { ...request, messages: callsAsText(request.messages, isUnsigned) }
      : request,
  overhead: { perCall: 48 },
};
