import vscode = require('vscode');
import { findStatus } from '../providers/errorText';
import { diagnose, withDiagnosis, type Diagnosis } from '../providers/faults';
import { cutMiddle } from '../util/cut';
import { getErrorMessage } from '../util/errors';
import { isObject, parseObject, toJson } from '../util/json';
import { hideKey, hideLikelyKeys } from './hideKey';

/**
 * What a model of {@link fromAiSdk} throws when a request fails. Its message says what the user can
 * do. It holds neither the request nor the API key that the model asked for.
 */
export class ProviderError extends Error {
  /** Tells it from other errors. */
  override readonly name = 'ProviderError';
  /** The HTTP status. It is absent if no response came, or one broke off. */
  readonly status?: number;
  /** The response's headers, by their names in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
  /** The response's body, or the error in its stream as JSON. */
  readonly body?: string;

  constructor(
    message: string,
    response: Pick<ProviderError, 'status' | 'headers' | 'body' | 'cause'> = {},
  ) {
    super(message, response.cause === undefined ? undefined : { cause: response.cause });
    this.status = response.status;
    this.headers = response.headers;
    this.body = response.body;
  }
}

/** The fields of the AI SDK's `APICallError`, and of the errors that providers put in a stream. */
interface SdkError {
  statusCode?: unknown;
  code?: unknown;
  url?: string;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  cause?: unknown;
}

const MAX_CAUSES = 3;
const MAX_QUOTED_BODY = 1000;
const NAMES_KEY = /api[ _-]?key|bearer|authoriz/i;

/**
 * Makes a new error of what a provider threw. The original holds the whole request, and may quote
 * the key anywhere, so it is not kept as the cause.
 */
export function toProviderError(thrown: unknown, modelId: string, key?: string): ProviderError {
  const fields: SdkError = isObject(thrown) ? thrown : {};
  const status = findStatus([fields.statusCode, fields.code]);
  const isStreamed = isObject(thrown) && !(thrown instanceof Error);
  const rawBody = isStreamed ? toJson(thrown) : fields.responseBody;
  const rawMessage = getErrorMessage(thrown);
  const mayQuoteKey = status === 401 || NAMES_KEY.test(`${rawMessage} ${rawBody}`);
  const hide = (text: string): string =>
    !key && mayQuoteKey ? hideLikelyKeys(text, modelId) : hideKey(text, key);
  const body = rawBody && hide(rawBody);
  const headers =
    fields.responseHeaders &&
    Object.fromEntries(
      Object.entries(fields.responseHeaders).map(([name, value]) => [name, hideKey(value, key)]),
    );
  const response = { status, headers, body, cause: copyCause(fields.cause, key) };
  const said = addBody(hide(rawMessage), body);
  let message = status ? `${status} ${said}` : said;

  const diagnosis = diagnose(new ProviderError(message, response));
  const isUnreachable = diagnosis.kind === 'outage' && !!fields.url && !fields.statusCode;
  if (fields.url && (isUnreachable || diagnosis.kind === 'unavailable')) {
    // A password or a query in the address may be secret.
    const address = fields.url.replace(/(?<=\/\/)[^/]*@|\?.*/g, '');
    message = `${hideKey(`${modelId} at ${address}`, key)}: ${message}`;
  }
  const advice = adviseOnOwnModel(diagnosis, isUnreachable, key !== undefined);
  // A repair reads the words of the error, so they stay the provider's own.
  const shown = advice && !diagnosis.repairs.length ? `${advice} (${message})` : message;
  return withDiagnosis(new ProviderError(shown, response), { ...diagnosis, advice, message });
}

/** The user closed the box that asks for the key. */
export function createNoKeyError(): ProviderError {
  const advice = vscode.l10n.t(
    'This model needs an API key. Try again and enter one, or choose another model.',
  );
  const message = 'No API key was entered.';
  return withDiagnosis(new ProviderError(advice), {
    kind: 'permission',
    advice,
    message,
    repairs: [],
  });
}

/** A 403 is mostly about a region or a plan, and Gemini answers 400 to a wrong key. */
export const isKeyRefused = (error: ProviderError): boolean =>
  diagnose(error).kind === 'permission' &&
  (error.status === 401 || /api[ _-]?key/i.test(error.body ?? ''));

/** The AI SDK reads only its provider's form of error. For any other it gives just "Bad Request". */
function addBody(message: string, body: string | undefined): string {
  if (!body) return message;
  const json = parseObject(body);
  const { message: own, metadata } = isObject(json.error) ? json.error : json;
  // OpenRouter says "Provider returned error", and puts that error here.
  const forwarded = isObject(metadata) ? metadata.raw : undefined;
  if (own === message && !forwarded) return message;
  const more = typeof forwarded === 'string' ? forwarded : body;
  return `${message}: ${cutMiddle(more, MAX_QUOTED_BODY, ' ')}`;
}

/** The causes of a network error say what happened, as in `ECONNRESET`. */
function copyCause(cause: unknown, key: string | undefined, depth = 0): Error | undefined {
  if (!isObject(cause) || depth >= MAX_CAUSES) return undefined;
  const copy = new Error(hideKey(getErrorMessage(cause), key), {
    cause: copyCause(cause.cause, key, depth + 1),
  });
  return Object.assign(copy, typeof cause.code === 'string' && { code: hideKey(cause.code, key) });
}

/** The usual advice is about VS Code's models, which have a sign-in, and no address or key. */
function adviseOnOwnModel(
  { kind, advice }: Diagnosis,
  isUnreachable: boolean,
  hasKey: boolean,
): string | undefined {
  if (isUnreachable) {
    return vscode.l10n.t(
      "The model's server could not be reached. Check that it is running, that its address is right and that you are online, then try again.",
    );
  }
  if (kind === 'unavailable') {
    return vscode.l10n.t(
      "The server has no such model. Check the model's name and the server's address, or choose another model.",
    );
  }
  if (kind !== 'permission') return advice;
  return hasKey
    ? vscode.l10n.t('The provider refused the API key. Enter another, or choose another model.')
    : vscode.l10n.t(
        'The provider refused access. Check the API key that the model was set up with, or choose another model.',
      );
}
