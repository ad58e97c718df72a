import vscode = require('vscode');
import { imageTokens } from '../elements/imageTokens';
import { isPdf, pdfTokens } from '../attachments/pdf';
import { CALL_WEIGHT, callTokens, IMAGE_TOKENS, MESSAGE_TOKENS } from '../providers/costs';
import { isDataPart } from '../providers/hostParts';
import { utf8Length } from '../text/bytes';
import { MAX_CHARS_PER_TOKEN, type CountTokens } from '../text/fit';
import { isObject } from '../text/json';

/** A string that costs tokens. Until it is counted, its UTF-8 length stands in. */
interface Piece {
  text: string;
  weight: number;
  tokens: number;
}

/** About right for English and for code. It is for estimates, and nothing is fitted by it. */
export const BYTES_PER_TOKEN = 4;

/**
 * Goes between texts that are counted in one call. Tokenizers join a digit to no word or space, so
 * the texts cannot share a token, and it costs more than any rounding that they escape.
 */
const SEAM = '\n0\n';
/** A count holds the thread for as long as it takes. */
const MAX_JOINED = 128_000;

/** The tokens of some messages: an upper bound at first, which counting brings down. */
export class Cost {
  tokens = 0;
  /** The part of `tokens` that is only a bound, so 0 once all is counted. */
  loose = 0;
  /** Its texts are counted together: in far fewer calls, and about two tokens too high for each. */
  joinsTexts = false;
  private readonly uncounted: Piece[] = [];
  private isSorted = true;

  constructor(messages: readonly vscode.LanguageModelChatMessage[] = []) {
    for (const { role, name, content } of messages) {
      const isSplit = content.length > 1 && role === vscode.LanguageModelChatMessageRole.User;
      this.tokens += MESSAGE_TOKENS * (isSplit ? content.length : 1);
      this.addText(name ?? '');
      for (const part of content) this.addPart(part);
    }
  }

  /** One cost for things that are sent together or not at all. */
  static joined(costs: readonly Cost[]): Cost {
    const joined = new Cost();
    for (const { tokens, loose, uncounted } of costs) {
      joined.tokens += tokens;
      joined.loose += loose;
      for (const piece of uncounted) joined.uncounted.push(piece);
    }
    joined.isSorted = false;
    joined.joinsTexts = true;
    return joined;
  }

  /** The likely tokens, with no count. */
  get estimate(): number {
    return this.tokens - this.loose + this.loose / BYTES_PER_TOKEN;
  }

  addText(text: string, weight = 1): void {
    if (!text) return;
    const tokens = Math.ceil(utf8Length(text) * weight);
    this.tokens += tokens;
    this.loose += tokens;
    this.uncounted.push({ text, weight, tokens });
    this.isSorted = false;
  }

  private addPart(part: unknown): void {
    if (part instanceof vscode.LanguageModelTextPart) {
      this.addText(part.value);
    } else if (part instanceof vscode.LanguageModelToolCallPart) {
      this.tokens += callTokens(part.callId);
      this.addText(part.name, CALL_WEIGHT);
      this.addText(JSON.stringify(part.input), CALL_WEIGHT);
    } else if (part instanceof vscode.LanguageModelToolResultPart) {
      for (const inner of part.content) this.addPart(inner);
    } else if (isObject(part) && typeof part.value === 'string') {
      this.addText(part.value);
    } else if (isDataPart(part)) {
      this.tokens += isPdf(part.data) ? pdfTokens(part.data) : imageTokens(part.data);
    } else {
      this.tokens += IMAGE_TOKENS;
    }
  }

  /** Makes one count, of what can bring the bound down most. */
  async countSome(count: CountTokens): Promise<void> {
    const pieces = this.joinsTexts ? this.takeAlike() : [this.takeLargest()];
    const bound = tokensOf(pieces);
    this.loose -= bound;
    const text = pieces.map((piece) => piece.text).join(SEAM);
    const counted = Math.ceil((await count(text)) * pieces[0]!.weight);
    this.tokens += counted - bound;
  }

  private takeLargest(): Piece {
    if (!this.isSorted) this.uncounted.sort((a, b) => a.tokens - b.tokens);
    this.isSorted = true;
    return this.uncounted.pop()!;
  }

  private takeAlike(): Piece[] {
    const all = this.uncounted.splice(0);
    const alike: Piece[] = [];
    let length = 0;
    for (const piece of all) {
      const goesAlong = piece.weight === all[0]!.weight && length < MAX_JOINED;
      (goesAlong ? alike : this.uncounted).push(piece);
      if (goesAlong) length += piece.text.length;
    }
    return alike;
  }
}

export function tokensOf(costs: readonly { tokens: number }[]): number {
  let tokens = 0;
  for (const cost of costs) tokens += cost.tokens;
  return tokens;
}

export async function exactTokens(costs: readonly Cost[], count: CountTokens): Promise<number> {
  for (const cost of costs) while (cost.loose) await cost.countSome(count);
  return tokensOf(costs);
}

/** Whether some costs fit a limit. It asks the model only while their bounds cannot tell. */
export async function fits(
  costs: readonly Cost[],
  limit: number,
  count: CountTokens,
): Promise<boolean> {
  for (;;) {
    let [tokens, loose] = [0, 0];
    let loosest: Cost | undefined;
    for (const cost of costs) {
      tokens += cost.tokens;
      loose += cost.loose;
      if (cost.loose > (loosest?.loose ?? 0)) loosest = cost;
    }
    if (tokens <= limit) return true;
    if (!loosest || tokens - loose + loose / MAX_CHARS_PER_TOKEN > limit) return false;
    await loosest.countSome(count);
  }
}

/** Exact within the limit, and only a bound above it. */
export async function exactUpTo(
  costs: readonly Cost[],
  limit: number,
  count: CountTokens,
): Promise<number> {
  return (await fits(costs, limit, count)) ? exactTokens(costs, count) : tokensOf(costs);
}

/** Only a bound within the limit, and exact above it. */
export async function exactAbove(
  costs: readonly Cost[],
  limit: number,
  count: CountTokens,
): Promise<number> {
  return (await fits(costs, limit, count)) ? tokensOf(costs) : exactTokens(costs, count);
}
