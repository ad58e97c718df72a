import type * as vscode from 'vscode';
import { utf8Length } from '../text/bytes';
import { MAX_CHARS_PER_TOKEN } from '../text/fit';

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
      return tokens >= 0 ? Math.ceil(tokens) : undefined;
    } catch {
      return undefined;
    }
  }
}

function remember<K, V>(cache: Map<K, V>, key: K, value: V, limit: number): void {
  cache.delete(key);
  cache.set(key, value);
  if (cache.size > limit) cache.delete(cache.keys().next().value!);
}

/** 53 bits from two multiplicative hashes. Among 20,000 texts, a collision is one in 45 million. */
function hash(text: string): number {
  let low = 0x811c9dc5;
  let high = text.length;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    low = Math.imul(low ^ unit, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + unit, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
