// One entry of history as a text, and back.
import vscode = require('vscode');
import {
  isRequestTurn,
  isResponseTurn,
  getVisibleText,
  type HistoryEntry,
} from '../../record/history';
import { cutMiddle } from '../../util/cut';
import { isObject } from '../../util/json';
import { createRequestTurn, createResponseTurn, extras, type Extras } from '../exchange';
import { deserialize, serialize } from './serialize';

/** What is kept of the text of a turn that is too large to store. */
const SHORTENED_CHARS = 100_000;

/** A chat is saved whole after every turn, so each entry is written only once. */
const written = new WeakMap<HistoryEntry, string>();

/** An entry that is too large, or holds what JSON cannot, keeps its text and says what it lost. */
export function writeTurn(entry: HistoryEntry, maxChars: number): string {
  let json = written.get(entry);
  if (json !== undefined) return json;
  const attempt = (turn: HistoryEntry): string | undefined => {
    const text = trySerialize({ turn, ...extras.get(entry) });
    return text && text.length <= maxChars ? text : undefined;
  };
  if (isRequestTurn(entry)) {
    const { participant } = entry;
    json = attempt(createRequestTurn(entry, participant));
    json ??= serialize({ turn: shortenRequest(entry) });
  } else {
    const { response, result } = entry;
    const storable = () => [...response.filter(trySerialize), createLossNote()];
    json = attempt(createResponseTurn(response, result, entry));
    json ??= attempt(createResponseTurn(storable(), result, entry));
    json ??= attempt(createResponseTurn(storable(), { errorDetails: result.errorDetails }, entry));
    json ??= serialize({ turn: shortenResponse(entry) });
  }
  written.set(entry, json);
  return json;
}

function trySerialize(value: unknown): string | undefined {
  try {
    return serialize(value);
  } catch {
    return undefined;
  }
}

const createLossNote = (): vscode.ChatResponseMarkdownPart =>
  new vscode.ChatResponseMarkdownPart(
    `\n\n*${vscode.l10n.t('Part of this response could not be stored.')}*`,
  );

function shortenRequest(turn: vscode.ChatRequestTurn): vscode.ChatRequestTurn {
  const references = turn.references.map((reference) =>
    (trySerialize(reference)?.length ?? Infinity) < SHORTENED_CHARS / turn.references.length
      ? reference
      : { id: reference.id, value: '[This attachment could not be stored.]' },
  );
  const prompt = cutMiddle(turn.prompt, SHORTENED_CHARS);
  return createRequestTurn({ ...turn, prompt, references }, turn.participant);
}

function shortenResponse(turn: vscode.ChatResponseTurn): vscode.ChatResponseTurn {
  const text = new vscode.ChatResponseMarkdownPart(
    cutMiddle(getVisibleText(turn), SHORTENED_CHARS),
  );
  return createResponseTurn([text, createLossNote()], {}, turn);
}

/** The entry, or `undefined` if the text is damaged. */
export function readTurn(json: unknown): HistoryEntry | undefined {
  if (typeof json !== 'string') return undefined;
  try {
    const stored = deserialize(json) as { turn: HistoryEntry } & Partial<Extras>;
    const { turn, references = [], followups = [] } = stored;
    const lists = isRequestTurn(turn)
      ? [turn.references, turn.toolReferences]
      : [isResponseTurn(turn) && [turn.result, ...turn.response], followups];
    const isWhole = lists.every((list) => Array.isArray(list) && list.every(isObject));
    if (!isWhole || !Array.isArray(references)) return undefined;
    if (isResponseTurn(turn)) extras.set(turn, { references, followups });
    written.set(turn, json);
    return turn;
  } catch {
    return undefined;
  }
}
