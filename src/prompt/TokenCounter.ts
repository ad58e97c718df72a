import type * as vscode from 'vscode';
import { utf8Length } from '../text/bytes';
import { MAX_CHARS_PER_TOKEN } from '../text/fit';
import { hash } from '../text/hash';
import type { Pacer } from '../text/Pacer';

/** Counting this many characters takes about as long as rendering a message. */
const CHARS_PER_WORK = 1000;

const MAX_MODELS = 4;
const MAX_COUNTS_PER_MODEL = 20_000;

/** Counts by the hash of their text, so that no text outlives its turn here. Oldest first. */
type Counts = Map<number, number>;

const countsByIdentity = new Map<string, Counts>();
const countsByModel = new WeakMap<vscode.LanguageModelChat, Counts>();

/** VS Code makes a new model object for each request, and one id can change its tokenizer. */
const FINGERPRINT = 'Fingerprinting tokenizers:\n\t{ "naïve": 1234567.89, "漢字": "🙂" }  // done';

/** Counts strings for one model in one turn, and never asks twice for one text. */
export class TokenCounter {
  private counts?: Promise<Counts>;
  private readonly asked = new Map<number, Promise<number>>();

  constructor(
    private readonly model: vscode.LanguageModelChat,
    private readonly token: Pick<vscode.CancellationToken, 'isCancellationRequested'>,
    private readonly pacer: Pacer,
  ) {}

  /** The model's count. Where it has none to give, the UTF-8 length, which is never too low. */
  readonly count = (text: string): number | Promise<number> => {
    if (!text || text.length > this.model.maxInputTokens * MAX_CHARS_PER_TOKEN) {
      return utf8Length(text);
    }
    const pause = this.pacer.pause(text.length / CHARS_PER_WORK);
    return pause ? pause.then(() => this.countNow(text)) : this.countNow(text);
  };

  private countNow(text: string): number | Promise<number> {
    const key = hash(text);
    const known = countsByModel.get(this.model)?.get(key) ?? this.asked.get(key);
    if (known !== undefined) return known;
    const asking = this.lookUp(key, text);
    this.asked.set(key, asking);
    return asking;
  }

  private async lookUp(key: number, text: string): Promise<number> {
    const counts = await (this.counts ??= this.findCounts());
    const tokens = counts.get(key) ?? (await this.ask(text));
    if (tokens === undefined) return utf8Length(text);
    remember(counts, key, tokens, MAX_COUNTS_PER_MODEL);
    return tokens;
  }

  private async findCounts(): Promise<Counts> {
    const { model } = this;
    const known = countsByModel.get(model);
    if (known) return known;
    const identity = [model.vendor, model.id, model.version, await this.ask(FINGERPRINT)].join('/');
    const counts = countsByIdentity.get(identity) ?? new Map<number, number>();
    remember(countsByIdentity, identity, counts, MAX_MODELS);
    countsByModel.set(model, counts);
    return counts;
  }

  private async ask(text: string): Promise<number | undefined> {
    if (this.token.isCancellationRequested) return undefined;
    try {
      const tokens = await this.model.countTokens(text.toWellFormed());
      // A provider with no tokenizer may give 0 or null, by which everything would seem to fit.
      return Number.isFinite(tokens) && tokens > 0 ? Math.ceil(tokens) : undefined;
    } catch {
      return undefined;
    }
  }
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
