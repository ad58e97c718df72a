const UNIT_MS = { ms: 1, mil: 1, s: 1000, m: 60_000, h: 3_600_000 };
const WAIT =
  /(?:again in|retry(?:ing)?[ _-]?(?:in|after|delay)|wait(?: for)?|resets? in):? (?:about |~)?(\d.{0,40})/i;
const AMOUNT = /(\d+(?:\.\d+)?) ?(ms|mil|s|m|h)[a-z]*(?:,? (?:and )?)?/giy;

/** The wait that a provider asks for, as in `try again in 1m2.5s` or `retry after 7 seconds`. */
export function parseWait(words: string): number | undefined {
  const text = WAIT.exec(words)?.[1];
  if (!text) return undefined;
  const amounts = [...text.matchAll(AMOUNT)].map(
    ([, amount, unit]) => Number(amount) * UNIT_MS[unit!.toLowerCase() as keyof typeof UNIT_MS],
  );
  // A bare number is a `Retry-After` header's, in seconds.
  if (!amounts.length) {
    return /^\d+(?![\d\-:]| ?[a-z])/i.test(text) ? parseFloat(text) * 1000 : undefined;
  }
  return Math.ceil(amounts.reduce((sum, ms) => sum + ms));
}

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
/** Where one window holds the response too, the room that was asked for it is not the input's. */
const RESERVED = [
  /(\d+) (?:in the (?:completion|output)|for the completion|output tokens|`max_new_tokens`)/,
  /\d \+ (\d+) >/,
  /is too large: (\d+)/,
];

/** A size in bytes says nothing about a window. */
export const BYTES = /\d ?(bytes|[KMG]i?B)\b|number of bytes/i;

/** The input tokens that a provider takes and that it got, as far as it names them. */
export function parseOverflow(words: string): { limit?: number; sent?: number } | undefined {
  const plain = words.replace(/(?<=\d),(?=\d{3}\b)/g, '');
  const first = (patterns: RegExp[]): number =>
    Number(patterns.map((pattern) => pattern.exec(plain)?.[1]).find(Boolean) ?? 0);
  if (BYTES.test(plain)) return undefined;
  const limit = first(LIMIT) - first(RESERVED);
  const sent = first(SENT) + first([/(\d+) (?:in the functions|of tool input)/]);
  if (limit <= 0 && !sent) return undefined;
  return { ...(limit > 0 && { limit }), ...(sent > 0 && { sent }) };
}
