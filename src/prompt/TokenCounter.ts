import pLimit = require('p-limit');
import type * as vscode from 'vscode';
import { utf8Length } from '../util/bytes';
import { charBoundary } from '../util/cut';
import { MAX_CHARS_PER_TOKEN } from '../util/fit';
import { hash } from '../util/hash';
import { TimeoutError, withTimeout } from '../util/cancellation';
import { SEPARATOR } from './Cost';

const COUNTS_AT_ONCE = 16;
const MAX_MODELS = 4;
const MAX_COUNTS_PER_MODEL = 20_000;

/** Counts by the hash of their text, so that no text outlives its turn here. Oldest first. */
type Counts = Map<number, number>;

const countsByTokenizer = new Map<string, Counts>();
const countsByModel = new WeakMap<vscode.LanguageModelChat, Counts>();

/** VS Code makes a new model object for each request, and one id can change its tokenizer. */
const FINGERPRINT = 'Fingerprinting tokenizers:\n\t{ "naïve": 1234567.89, "漢字": "🙂" }  // done';

export interface CounterOptions {
  token: vscode.CancellationToken;
  /** How long to wait for one count. After that, the model is asked for no more in this turn. */
  stallTimeoutMs?: number;
  note?(note: string): void;
}

/** Counts strings for one model in one turn, and never asks twice for one text. */
export class TokenCounter {
  private counts?: Promise<Counts>;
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
    const known = countsByModel.get(this.model)?.get(key) ?? this.asked.get(key);
    if (known !== undefined) return known;
    const asking = this.lookUp(key, text);
    this.asked.set(key, asking);
    return asking;
  };

  private async lookUp(key: number, text: string): Promise<number> {
    const counts = await (this.counts ??= this.findCounts());
    const tokens = counts.get(key) ?? (await this.limit(() => this.ask(text)));
    if (tokens === undefined) return utf8Length(text);
    remember(counts, key, tokens, MAX_COUNTS_PER_MODEL);
    return tokens;
  }

  private async findCounts(): Promise<Counts> {
    const { model } = this;
    const known = countsByModel.get(model);
    if (known) return known;
    const identity = [model.vendor, model.id, model.version, await this.ask(FINGERPRINT)].join('/');
    const counts = countsByTokenizer.get(identity) ?? new Map<number, number>();
    remember(countsByTokenizer, identity, counts, MAX_MODELS);
    countsByModel.set(model, counts);
    return counts;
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

const MAX_RUN = 2000;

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

function remember<K, V>(cache: Map<K, V>, key: K, value: V, limit: number): void {
  cache.delete(key);
  cache.set(key, value);
  if (cache.size <= limit) return;
  // Many go at once: a Map passes over all that it has deleted each time that its oldest is sought.
  for (const oldest of cache.keys()) {
    cache.delete(oldest);
    if (cache.size <= Math.ceil(limit * 0.9)) break;
  }
}
