import { getErrorMessage, unlessThrown } from '../util/errors';

/** The parts of an error by which it is classified. */
export interface ErrorText {
  /** The HTTP status. VS Code passes none on, so mostly it is read from the message. */
  status?: number;
  /** The status is a field of the error, and was not read from its message. */
  isStatusCertain: boolean;
  /** The wait that a header or a field asks for. */
  waitMs?: number;
  /** The names and codes of the error and its causes, and the provider's own words. */
  words: string;
}

/** A provider says what is wrong first. What follows may be a whole request, echoed. */
const MAX_READ = 6000;
const MAX_CAUSES = 4;

const STATUS =
  /(?:failed|status(?:[ _]?code)?|HTTP(?:\/[\d.]+)?|error(?: code)?|invalid|\bcode)\\?["']?[:=]? ?\(?([45]\d\d)\b(?![,.]\d| tokens)|^\W{0,2}([45]\d\d)\b(?![,.]\d| tokens)|\[([45]\d\d) [A-Z]/i;

/** Copilot puts this before the body of every 422, whatever that says. */
const COPILOT_422 = /^Filtered by Responsible AI Service\n\n/;

/** Reads an error and its causes. It takes anything, and never throws. */
export function readError(error: unknown): ErrorText {
  const words: string[] = [];
  let carried: number | undefined;
  let named: number | undefined;
  let waitMs: number | undefined;
  for (let depth = 0; error !== undefined && depth < MAX_CAUSES; depth++) {
    const message = getErrorMessage(error).slice(0, MAX_READ);
    const read = (key: string): unknown => readField(error, key);
    carried ??= findStatus(['status', 'statusCode', 'code'].map(read));
    named ??= COPILOT_422.test(message) ? 422 : findStatus(STATUS.exec(message)?.slice(1));
    waitMs ??= readRetryAfter(read('retryAfter'), read('headers'));
    for (const key of ['name', 'code']) {
      const value = read(key);
      if (typeof value === 'string') words.push(`${key}=${value.slice(0, 100)}`);
    }
    for (const text of [message, read('body')]) {
      if (typeof text === 'string') words.push(removeQuotes(text.slice(0, MAX_READ)));
    }
    error = read('cause');
  }
  return { status: carried ?? named, isStatusCertain: !!carried, waitMs, words: words.join('\n') };
}

/** A getter or a proxy may throw. */
const readField = (object: unknown, key: string): unknown =>
  unlessThrown(() => Reflect.get(Object(object), key));

export const findStatus = (values: unknown[] = []): number | undefined =>
  values
    .map((value) => (typeof value === 'string' ? Number(value) : value))
    .find((value): value is number => typeof value === 'number' && value >= 400 && value < 600);

/** Copilot's `retryAfter` is in milliseconds. The header `Retry-After` has seconds or a date. */
function readRetryAfter(retryAfter: unknown, headers: unknown): number | undefined {
  const [ms, after] = ['retry-after-ms', 'retry-after'].map((name) => readField(headers, name));
  const waits = [retryAfter, Number(ms), Number(after) * 1000, Date.parse(`${after}`) - Date.now()];
  return waits.find((wait): wait is number => typeof wait === 'number' && wait >= 0);
}

/** The fields of a body that hold the provider's own words. Others, such as `input`, echo the request. */
const OWN_FIELDS =
  /^(message|msg|error|detail|type|code|status|reason|raw|param|loc|quotaId|retryDelay|error_type|n_ctx|n_prompt_tokens)$/i;
const BODY_START = /\{\s*["']\w+["']\s*:/;
// A stored message may be cut anywhere, so a body is scanned, not parsed, and a string may be open.
const FIELD = /["'](\w+)["']\s*:\s*(?:"((?:[^"\\]|\\.)*)"?|'((?:[^'\\]|\\.)*)'?|(\d+))/g;
// LM Studio puts a chat template's own complaint in quotes.
const QUOTED = /(?<!\w|template: )(?:"[^"]*"|'[^']*'(?!\w)|`[^`]*`|“[^”]*”)/g;
/** Such as `tool_use` or `tool calling`. Anything longer is somebody else's sentence. */
const QUOTED_NAME = /^\S*$|^`\w+ \w+`$/;
/** The path of the field that a server built on Pydantic refuses. */
const LOCATION = /["']loc["']: ?[[(]([^\])]{1,200})/;

/** A message without what it only quotes: a tool's description, a schema, the prompt. */
function removeQuotes(message: string, depth = 0): string {
  const start = depth > 2 ? -1 : message.search(BODY_START);
  const prose = (start < 0 ? message : message.slice(0, start)).replace(QUOTED, (quoted) =>
    QUOTED_NAME.test(quoted) ? quoted : '""',
  );
  if (start < 0) return prose;
  const body = message.slice(start);
  const said = [prose];
  for (const [, key, double, single, digits] of body.matchAll(FIELD)) {
    if (!OWN_FIELDS.test(key!)) continue;
    const text = digits ?? unescape((double ?? single)!);
    said.push(`${key}: ${removeQuotes(text, depth + 1)}`);
  }
  const location = LOCATION.exec(body)?.[1];
  if (location) said.push(`loc: ${location}`);
  const end = body.lastIndexOf('}');
  if (end > 0) said.push(removeQuotes(body.slice(end + 1), 3));
  return said.join('\n');
}

const unescape = (text: string): string =>
  text.replace(/\\(u[\da-f]{4}|.)/gi, (_, escaped: string) => {
    if (escaped.length > 1) return String.fromCharCode(parseInt(escaped.slice(1), 16));
    return 'nrt'.includes(escaped) ? ' ' : escaped;
  });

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
  if (amounts.length) return Math.ceil(amounts.reduce((sum, ms) => sum + ms));
  // A bare number was quoted from a `Retry-After` header, so it is in seconds.
  return /^\d+(?![\d\-:]| ?[a-z])/i.test(text) ? parseFloat(text) * 1000 : undefined;
}
