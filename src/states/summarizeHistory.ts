import vscode = require('vscode');
import { SUMMARIZER } from '../prompt/wording';
import { utf8Length } from '../util/bytes';
import { cutMiddle } from '../util/cut';
import { getErrorMessage } from '../util/errors';
import { isBlank } from '../util/markdown';
import {
  defineState,
  type CustomState,
  type Decision,
  type LeftOutTurn,
  type StateInput,
} from './defineState';

/** The options of {@link summarizeHistory}. */
interface SummarizeHistoryOptions {
  /** The model that writes the summaries. Default: the turn's. */
  model?: vscode.LanguageModelChat;
  /** The name of the state. Default: `summarizeHistory`. */
  name?: string;
}

/** A long chat that meets the state for the first time loses its oldest turns beyond this. */
const MAX_REQUESTS = 4;
/** The share of the summarizing model's window for turns. The rest is for the summary so far. */
const TURNS_SHARE = 0.6;
/** A summary is asked to stay within this share of the smaller window, and this many words. */
const SUMMARY_SHARE = 0.1;
const MAX_WORDS = 2000;
/** A stored summary never shrinks, so a model that runs on is cut here. */
const MAX_SUMMARY_CHARS = 40_000;
const WORDS_PER_TOKEN = 0.7;
const PAYLOAD_CHARS = 4000;
const GAP = '\n\n';
/** Turns are counted in runs that each fill about a quarter of a request. */
const MAX_RUNS = 4 * MAX_REQUESTS;

/**
 * A state that folds the turns for which the window has no room into a summary, which later requests
 * hold in their place. Each summary is a request that the user may be billed for.
 *
 * @example
 * const states = [summarizeHistory()];
 */
export function summarizeHistory(options: SummarizeHistoryOptions = {}): CustomState<never> {
  const { model, name = 'summarizeHistory' } = options;
  return defineState({
    name,
    before: 'request',
    // After a failure, it is tried again only in the next turn.
    when: (turn) =>
      !turn.decisions.some((one) => one.state === name && !one.summary) && turn.leftOut.length > 0,
    async run(input) {
      try {
        return await summarize(input, model ?? input.turn.model);
      } catch (error) {
        return { note: `The history could not be summarized: ${getErrorMessage(error)}` };
      }
    },
  });
}

async function summarize(input: StateInput, model: vscode.LanguageModelChat): Promise<Decision> {
  const { turn, ask, countTokens, getWindow } = input;
  const window = getWindow(model);
  const count = (text: string): Promise<number> => countTokens(text, model);
  const { batches, lost } = await splitIntoBatches(turn.leftOut, window * TURNS_SHARE, count);
  const tokens = Math.min(window, turn.window) * SUMMARY_SHARE;
  const question = SUMMARIZER.question(Math.min(MAX_WORDS, Math.ceil(tokens * WORDS_PER_TOKEN)));
  const { prompt } = SUMMARIZER;
  const progress = vscode.l10n.t('Summarizing the earlier conversation…');

  let { summary } = turn;
  for (const batch of batches) {
    const attachments = [
      ...(summary ? [SUMMARIZER.soFar + summary] : []),
      SUMMARIZER.turns + batch,
    ];
    const answer = await ask(question, { model, prompt, attachments, progress });
    // The model has refused that much, so it was sent the batch with a part cut out.
    if (getWindow(model) < window) return summarize(input, model);
    summary = cutMiddle(answer, MAX_SUMMARY_CHARS);
    if (isBlank(summary)) throw new Error('The summary was empty.');
  }
  return {
    summary,
    note: lost ? `The summary lacks the oldest turns, as there were too many: ${lost}.` : undefined,
  };
}

/** The newest turns as a few texts, oldest first, each within a budget of tokens. */
async function splitIntoBatches(
  turns: readonly LeftOutTurn[],
  budget: number,
  count: (text: string) => Promise<number>,
): Promise<{ batches: string[]; lost: number }> {
  // No text has more tokens than bytes, so each run fits a request, and one alone needs no count.
  const runs = pack(newestFirst(turns), budget, MAX_RUNS);
  if (runs.length > 1) {
    await Promise.all(runs.map(async (run) => (run.size = await count(run.text))));
  }
  const batches = pack(runs, budget, MAX_REQUESTS);
  return {
    batches: batches.map(({ text }) => text).reverse(),
    lost: batches.reduce((left, batch) => left - batch.turns, turns.length),
  };
}

interface Transcript {
  text: string;
  /** Its tokens, or its bytes. */
  size: number;
  turns: number;
}

function* newestFirst(turns: readonly LeftOutTurn[]): Generator<Transcript> {
  for (const turn of turns.toReversed()) {
    const text = transcribe(turn);
    yield { text, size: utf8Length(text), turns: 1 };
  }
}

/** Joins neighbours, given newest first, into at most `limit` transcripts that are within a size. */
function pack(parts: Iterable<Transcript>, maxSize: number, limit: number): Transcript[] {
  const packed: Transcript[] = [];
  for (const part of parts) {
    const open = packed.at(-1);
    if (open && open.size + part.size + GAP.length <= maxSize) {
      open.text = part.text + GAP + open.text;
      open.size += part.size + GAP.length;
      open.turns += part.turns;
    } else if (packed.length < limit) packed.push({ ...part });
    else break;
  }
  return packed;
}

function transcribe({ question, rounds }: LeftOutTurn): string {
  const lines = rounds.flatMap(({ text, calls }) => [
    ...(isBlank(text) ? [] : [`Assistant: ${text}`]),
    ...calls.flatMap(({ name, input, result }) => [
      `Call: ${name} ${cutMiddle(JSON.stringify(input), PAYLOAD_CHARS, ' ')}`,
      `Result: ${cutMiddle(result, PAYLOAD_CHARS)}`,
    ]),
  ]);
  return [`User: ${question}`, ...lines].join('\n');
}
