import type * as vscode from 'vscode';
import { cutMiddle } from '../text/cut';
import { messageOf } from '../text/errors';
import { isObject } from '../text/json';
import { escapeMarkdown } from '../text/markdown';

interface Kind {
  /** Tried against the error's name, code, HTTP status and message. The first match wins. */
  pattern: RegExp;
  advice: string;
  passing?: true;
  filtered?: true;
}

// Most providers' errors are plain ones, so only their text tells them apart.
const KINDS: Kind[] = [
  {
    pattern: /ChatQuotaExceeded|status=402/,
    advice: 'Your quota for this model is used up. Choose another model, or wait until it resets.',
  },
  {
    pattern: /ChatRateLimited|status=429/,
    advice: 'The model is rate limited. Wait a moment and try again, or choose another model.',
  },
  {
    pattern: /code=NoPermissions|status=40[13]/,
    advice:
      'This extension has no permission to use the model. Sign in or allow it, then try again.',
  },
  {
    pattern: /code=Blocked/,
    advice: 'Requests to the model are blocked for now. Try again later, or choose another model.',
  },
  {
    pattern: /code=NotFound|status=404/,
    advice: 'The model is not available. Choose another model.',
  },
  {
    pattern: /got filtered|filtered as /i,
    advice: "The model's content filter stopped the response. Try rephrasing the question.",
    filtered: true,
  },
  {
    pattern: /Response too long/i,
    advice: "The response reached the model's length limit. Ask for the rest, or for less at once.",
  },
  {
    pattern: /status=4\d\d/,
    advice: 'The provider refused the request. Start a new chat, or choose another model.',
  },
  {
    pattern:
      /status=5\d\d|no choices|server error|overloaded|terminated|socket hang up|fetch failed|failed to fetch|network ?error|premature close|connection (was )?(reset|closed|lost|error)|net::ERR_|ECONN|ETIMEDOUT|EPIPE|EAI_AGAIN|ENOTFOUND|UND_ERR_/i,
    advice: 'The model could not be reached, or broke off. Try again in a moment.',
    passing: true,
  },
];

function kindOf(error: unknown): Kind | undefined {
  const message = messageOf(error);
  const { name, code, status, statusCode, cause } = isObject(error) ? error : ({} as never);
  const http =
    status ?? statusCode ?? /(?:failed|status(?: code)?|HTTP):? (\d{3})\b/i.exec(message)?.[1];
  const causeCode = isObject(cause) ? cause.code : '';
  const facts = `${name} code=${code} status=${http} ${causeCode} ${message}`;
  return KINDS.find(({ pattern }) => pattern.test(facts));
}

/** Marks an error for a retry, if the same request may well succeed in a moment. */
export const asRetryable = (error: unknown): unknown =>
  !(error instanceof Retryable) && kindOf(error)?.passing ? new Retryable(error) : error;

/** What the user is told. VS Code shows the message as markdown. */
export function errorDetailsOf(error: unknown, fromModel: boolean): vscode.ChatErrorDetails {
  const kind = fromModel ? kindOf(error) : undefined;
  const cause = escapeMarkdown(cutMiddle(messageOf(error), 600, ' '));
  return {
    message: kind ? `${kind.advice} (${cause})` : cause,
    ...(kind?.filtered && { responseIsFiltered: true }),
  };
}

/** An error to retry the request for, if retries are left. */
export class Retryable extends Error {
  constructor(
    override readonly cause: unknown,
    readonly repaired = false,
  ) {
    super(messageOf(cause));
  }
}
