import vscode = require('vscode');
import { isPdf, pdfTokens } from './attachments/pdf';
import { imageTokens } from '../elements/imageTokens';
import { CALL_WEIGHT, callTokens, IMAGE_TOKENS, MESSAGE_TOKENS } from '../providers/costs';
import { isDataPart } from '../providers/hostParts';
import { utf8Length } from '../util/bytes';
import { MAX_CHARS_PER_TOKEN, type CountTokens } from '../util/fit';
import { isObject } from '../util/json';
import { CHARS_PER_TOKEN } from '../util/tokens';
import { sumTokens } from './planner/planAttachments';

/**
 * Goes between texts that are counted in one call. Tokenizers join a digit to no word or space, so
 * the texts cannot share a token, and it costs more than any rounding that they escape.
 */
export const SEPARATOR = '\n0\n';
/** Calls that are less of the text than this are not worth a second count, for their extra weight. */
const SLIGHT_CALLS = 1 / 32;

/** Texts that are counted in one call. */
class Texts {
  list: string[] = [];
  bytes = 0;
  length = 0;

  add(text: string): void {
    if (!text) return;
    this.list.push(text);
    this.bytes += utf8Length(text);
    this.length += text.length;
  }

  get joined(): string {
    return this.list.join(SEPARATOR);
  }

  async count(count: CountTokens): Promise<number> {
    return Math.min(this.bytes, await count(this.joined));
  }
}

/**
 * What some messages cost, as Copilot charges for them. It is never too low: until the model has
 * counted the texts, their UTF-8 length stands in, which no tokenizer exceeds.
 */
export class Cost {
  /** For all that is no text: the framing of messages and calls, and images. */
  fixed = 0;
  private readonly texts = new Texts();
  /** The names and inputs of calls, which are among `texts` too, and weigh more. */
  private readonly calls = new Texts();
  private counted?: number;

  /** @param weight What each token of text costs. */
  constructor(
    messages: readonly vscode.LanguageModelChatMessage[] = [],
    private readonly weight = 1,
  ) {
    for (const { role, name, content } of messages) {
      const isSplit = content.length > 1 && role === vscode.LanguageModelChatMessageRole.User;
      this.fixed += MESSAGE_TOKENS * (isSplit ? content.length : 1);
      if (name) this.addText(name);
      for (const part of content) this.addPart(part);
    }
  }

  get tokens(): number {
    return this.counted ?? this.total(this.texts.bytes, this.calls.bytes);
  }

  get text(): string {
    return this.texts.joined;
  }

  get isCounted(): boolean {
    return this.counted !== undefined;
  }

  /** The likely tokens, without asking the model. */
  get estimate(): number {
    const { texts, calls } = this;
    return this.counted ?? this.total(texts.bytes / CHARS_PER_TOKEN, calls.bytes / CHARS_PER_TOKEN);
  }

  /** The tokens by `tokensByLength`, which is the unit in which a cut is aimed. */
  get size(): number {
    return this.total(this.texts.length / CHARS_PER_TOKEN, this.calls.length / CHARS_PER_TOKEN);
  }

  /** Fewer tokens than these it is taken not to have, so that what is huge needs no count. */
  get lowerBound(): number {
    return this.fixed + Math.floor(this.texts.length / MAX_CHARS_PER_TOKEN);
  }

  addText(text: string): void {
    this.texts.add(text);
  }

  addCall(id: string, name: string, input: string): void {
    this.fixed += callTokens(id);
    for (const text of [name, input]) {
      this.texts.add(text);
      this.calls.add(text);
    }
  }

  async count(count: CountTokens): Promise<void> {
    if (this.isCounted) return;
    const { texts, calls } = this;
    const [ofTexts, ofCalls] = await Promise.all([
      texts.count(count),
      calls.bytes <= texts.bytes * SLIGHT_CALLS ? calls.bytes : calls.count(count),
    ]);
    this.counted = this.total(ofTexts, ofCalls);
  }

  private total(texts: number, calls: number): number {
    return this.fixed + Math.ceil(texts * this.weight + calls * (CALL_WEIGHT - 1));
  }

  private addPart(part: unknown): void {
    if (part instanceof vscode.LanguageModelToolCallPart) {
      this.addCall(part.callId, part.name, JSON.stringify(part.input));
    } else if (part instanceof vscode.LanguageModelToolResultPart) {
      for (const inner of part.content) this.addPart(inner);
    } else if (isObject(part) && typeof part.value === 'string') {
      this.addText(part.value);
    } else if (isDataPart(part)) {
      this.fixed += isPdf(part.data) ? pdfTokens(part.data) : imageTokens(part.data);
    } else {
      this.fixed += IMAGE_TOKENS;
    }
  }
}

/** Counts some costs side by side, and gives their sum. */
export async function countCosts(costs: readonly Cost[], count: CountTokens): Promise<number> {
  await Promise.all(costs.filter((cost) => !cost.isCounted).map((cost) => cost.count(count)));
  return sumTokens(costs);
}

/** The sum of some costs. It stays an upper bound, and needs no count, while that is within `limit`. */
export async function countCostsIfOver(
  costs: readonly Cost[],
  limit: number,
  count: CountTokens,
): Promise<number> {
  const bound = sumTokens(costs);
  return bound <= limit ? bound : countCosts(costs, count);
}
