import { NOT_READ } from '../errorPatterns';
import type { ErrorText } from '../errorText';
import { listFiles } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

const MAX_ATTEMPTS = 8;
/** The share of a request that is tried next, when a provider gives no figures. */
const SHRINK_STEP = 0.6;
/** Our count and the provider's are not in the same ratio for every text. */
const SAFETY = 0.95;
/** An upper bound for text, so a body that is larger than this consists mostly of files. */
const BYTES_PER_TOKEN = 8;

/** A gateway's limit on the size of a body says nothing about the model. */
const isAboutBytes = ({ status, words }: ErrorText): boolean =>
  /\d ?(bytes|[KMG]i?B)\b|number of bytes/i.test(words) ||
  (!/token/i.test(words) &&
    (status === 413 || /(entity|payload|request)[ _]too[ _]large/i.test(words)));

const LIMIT = [
  /(?:>|must be <=|no more than) (\d+)/,
  /(\d+) maximum context length/,
  /n_ctx: (\d+)/,
  /Range of input length should be \[\d+, (\d+)/,
  /(?:context (?:length|size|window)|max\w* (?:model|prompt|input) length|limit|allowed|max size|max_model_len)(?: is| of)?(?: only)?:? \(?(\d+)/i,
];
const SENT = [
  /(\d+) (?:in (?:the|your) (?:messages|prompt)|of text input|input tokens|`inputs` tokens)/,
  /n_prompt_tokens: (\d+)/,
  /(\d+) (?:tokens |\+ \d+ )?>/,
  /(?:resulted in|requested|contains|token count|(?:prompt|input) length|(?:prompt|input|request) (?=\()|\(length|keep the first)(?: of| about| at least)?:? ?\(?(\d+)/i,
];
/** The tokens that were reserved for the response, where the window has to hold that too. */
const RESERVED = [
  /(\d+) (?:in the (?:completion|output)|for the completion|output tokens|`max_new_tokens`)/,
  /\d \+ (\d+) >/,
  /is too large: (\d+)/,
];

/** The input tokens that a provider takes and that it got, as far as its error names them. */
export function parseOverflow(error: ErrorText): { limit?: number; sent?: number } {
  if (isAboutBytes(error)) return {};
  const plain = error.words.replace(/(?<=\d),(?=\d{3}\b)/g, '');
  const first = (patterns: RegExp[]): number =>
    Number(patterns.map((pattern) => pattern.exec(plain)?.[1]).find(Boolean) ?? 0);
  const limit = first(LIMIT) - first(RESERVED);
  const sent = first(SENT) + first([/(\d+) (?:in the functions|of tool input)/]);
  return { ...(limit > 0 && { limit }), ...(sent > 0 && { sent }) };
}

/** The model takes less than it declares. The prompt is planned again, for a smaller window. */
export const smallerWindow: RepairDefinition = {
  description: 'are fitted to a smaller window',
  errors: [
    { kind: 'tooLong', wordings: [/Request too large for .{0,200}TPM/] },
    {
      kind: 'tooLong',
      statuses: /413/,
      wordings: [
        /(prompt|input|request|conversation)( (?!image|file)\w+)? (is |was )?too (long|large)|too large for model/,
        /context_(length|window)_exceeded|max_prompt_tokens|exceed_context_size|request_too_large|tokens_limit_reached/,
        /(exceed|greater than|longer than|overflow).{0,60}(context[ _](length|window|size|limit)|model('s)? (max\w* )?length|max_model_len|token limit)/,
        /(prompt|input) (token count|tokens|length).{0,40}exceed|context (length|window|size).{0,30}(exceed|overflow|of only)/,
        /maximum (context|prompt) length|Range of input length|reduce the length of the (messages|prompt)/,
        /too many input tokens|prompt exceeds max length|`inputs` tokens \+ `max_new_tokens` must be/,
      ],
      unlessStatus: NOT_READ,
    },
  ],
  apply: (request) => request,

  async chooseSettings({ error, request, attempts, countTokens }) {
    if (attempts.length >= MAX_ATTEMPTS) return undefined;
    const tokens = await countTokens();
    // Where files make up most of the bytes, leaving one of them out helps more.
    const fileBytes = listFiles(request).reduce((sum, { data }) => sum + data.length, 0);
    if (isAboutBytes(error) && fileBytes > tokens * BYTES_PER_TOKEN) return undefined;
    const { limit, sent } = parseOverflow(error);
    let share = SHRINK_STEP;
    if (limit && sent && limit < sent) share = (SAFETY * limit) / sent;
    else if (limit && limit < tokens) share = (SAFETY * limit) / tokens;
    return { window: Math.max(1, Math.floor(tokens * share)) };
  },

  // The size that worked depends on one chat's content, so others get the provider's own figure.
  forAllChats(error) {
    const { limit } = parseOverflow(error);
    return limit ? { window: limit } : undefined;
  },
  holdsInChat: (error, isRecent) => isRecent && !isAboutBytes(error),
};
