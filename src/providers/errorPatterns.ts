// VS Code passes on no status, so mostly only an error's text tells what it means. The first pattern
// that matches wins. The patterns of the repairs are tried between the two lists below.
import vscode = require('vscode');
import type { ErrorText } from './errorText';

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

/** How one sort of error is recognised, and what it means. */
export interface ErrorPattern {
  kind: FaultKind;
  /** What the user can do about it. Default: the advice for its kind. */
  advice?(): string;
  /** The same request may well succeed in a moment. Outages, rate limits and stalls need not say so. */
  retry?: true;
  /** An error with one of these HTTP statuses matches, whatever it says. */
  statuses?: RegExp;
  /** So does one that has any of these words, in upper or lower case. */
  wordings?: readonly RegExp[];
  /** The statuses under which the words don't count. A missing status is `undefined`. */
  unlessStatus?: RegExp;
  /** Other words beside which they don't count. */
  unlessWords?: RegExp;
}

/** With these statuses, words such as "rate limit" can only be a quotation from the request. */
const BAD_REQUEST = /400|413|422/;
/** The request was never read. 500 is not among these: local servers answer it to a bad request. */
export const NOT_READ = /40[1-3]|429|50[2-4]|529/;
/** For words so common that they count only under a 400 or its like. */
export const NOT_BAD_REQUEST = /undefined|40[1-8]|429|5../;

/** A provider has read the request, and refuses it in any of these words. */
export const refusedWith = (...wordings: RegExp[]): ErrorPattern[] => [
  { kind: 'refused', wordings, unlessStatus: NOT_READ },
];

/** What these statuses can mean. One that the error carries itself overrules any words. */
const KINDS_BY_STATUS: Record<number, readonly FaultKind[]> = {
  401: ['permission', 'quota'],
  429: ['rateLimit', 'quota', 'tooLong'],
  502: ['outage', 'rateLimit'],
  503: ['outage', 'rateLimit'],
  504: ['outage'],
  529: ['outage'],
};

export function matches(pattern: ErrorPattern, text: ErrorText): boolean {
  const { status, isStatusCertain, words } = text;
  if (isStatusCertain && KINDS_BY_STATUS[status!]?.includes(pattern.kind) === false) return false;
  const hasStatus = (statuses?: RegExp): boolean => !!statuses?.test(String(status));
  if (hasStatus(pattern.statuses)) return true;
  if (hasStatus(pattern.unlessStatus) || pattern.unlessWords?.test(words)) return false;
  return !!pattern.wordings?.some((one) => new RegExp(one, `im${one.flags}`).test(words));
}

/** Errors that no change to the request can cure, whatever else they mention. */
export const BEFORE_REPAIRS: readonly ErrorPattern[] = [
  { kind: 'stalled', wordings: [/^name=StalledError$|^The model sent nothing for \d/] },

  // VS Code's and Copilot's own names are certain, whatever the message says.
  { kind: 'quota', statuses: /402/, wordings: [/ChatQuotaExceeded/] },
  { kind: 'permission', wordings: [/^code=NoPermissions|^Language model \S+ cannot be used by/] },
  {
    kind: 'permission',
    advice: () =>
      vscode.l10n.t(
        'Requests to the model are blocked for now. Try again later, or choose another model.',
      ),
    wordings: [/^code=Blocked|extension has been temporarily blocked/],
  },

  // The model wrote a call that its server could not parse. The error quotes that call.
  {
    kind: 'other',
    advice: () =>
      vscode.l10n.t(
        'The model wrote a tool call that could not be read. Try again, or choose another model.',
      ),
    retry: true,
    wordings: [
      /tool_use_failed|output_parse_failed|Failed to call a function|tool call validation failed/,
      /(error parsing|(failed|unable) to parse) (the )?(tool|function)[ _](call|parameter)|tool call parsing failed/,
      /MALFORMED_FUNCTION_CALL|invalid sequence as part of ToolUse/,
    ],
  },

  // A complaint about a tool's definition repeats its name and texts, which may say anything.
  {
    kind: 'refused',
    wordings: [/Invalid schema for|\b(tools|functions|function_?declarations)(\[\d+\]|\.\d+)/],
    unlessStatus: NOT_BAD_REQUEST,
  },

  // A spent quota often comes as a 429, and from Anthropic and Qwen as a 400.
  {
    kind: 'quota',
    wordings: [
      /credit balance is too low|insufficient[ _](account )?(balance|credits?|funds)|Arrearage/,
      /reached your (specified )?[\w ]{0,20}usage limits?|billing[ _]hard[ _]limit|FreeTierOnly/,
      /requires more credits|account is in good standing|depleted your .{0,20}credits|Key limit exceeded/,
      // A daily limit, or a limit of 0, will not reset while the turn waits.
      /quotaId: \w*PerDay|metric.{0,200}limit: 0\b|\((TPD|RPD)\)|(requests|tokens|models)[ -]per[ -](day|month)/,
    ],
  },
  // Gemini and Qwen word their limit per minute as OpenAI words a spent quota.
  {
    kind: 'rateLimit',
    wordings: [
      /quotaId: \w*PerMinute|quota.{0,300}(per[ _-]?min|retry in \d|#token-limit)|Throttling\./s,
    ],
    unlessStatus: BAD_REQUEST,
  },
  {
    kind: 'quota',
    wordings: [
      /insufficient[ _]quota|exceeded your (current|monthly) (token )?quota|quota[ _](is |has been )?(exceeded|exhausted)/,
      /(monthly|weekly|daily|spend(ing)?|usage) (\w+ ){0,3}(limit|quota|allowance|cap)\b|out of credits|payment required/,
    ],
    unlessStatus: BAD_REQUEST,
  },
  // Bedrock's "too many tokens" is about a minute, not about the window, and can come as a 400.
  { kind: 'rateLimit', wordings: [/ThrottlingException|Too many \w+, please wait/] },

  {
    kind: 'filtered',
    wordings: [
      /got filtered|filtered as |Model declined to respond|Responsible ?AI(?! Service\n)/,
      /content[ _](filter|(management )?policy)|violating our usage polic|violates usage guidelines|Content Exists Risk/,
      /data_?inspection_?failed|inappropriate content|PROHIBITED[ _]CONTENT|flagged (by|for)|blocked due to (SAFETY|RECITATION)/,
    ],
  },
  {
    kind: 'tooLong',
    advice: () =>
      vscode.l10n.t(
        "The response reached the model's length limit. Ask for the rest, or for less at once.",
      ),
    wordings: [/Response too long/],
    unlessStatus: BAD_REQUEST,
  },

  // Copilot gives a 503 the name of a rate limit too. No wait lets through a request that is larger
  // than a whole minute's allowance, so that one is left to the repair of the window.
  {
    kind: 'rateLimit',
    wordings: [
      /rate[ _-]?limit|too many requests|RESOURCE[ _]EXHAUSTED|resource has been exhausted|concurrency limit/,
    ],
    unlessWords: /Request too large for .{0,200}TPM/,
    unlessStatus: BAD_REQUEST,
  },
];

/** What is left when no repair knows the error. */
export const AFTER_REPAIRS: readonly ErrorPattern[] = [
  { kind: 'rateLimit', statuses: /429/ },

  // Copilot words every 422 as filtered. Other servers use that status for an invalid request.
  {
    kind: 'refused',
    wordings: [
      /valid|deserializ|extra[ _](inputs|fields|forbidden)|field required|missing|unknown (field|variant)/,
      /expected|(must|should) (be|have)|unsupported|not (support|permitted)|value_error|wrong_api_format/,
    ],
    unlessStatus: /^(?!422)/,
  },
  { kind: 'filtered', wordings: [/Filtered by Responsible AI/] },

  // A retry helps, since Copilot fetches a new token for the next request.
  {
    kind: 'outage',
    advice: () => vscode.l10n.t('The sign-in has expired. Sign in again, then try again.'),
    wordings: [/token expired or invalid/],
    unlessStatus: BAD_REQUEST,
  },
  // Gemini answers 400 to a wrong key, and Copilot passes on a 401's words with no status.
  {
    kind: 'permission',
    statuses: /40[13]/,
    wordings: [
      /(invalid|incorrect|missing|no|wrong) (x-)?api[ _-]?key|api[ _-]?key.{0,30}(invalid|not valid|expired|not found|missing|leaked)/,
      /authentication[ _](error|fail)|^(\w+: )?(unauthorized|forbidden)\b|PERMISSION_DENIED|permission_error/,
      /No (cookie )?auth credentials|Missing Authentication|invalid (subscription key|bearer token)|provide an API key/,
      /AccessDeniedException|(don't|does not) have access to (the )?model|security token .{0,40}(invalid|expired)/,
      /(location|region|territory) (is )?not supported|account (is|has been) (deactivated|suspended|disabled)/,
    ],
  },
  {
    kind: 'unavailable',
    statuses: /404|410/,
    wordings: [
      /^code=NotFound|model_not_(found|supported)|invalid[ _]model\b|no models loaded/,
      /not a valid model|Not found the model|unknown[ _]model|model identifier is invalid|Endpoint not found for model/,
      // Copilot passes on a 404's body alone.
      /^Not Found$|no endpoints (available|found)|No allowed providers|not_found_error|DeploymentNotFound|status: NOT_FOUND/,
      /\bmodels?[:/]? ?(\S+ )?(is |was |does |has been )?(not (found|exist)|decommissioned)|requested model is not supported/,
    ],
  },
  // A 499 is a gateway's, which gave up on the model.
  {
    kind: 'outage',
    statuses: /408|499/,
    wordings: [
      /cancell?ed by server|Model(Timeout|NotReady|StreamError)Exception|Model has timed out/,
    ],
  },
  { kind: 'refused', statuses: /4../, wordings: [/invalid_request_error|INVALID_ARGUMENT/] },
  // Copilot drops the body of a 5xx, which from a local server often names a lasting cause.
  {
    kind: 'outage',
    advice: () =>
      vscode.l10n.t(
        "The model's server failed. Try again in a moment. If you run it yourself, its log says why.",
      ),
    wordings: [/^Server error: 500/],
  },
  {
    kind: 'outage',
    statuses: /5../,
    wordings: [
      /no choices|server[ _](had an )?error|overloaded|(service|temporarily) unavailable|bad gateway|internal error/,
      /terminated|socket hang up|fetch failed|failed to fetch|network ?error|premature|timed out|gateway time-?out/,
      /connection (was )?(reset|closed|lost|error|refused)|net::ERR_|ECONN|ETIMEDOUT|EPIPE|EAI_AGAIN|ENOTFOUND|UND_ERR_/,
      /DEADLINE_EXCEEDED|upstream connect error|no healthy upstream|Cannot connect to API|experiencing high demand|too busy/,
      /The response broke off|ended without a finish reason/,
      // Copilot's messages for any error that it doesn't recognise.
      /Error on conversation request|check your firewall rules|not connected to the internet/,
    ],
  },
];
