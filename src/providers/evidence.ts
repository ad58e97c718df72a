import { messageOf } from '../text/errors';
import { isObject } from '../text/json';

/** What an error tells about itself. */
export interface Evidence {
  /** The HTTP status. VS Code passes none on, so mostly it is read from the message. */
  status?: number;
  /** The names and codes of the error and its causes, and the provider's own words. */
  words: string;
}

/** A provider says what is wrong first. What follows may be a whole request, echoed. */
const MAX_READ = 6000;
const MAX_CAUSES = 4;

const STATUS =
  /(?:failed|status(?:[ _]?code)?|HTTP(?:\/[\d.]+)?|error(?: code)?|invalid|\bcode)\\?["']?[:=]? ?\(?([45]\d\d)\b(?![,.]\d| tokens)|^\W{0,2}([45]\d\d)\b(?![,.]\d| tokens)|\[([45]\d\d) [A-Z]/i;

export function evidenceOf(error: unknown): Evidence {
  let status: number | undefined;
  const words: string[] = [];
  for (let depth = 0; error !== undefined && depth < MAX_CAUSES; depth++) {
    const message = messageOf(error).slice(0, MAX_READ);
    const fields = readFields(error);
    const named = STATUS.exec(message)?.slice(1).find(Boolean);
    status ??= [fields.status, fields.statusCode, fields.code, named]
      .map((value) => (typeof value === 'string' ? Number(value) : value))
      .find((value): value is number => typeof value === 'number' && value >= 400 && value < 600);
    for (const key of ['name', 'code']) {
      if (typeof fields[key] === 'string') words.push(`${key}=${fields[key].slice(0, 100)}`);
    }
    words.push(ownWords(message));
    error = fields.cause;
  }
  return { status, words: words.join('\n') };
}

function readFields(error: unknown): Record<string, unknown> {
  try {
    if (!isObject(error)) return {};
    const { name, code, status, statusCode, cause } = error;
    return { name, code, status, statusCode, cause };
  } catch {
    return {};
  }
}

/** The fields of a body in which a provider speaks. Others, such as `input`, echo the request. */
const SPEAKS =
  /^(message|msg|error|detail|type|code|status|reason|raw|param|loc|quotaId|retryDelay|n_ctx|n_prompt_tokens)$/i;
const BODY_START = /\{\s*["']\w+["']\s*:/;
// A stored message may be cut anywhere, so a body is scanned, not parsed, and a string may be open.
const FIELD = /["'](\w+)["']\s*:\s*(?:"((?:[^"\\]|\\.)*)"?|'((?:[^'\\]|\\.)*)'?|(\d+))/g;
// LM Studio puts a chat template's own complaint in quotes.
const QUOTED = /(?<!\w|template: )(?:"[^"]*"|'[^']*'(?!\w)|`[^`]*`|“[^”]*”)/g;

/** A message without what it only quotes: a tool's description, a schema, the prompt. */
function ownWords(message: string, depth = 0): string {
  const start = depth > 2 ? -1 : message.search(BODY_START);
  // A quoted word or two is a name, such as `tool_use`. More is somebody else's sentence.
  const prose = (start < 0 ? message : message.slice(0, start)).replace(QUOTED, (quoted) =>
    /\s/.test(quoted) ? '""' : quoted,
  );
  if (start < 0) return prose;
  const body = message.slice(start);
  const said = [prose];
  for (const [, key, double, single, digits] of body.matchAll(FIELD)) {
    if (!SPEAKS.test(key!)) continue;
    const text = digits ?? unescape((double ?? single)!);
    said.push(`${key}: ${ownWords(text, depth + 1)}`);
  }
  const end = body.lastIndexOf('}');
  if (end > 0) said.push(ownWords(body.slice(end + 1), 3));
  return said.join('\n');
}

const unescape = (text: string): string =>
  text.replace(/\\(u[\da-f]{4}|.)/gi, (_, escaped: string) => {
    if (escaped.length > 1) return String.fromCharCode(parseInt(escaped.slice(1), 16));
    return 'nrt'.includes(escaped) ? ' ' : escaped;
  });
