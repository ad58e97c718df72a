import type { Dialect } from './dialect';
import { evidenceOf, type Evidence } from './evidence';
import { overflowIn, waitIn } from './faultFigures';

/** Why a model gave no response. */
export type FaultKind =
  | 'quota'
  | 'rateLimit'
  | 'permission'
  | 'unavailable'
  | 'filtered'
  | 'tooLong'
  | 'refused'
  | 'outage'
  | 'stalled'
  | 'other';

/** A change to a request that may make a provider take it. */
export type Repair = 'window' | keyof Dialect;

export interface Diagnosis {
  kind: FaultKind;
  /** For the user. */
  advice?: string;
  /** The same request may well succeed in a moment. */
  retry?: true;
  /** The wait that the message names, however long. */
  waitMs?: number;
  repair?: Repair;
  /** Input tokens, as the provider counts them, if it names them. */
  overflow?: { limit?: number; sent?: number };
}

/** A response's stream went silent. */
export class StalledError extends Error {
  override readonly name = 'StalledError';

  constructor(ms: number) {
    super(`The model sent nothing for ${ms} ms.`);
  }
}

/** A row applies if the error has one of its statuses, or says its words. */
interface Row extends Pick<Diagnosis, 'kind' | 'advice' | 'retry' | 'repair'> {
  status?: RegExp;
  says?: RegExp;
  /** The statuses under which the words don't count. */
  unless?: RegExp;
}

const anyOf = (...wordings: RegExp[]): RegExp =>
  new RegExp(wordings.map(({ source }) => source).join('|'), 'im');

/** The request itself is at fault, so words about anything else are an echo of it. */
const BAD_REQUEST = /400|413|422/;
/** The request was never read. 500 is not among these: local servers answer it to a bad request. */
const NOT_READ = /40[1-3]|429|50[2-4]|529/;
/** For words so common that they count only under a 400 or its like. */
const NO_BAD_REQUEST = /undefined|40[1-8]|429|5../;

const REFUSED = 'The provider refused the request. Start a new chat, or choose another model.';
const NO_PERMISSION =
  'This extension has no permission to use the model. Sign in or allow it, then try again.';
const UNREACHABLE = 'The model could not be reached, or broke off. Try again in a moment.';
const QUOTA =
  'Your quota for this model is used up. Choose another model, or wait until it resets.';
const RATE_LIMITED =
  'The model is rate limited. Wait a moment and try again, or choose another model.';
const TOO_LONG = 'The request is too long for the model. Start a new chat, or attach less.';

const repairedBy = (repair: Repair, ...wordings: RegExp[]): Row => ({
  kind: 'refused',
  advice: REFUSED,
  repair,
  says: anyOf(...wordings),
  unless: NOT_READ,
});

/** The first row that applies wins. Most errors are plain ones, so only their text tells. */
const ROWS: Row[] = [
  { kind: 'stalled', advice: UNREACHABLE, retry: true, says: /^The model sent nothing for \d/m },

  // VS Code's and Copilot's own names are certain, whatever the message says.
  { kind: 'quota', advice: QUOTA, says: /ChatQuotaExceeded/, status: /402/ },
  {
    kind: 'permission',
    advice: NO_PERMISSION,
    says: /^code=NoPermissions|^Language model \S+ cannot be used by/m,
  },
  {
    kind: 'permission',
    advice: 'Requests to the model are blocked for now. Try again later, or choose another model.',
    says: /^code=Blocked|extension has been temporarily blocked/m,
  },

  // A complaint about a tool's definition repeats its name and texts, which may say anything.
  {
    kind: 'refused',
    advice: REFUSED,
    says: /Invalid schema for|\b(tools|functions|function_?declarations)(\[\d+\]|\.\d+)/i,
    unless: NO_BAD_REQUEST,
  },

  // A spent quota often comes as a 429, and from Anthropic and Qwen as a 400.
  {
    kind: 'quota',
    advice: QUOTA,
    says: anyOf(
      /credit balance is too low|insufficient[ _](account )?(balance|credits?|funds)|Arrearage/,
      /reached your (specified )?[\w ]{0,20}usage limits?|billing[ _]hard[ _]limit|FreeTierOnly/,
      // A day's allowance will not be back within a turn, nor one of 0 ever.
      /quotaId: \w*PerDay|metric.{0,200}limit: 0\b|\((TPD|RPD)\)|(requests|tokens|models)[ -]per[ -](day|month)/,
    ),
  },
  // No wait lets through a request that is larger than a whole minute's allowance.
  {
    kind: 'tooLong',
    advice: TOO_LONG,
    repair: 'window',
    says: /Request too large for .{0,200}TPM/,
  },
  // Gemini and Qwen call the allowance of a minute a quota, in OpenAI's words for a spent one.
  {
    kind: 'rateLimit',
    advice: RATE_LIMITED,
    retry: true,
    says: /quotaId: \w*PerMinute|quota.{0,300}(per[ _-]?min|retry in \d|#token-limit)|Throttling\./is,
    unless: BAD_REQUEST,
  },
  {
    kind: 'quota',
    advice: QUOTA,
    says: anyOf(
      /insufficient_quota|exceeded your (current|monthly) quota|quota[ _](is |has been )?(exceeded|exhausted)/,
      /(monthly|weekly|daily|spend(ing)?|usage) (\w+ ){0,3}(limit|quota|allowance|cap)\b|out of credits|payment required/,
    ),
    unless: BAD_REQUEST,
  },
  // Copilot gives a 503 the name of a rate limit too.
  {
    kind: 'rateLimit',
    advice: RATE_LIMITED,
    retry: true,
    status: /429/,
    says: /rate[ _-]?limit|too many requests|RESOURCE_EXHAUSTED|resource has been exhausted/i,
    unless: BAD_REQUEST,
  },

  {
    kind: 'filtered',
    advice: "The model's content filter stopped the response. Try rephrasing the question.",
    says: anyOf(
      /got filtered|filtered as |Model declined to respond|Responsible ?AI/,
      /content[ _](filter|(management )?policy)|violating our usage polic|Content Exists Risk/,
      /data_?inspection_?failed|inappropriate content|PROHIBITED_CONTENT|blocked due to (SAFETY|RECITATION)/,
    ),
  },
  {
    kind: 'tooLong',
    advice: "The response reached the model's length limit. Ask for the rest, or for less at once.",
    says: /Response too long/i,
    unless: BAD_REQUEST,
  },

  // Before overflow, since an image too can "exceed the maximum".
  repairedBy(
    'noImages',
    /(invalid|unsupported|process|decode|many|support|variant|allowed) \W?(\w+ ){0,3}image(s|_url)?\b/,
    /\bimage(s|_url)?\b.{0,80}(support|exceed|valid|too large|not match|allowed|may be provided)/,
    /not a multimodal model|(vision|multi-?modal).{0,30}not (enabled|supported)|not support (vision|multi-?modal)/,
    /invalid_image|image_parse_error|\.image\.source|required for image input/,
  ),
  {
    kind: 'tooLong',
    advice: TOO_LONG,
    repair: 'window',
    status: /413/,
    says: anyOf(
      /(prompt|input|request|conversation)( \w+)? (is |was )?too (long|large)|too large for model/,
      /context_length_exceeded|max_prompt_tokens|exceed_context_size|request_too_large|tokens_limit_reached/,
      /(exceed|greater than|longer than|overflow).{0,60}(context[ _](length|window|size|limit)|model('s)? (max\w* )?length|max_model_len|token limit)/,
      /(prompt|input) (token count|tokens|length).{0,40}exceed|context (length|window|size).{0,30}(exceed|overflow|of only)/,
      /maximum (context|prompt) length|Range of input length|reduce the length of the (messages|prompt)/,
    ),
    unless: NOT_READ,
  },
  // Mistral's rule, also in vLLM when it serves Mistral's models.
  repairedBy('shortIds', /tool.?call.?ids?\b.{0,160}(length of 9|length 9|9 (alphanumeric|char))/),
  // Gemini 3 and Anthropic want their own signature on each call, and DeepSeek its reasoning.
  repairedBy(
    'unsignedAsText',
    /thought[ _]?signature|Expected \W?thinking\W? or|must start with a thinking block/,
    /invalid \W?signature\W? in \W?thinking|reasoning_content.{0,60}(missing|passed back)|missing \W?reasoning_content/,
    /without its required \W?reasoning/,
  ),
  // Many models cannot be forced while they reason, and some servers cannot force at all.
  repairedBy(
    'asksInWords',
    /tool[_ ]choice.{0,100}(forces|requires|support|incompatible|not allowed|must be)|(support|invalid).{0,60}tool[_ ]choice/,
    /forced (function|tool) (calling|use).{0,80}support/,
  ),
  repairedBy(
    'closing',
    /(last|final) (message|role|turn).{0,60}(must|should|needs to).{0,40}user|(must|should|requests) end (with|on) a user/,
    /Expected last role.{0,60}got \W?tool|(not|never) end (with|on) a tool|No user query found/,
  ),
  // The chat templates of Mistral, Gemma and Llama, and Gemini's and DeepSeek's own checks.
  repairedBy(
    'alternates',
    /(roles?|messages?|turns?|requests).{0,60}alternat(e|ing)\b|(successive|consecutive) (\w+ ){0,3}messages/,
    /Unexpected role \W?user\W? after role|function (call|response) turn comes immediately after/,
  ),

  // Whatever else a 400 says about an image, the request may do without it.
  { ...repairedBy('noImages', /\bimage(s|_url)?\b/), unless: NO_BAD_REQUEST },

  // Copilot fetches a new token for the next request.
  {
    kind: 'outage',
    advice: NO_PERMISSION,
    retry: true,
    says: /token expired or invalid/i,
    unless: BAD_REQUEST,
  },
  // Gemini answers 400 to a wrong key, and Copilot passes on a 401's words with no status.
  {
    kind: 'permission',
    advice: NO_PERMISSION,
    status: /40[13]/,
    says: anyOf(
      /(invalid|incorrect|missing|no) (x-)?api[ _-]?key|api[ _-]?key.{0,30}(invalid|not valid|expired)/,
      /authentication[ _](error|fail)|^(\w+: )?(unauthorized|forbidden)\b|PERMISSION_DENIED|permission_error/,
    ),
  },
  {
    kind: 'unavailable',
    advice: 'The model is not available. Choose another model.',
    status: /404|410/,
    says: anyOf(
      /^code=NotFound|model_not_(found|supported)|invalid[ _]model\b|no models loaded/,
      // Copilot passes on a 404's body alone.
      /^Not Found$|no endpoints (available|found)/,
      /\bmodel:? (\S+ )?(is |was |does |has been )?(not (found|exist)|decommissioned)|requested model is not supported/,
    ),
  },
  { kind: 'outage', advice: UNREACHABLE, retry: true, status: /408/ },
  {
    kind: 'refused',
    advice: REFUSED,
    status: /4../,
    says: /invalid_request_error|INVALID_ARGUMENT/,
  },
  {
    kind: 'outage',
    advice: UNREACHABLE,
    retry: true,
    status: /5../,
    says: anyOf(
      /no choices|server[ _](had an )?error|overloaded|(service|temporarily) unavailable|bad gateway|internal error/,
      /terminated|socket hang up|fetch failed|failed to fetch|network ?error|premature|timed out|gateway time-?out/,
      /connection (was )?(reset|closed|lost|error|refused)|net::ERR_|ECONN|ETIMEDOUT|EPIPE|EAI_AGAIN|ENOTFOUND|UND_ERR_/,
      // Copilot's words for whatever it has no words for.
      /Error on conversation request|check your firewall rules|not connected to the internet/,
    ),
  },
];

function applies(row: Row, { status, words }: Evidence): boolean {
  const has = (statuses?: RegExp): boolean => !!statuses?.test(String(status));
  return has(row.status) || (!has(row.unless) && !!row.says?.test(words));
}

/** What a model's error means, and what may cure it. It takes anything, and never throws. */
export function diagnose(error: unknown): Diagnosis {
  const evidence = evidenceOf(error);
  const row = ROWS.find((one) => applies(one, evidence));
  if (!row) return { kind: 'other' };
  const { kind, advice, retry, repair } = row;
  const waitMs = retry && waitIn(evidence.words);
  const overflow = repair === 'window' && overflowIn(evidence.words);
  return {
    kind,
    advice,
    ...(retry && { retry }),
    ...(waitMs !== undefined && { waitMs }),
    ...(repair && { repair }),
    ...(overflow && { overflow }),
  };
}
