import pLimit = require('p-limit');
import type * as vscode from 'vscode';
import { utf8Length } from '../util/bytes';
import { TimeoutError, withTimeout } from '../util/cancellation';
import { getOrCreate } from '../util/collections';
import { charBoundary } from '../util/cut';
import { MAX_CHARS_PER_TOKEN } from '../util/fit';
import { hash } from '../util/hash';

/**
 * Goes between texts that are counted in one call. No token spans a digit and a line break, so the
 * count of the joined texts is never below the sum of their own counts.
 */
export const SEPARATOR = '\n0\n';
/** Its count tells tokenizers apart in the cache, as a model can get another under the same id. */
const FINGERPRINT = 'Fingerprinting tokenizers:\n\t{ "naïve": 1234567.89, "漢字": "🙂" }  // done';
const COUNTS_AT_ONCE = 16;
const MAX_CACHED_COUNTS = 20_000;
const MAX_RUN = 2000;

/** By the tokenizer and the hash of the text, so that no text outlives its turn here. */
const cachedCounts = new Map<string, number>();
const fingerprints = new WeakMap<vscode.LanguageModelChat, Promise<number | undefined>>();

export interface CounterOptions {
  token?: vscode.CancellationToken;
  /** How long to wait for one count. After that, the model is asked for no more in this turn. */
  stallTimeoutMs?: number;
  note?(note: string): void;
}

/** Counts strings for one model in one turn, and never asks twice for one text. */
export class TokenCounter {
  private readonly asked = new Map<number, Promise<number>>();
  private readonly limit = pLimit(COUNTS_AT_ONCE);
  private hasStalled = false;

  constructor(
    private readonly model: vscode.LanguageModelChat,
    private readonly options: CounterOptions,
  ) {}

  /** The model's count. Where it has none to give, the UTF-8 length, which is never too low. */
  readonly count = (text: string): number | Promise<number> => {
    if (!text || text.length > this.model.maxInputTokens * MAX_CHARS_PER_TOKEN) {
      return utf8Length(text);
    }
    const key = hash(text);
    return getOrCreate(this.asked, key, () => this.lookUp(key, text));
  };

  private async lookUp(textHash: number, text: string): Promise<number> {
    const { model } = this;
    const tokenizer = getOrCreate(fingerprints, model, () => this.ask(FINGERPRINT));
    const key = [model.vendor, model.id, model.version, await tokenizer, textHash].join();
    const tokens = cachedCounts.get(key) ?? (await this.limit(() => this.ask(text)));
    if (tokens === undefined) return utf8Length(text);
    // A full window takes only some dozens of counts, so starting anew costs little.
    if (cachedCounts.size >= MAX_CACHED_COUNTS) cachedCounts.clear();
    cachedCounts.set(key, tokens);
    return tokens;
  }

  private async ask(text: string): Promise<number | undefined> {
    if (this.hasStalled) return undefined;
    const { token, stallTimeoutMs: ms, note } = this.options;
    try {
      const count = () => this.model.countTokens(breakLongRuns(text).toWellFormed());
      const tokens = await withTimeout(count, { ms, token });
      // A provider with no tokenizer may give 0 or null, by which everything would seem to fit.
      return Number.isFinite(tokens) && tokens > 0 ? Math.ceil(tokens) : undefined;
    } catch (error) {
      if (error instanceof TimeoutError && !this.hasStalled) {
        this.hasStalled = true;
        note?.(`${this.model.id} did not count tokens in time, so the prompt was fitted by bytes.`);
      }
      return undefined;
    }
  }
}

/** Tokenizers take quadratic time in the length of one word, or of one run of white space. */
function breakLongRuns(text: string): string {
  let [broken, from] = ['', 0];
  for (let end = MAX_RUN; end < text.length; end += MAX_RUN) {
    const piece = text.slice(end - MAX_RUN, end);
    if (/\s/.test(piece) && /\S/.test(piece)) continue;
    broken += text.slice(from, (from = charBoundary(text, end))) + SEPARATOR;
  }
  return broken + text.slice(from);
}
