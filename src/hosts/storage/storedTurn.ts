// One exchange as a text, and back.
import {
  array,
  is,
  literal,
  number,
  object,
  optional,
  picklist,
  record,
  string,
  unknown,
} from 'valibot';
import vscode = require('vscode');
import { isRequestTurn, isResponseTurn } from '../../record/history';
import { chatApi } from '../../util/chatApi';
import { createRequestTurn, createResponseTurn, type Exchange } from '../exchange';
import { deserialize, serialize } from './serialize';

/** What is stored beside an exchange. */
export interface TurnDetails {
  /** The names of the attached images, by the index of their reference. */
  images?: Record<string, string>;
  /**
   * The exchanges that were retried to make this one, whose revisions up to these don't count. It has
   * them all, since another window may have seen only the first.
   */
  replaces?: { id: string; revision: number }[];
  /** When its window was last known to be running it. */
  aliveAt?: number;
  /** The results of its calls have been cut. */
  isShrunk?: true;
}

const createSchema = () => {
  const objects = array(object({}));
  return object({
    version: literal(2),
    request: object({ references: objects, toolReferences: objects }),
    response: object({ response: objects, result: object({}) }),
    status: picklist(['complete', 'stopped', 'interrupted']),
    references: array(unknown()),
    followups: array(object({ prompt: string() })),
    calls: array(object({ id: string(), name: string(), status: string(), at: number() })),
    goesOn: optional(picklist(['Continue', 'Retry'])),
    images: optional(record(string(), string())),
    replaces: optional(array(object({ id: string(), revision: number() }))),
    aliveAt: optional(number()),
  });
};
let schema: ReturnType<typeof createSchema> | undefined;

/** An exchange that holds what JSON cannot, such as a cycle, keeps the rest and says what it lost. */
export function writeTurn(exchange: Exchange, details: TurnDetails = {}): string {
  const { id, request, response, status, ...extras } = exchange;
  // An author's history may be made of plain objects.
  const stored = {
    version: 2,
    request: createRequestTurn(request, request.participant),
    response: createResponseTurn(response.response, response.result ?? {}, response),
    status: status === 'running' ? 'interrupted' : status,
    ...extras,
    ...details,
  };
  return trySerialize(stored) ?? serialize({ ...stored, ...keepStorable(exchange) });
}

function trySerialize(value: unknown): string | undefined {
  try {
    return serialize([value]).slice(1, -1);
  } catch {
    return undefined;
  }
}

function keepStorable({ request, response, ...extras }: Exchange): Partial<Exchange> {
  const attached = request.references.map((reference) =>
    trySerialize(reference)
      ? reference
      : { id: reference.id, value: '[This attachment could not be stored.]' },
  );
  const parts = response.response.filter(trySerialize);
  const { metadata = {}, errorDetails } = response.result;
  const kept = Object.entries(metadata).filter(trySerialize);
  const isWhole = parts.length === response.response.length && trySerialize(response.result);
  const note = `\n\n*${vscode.l10n.t('Part of this response could not be stored.')}*`;
  const result = {
    metadata: Object.fromEntries(kept),
    errorDetails: errorDetails && { message: String(errorDetails.message) },
  };
  return {
    request: createRequestTurn({ ...request, references: attached }, request.participant),
    response: isWhole
      ? createResponseTurn(parts, response.result, response)
      : createResponseTurn(
          [...parts, new chatApi.ChatResponseMarkdownPart(note)],
          result,
          response,
        ),
    references: extras.references.filter(trySerialize),
    followups: extras.followups.filter(trySerialize),
    calls: extras.calls.filter(trySerialize),
    data: trySerialize(extras.data) && extras.data,
  };
}

/** It gives `undefined` if the text is damaged, or of a newer version. */
export function readTurn(
  id: string,
  json: string,
): { exchange: Exchange; details: TurnDetails } | undefined {
  try {
    const stored = deserialize(json) as Exchange & TurnDetails;
    if (!is((schema ??= createSchema()), stored as unknown)) return undefined;
    const { request, response, status, references, followups, calls, goesOn, data } = stored;
    if (!isRequestTurn(request) || !isResponseTurn(response)) return undefined;
    const { images, replaces, aliveAt, isShrunk } = stored;
    const optional = { ...(goesOn && { goesOn }), ...(data !== undefined && { data }) };
    return {
      exchange: { id, request, response, status, references, followups, calls, ...optional },
      details: { images, replaces, aliveAt, isShrunk },
    };
  } catch {
    return undefined;
  }
}
