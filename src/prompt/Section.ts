import vscode = require('vscode');
import { imageTokens } from '../elements/imageTokens';
import { isPdf, pdfTokens } from '../elements/pdf';
import { isDataPart } from '../model/hostParts';
import { CALL_WEIGHT, callTokens, IMAGE_TOKENS, MESSAGE_TOKENS } from '../model/costs';
import { utf8Length } from '../text/bytes';
import type { CountTokens } from '../text/fit';
import { isObject } from '../text/json';

export type SectionKind =
  'tools' | 'guidance' | 'history' | 'prompt' | 'attachment' | 'question' | 'round' | 'closing';

export interface SectionInfo {
  kind: SectionKind;
  label: string;
  /** How and why this is less than the whole. */
  cut?: string;
  references?: readonly (vscode.Uri | vscode.Location)[];
}

/** A string that costs tokens. Until it is counted, its UTF-8 length stands in. */
interface Piece {
  text: string;
  weight: number;
  tokens: number;
}

/** The tokens of some messages: an upper bound at first, which counting brings down. */
export class Cost {
  tokens = 0;
  /** The bound of the largest string that is not counted yet, or 0 if the cost is exact. */
  largestUncounted = 0;
  /** The largest last. */
  private readonly uncounted: Piece[] = [];

  constructor(messages: readonly vscode.LanguageModelChatMessage[] = []) {
    for (const { role, name, content } of messages) {
      const isSplit = role === vscode.LanguageModelChatMessageRole.User;
      this.tokens += MESSAGE_TOKENS * (isSplit ? content.length : 1);
      this.addText(name ?? '');
      for (const part of content) this.addPart(part);
    }
  }

  addText(text: string, weight = 1): void {
    if (!text) return;
    const piece = { text, weight, tokens: Math.ceil(utf8Length(text) * weight) };
    this.tokens += piece.tokens;
    const place = this.uncounted.findLastIndex(({ tokens }) => tokens <= piece.tokens) + 1;
    this.uncounted.splice(place, 0, piece);
    this.largestUncounted = Math.max(this.largestUncounted, piece.tokens);
  }

  private addPart(part: unknown): void {
    if (part instanceof vscode.LanguageModelToolCallPart) {
      this.tokens += callTokens(part.callId);
      this.addText(part.name, CALL_WEIGHT);
      this.addText(JSON.stringify(part.input), CALL_WEIGHT);
    } else if (part instanceof vscode.LanguageModelToolResultPart) {
      for (const inner of part.content) this.addPart(inner);
    } else if (isObject(part) && typeof part.value === 'string') {
      this.addText(part.value);
    } else if (isDataPart(part) && isPdf(part.data)) {
      this.tokens += pdfTokens(part.data);
    } else {
      this.tokens += isDataPart(part) ? imageTokens(part.data) : IMAGE_TOKENS;
    }
  }

  async countLargest(count: CountTokens): Promise<void> {
    const { text, weight, tokens } = this.uncounted.pop()!;
    this.largestUncounted = this.uncounted.at(-1)?.tokens ?? 0;
    const counted = Math.ceil((await count(text)) * weight);
    this.tokens += counted - tokens;
  }
}

/** A part of the prompt that is rendered once, and kept with its cost. */
export class Section extends Cost {
  constructor(
    readonly info: SectionInfo,
    readonly messages: readonly vscode.LanguageModelChatMessage[],
  ) {
    super(messages);
  }
}

/** `maxInputTokens` doesn't allow for tool definitions. This is what Copilot charges for them. */
export function toolsSection(tools: readonly vscode.LanguageModelChatTool[]): Section {
  const weight = 1.1;
  const section = new Section({ kind: 'tools', label: 'Tool definitions' }, []);
  if (tools.length) section.tokens = Math.ceil(weight * (16 + 8 * tools.length));
  for (const { name, description, inputSchema } of tools) {
    for (const text of [name, description, JSON.stringify(inputSchema)]) {
      section.addText(text, weight);
    }
  }
  return section;
}

export function tokensOf(costs: readonly Cost[]): number {
  let tokens = 0;
  for (const cost of costs) tokens += cost.tokens;
  return tokens;
}

export async function exactTokens(costs: readonly Cost[], count: CountTokens): Promise<number> {
  for (const cost of costs) while (cost.largestUncounted) await cost.countLargest(count);
  return tokensOf(costs);
}
