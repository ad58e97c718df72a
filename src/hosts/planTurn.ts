// Decides what a question, Continue or Retry does, in a chat that other windows may have gone on with.
import vscode = require('vscode');
import { getTurnRecord, peekRecordField } from '../record/read';
import { normalizeChoice, translateChoice } from '../states/choices';
import { throwIfCancelled } from '../util/cancellation';
import { createResponseTurn, type Exchange } from './exchange';
import type { StoredChat } from './storage/StoredChat';
import type { Transcript } from './Transcript';
import type { TurnOptions } from './turnOptions';

export type Ask = { prompt: string } | { goOn: NonNullable<Exchange['goesOn']> };

export interface Plan {
  prompt: string;
  /** Whether the prompt may answer a pause in the last exchange. */
  canAnswer: boolean;
  /** What the question that is asked again came with. */
  repeats?: Pick<vscode.ChatRequest, 'command' | 'references' | 'toolReferences'>;
  goesOn?: Exchange['goesOn'];
  /** The id of the exchange that the new one takes the place of. */
  replaces?: string;
  /** New versions of earlier exchanges. */
  changes?: Exchange[];
}

/** The user answered or retried something that is no longer the end of the chat. Nothing was sent. */
export class StaleChatError extends Error {
  override readonly name = 'StaleChatError';

  constructor() {
    super(vscode.l10n.t('This chat has gone on in another window, so nothing was sent.'));
  }
}

/** How long the window that won a claim has to save its turn. After that, it has been closed. */
const CLAIM_WAIT = { times: 20, ms: 100 };

export async function planTurn(
  ask: Ask,
  { seen, isFromModel }: TurnOptions,
  transcript: Transcript,
  stored: StoredChat | undefined,
  token: vscode.CancellationToken,
): Promise<Plan> {
  // An author who changes the history has seen how it ends.
  const before = transcript.last;
  await transcript.adoptHistory();
  if (transcript.last !== before) seen = transcript.last?.id;
  await transcript.refresh();

  const { last } = transcript;
  const isContested = last && ('goOn' in ask || (!isFromModel && isPaused(last)));
  if (stored && isContested && last.id === seen && !(await stored.claimNext(last))) {
    for (let time = 0; time < CLAIM_WAIT.times && transcript.last?.id === last.id; time++) {
      await new Promise((resolve) => setTimeout(resolve, CLAIM_WAIT.ms));
      throwIfCancelled(token);
      await transcript.refresh();
    }
  }

  const isCurrent = transcript.last?.id === seen;
  if ('goOn' in ask) {
    if (!isCurrent || !last || last.status === 'running') throw new StaleChatError();
    return planRepeat(ask.goOn, transcript.exchanges);
  }
  if (isFromModel) return { prompt: ask.prompt, canAnswer: false };
  const shown = isCurrent ? undefined : transcript.exchanges.findLast(({ id }) => id === seen);
  if (shown && answersPause(ask.prompt, shown)) throw new StaleChatError();
  return { prompt: ask.prompt, canAnswer: isCurrent };
}

const isPaused = ({ response }: Exchange): boolean => !!peekRecordField(response.result, 'paused');

/** A choice may be followed by its link's mark, or by a reason. */
function answersPause(prompt: string, { response }: Exchange): boolean {
  const { choices = [], text } = getTurnRecord(response.result)?.paused ?? {};
  const typed = normalizeChoice(prompt);
  const labels = choices
    .flatMap((choice) => [choice, translateChoice(choice)])
    .map(normalizeChoice);
  const isPicked = (label: string): boolean =>
    typed.startsWith(label) && /^($|[.!。！:：]| \()/.test(typed.slice(label.length));
  return !!text || labels.some(isPicked);
}

function planRepeat(goOn: NonNullable<Exchange['goesOn']>, exchanges: readonly Exchange[]): Plan {
  const last = exchanges.at(-1)!;
  const { prompt, command, references, toolReferences } = last.request;
  const again = { prompt, canAnswer: true, repeats: { command, references, toolReferences } };
  const record = getTurnRecord(last.response.result);
  if (goOn === 'Continue' && record) return { ...again, goesOn: goOn };
  // A handler that doesn't use this library finds what it wrote in its history.
  if (goOn === 'Continue' && (last.response.response.length || last.calls.length)) {
    const repeats = { command, references: [], toolReferences };
    return { prompt: vscode.l10n.t('Continue'), canAnswer: false, repeats };
  }
  if (record?.resumed || record?.rounds.some(({ calls }) => calls.length)) {
    return { ...again, goesOn: goOn, changes: withoutLastAnswer(exchanges) };
  }
  // With no record there is nothing to go on from. It is asked anew, and the calls stay known.
  if (last.calls.length) return { ...again, canAnswer: false };
  // A question that did not answer the pause before it must not do so the second time.
  return { ...again, canAnswer: !record, goesOn: last.goesOn, replaces: last.id };
}

/** The pieces of the last turn, without what they wrote after its last call. */
function withoutLastAnswer(exchanges: readonly Exchange[]): Exchange[] {
  const changed: Exchange[] = [];
  for (const exchange of exchanges.toReversed()) {
    const { response, calls, goesOn } = exchange;
    const parts = response.response.slice(0, calls.at(-1)?.at ?? 0);
    const shorter = createResponseTurn(parts, response.result, response);
    changed.push({ ...exchange, response: shorter, followups: [] });
    if (calls.length || !goesOn) break;
  }
  return changed;
}
