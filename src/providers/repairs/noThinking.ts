import { refusal } from '../ErrorPattern';
import { isThinking, mapParts } from '../messages';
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
    ),
  ],
  apply: (request) => mapParts(request, (part) => (isThinking(part) ? [] : part)),
};
