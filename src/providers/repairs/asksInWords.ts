import { refusal } from '../ErrorPattern';
import { appendUserText } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

/** Many models cannot be forced to call a tool while they reason, and some servers cannot at all. */
export const asksInWords: RepairDefinition = {
  name: 'asksInWords',
  description: 'ask for a tool in words',
  errors: [
    refusal(
      /tool[_ ]choice.{0,100}(forces|requires|support|incompatible|not allowed|must be)|(support|invalid).{0,60}tool[_ ]choice/,
      /forced (function|tool) (calling|use).{0,80}support/,
    ),
  ],
  apply: (request) =>
    request.forced
      ? appendUserText(
          { ...request, forced: false },
          `Call the tool ${request.tools[0]!.name} now.`,
        )
      : request,
  overhead: { perRequest: 48 },
};
