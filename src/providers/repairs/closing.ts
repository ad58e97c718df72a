import { MESSAGE_TOKENS } from '../costs';
import { refusal } from '../ErrorPattern';
import { appendUserText, isText } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

const CLOSING = 'Go on from these results. The user has not seen them.';

/** Otherwise a request ends on its results, since Mistral refuses a user's message after them. */
export const closing: RepairDefinition = {
  name: 'closing',
  description: "end on a user's message",
  errors: [
    refusal(
      /(last|final) (message|role|turn).{0,60}(must|should|needs to).{0,40}user|(must|should|requests) end (with|on) a user/,
      /Expected last role.{0,60}got \W?tool|(not|never) end (with|on) a tool|No user query found/,
      /Auto mode needs a prompt/,
    ),
  ],
  apply: (request) =>
    request.messages.at(-1)?.content.some(isText) ? request : appendUserText(request, CLOSING),
  overhead: { perRequest: MESSAGE_TOKENS + CLOSING.length },
  // Copilot's default model picks a real one by the text of the last message, and fails without any.
  isNeededBy: ({ vendor, id }) => vendor === 'copilot' && id === 'auto',
};
