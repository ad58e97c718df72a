import { refusal } from '../ErrorPattern';
import { callsAsText, isCall, isThinking, type Message } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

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
