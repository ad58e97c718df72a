import type * as vscode from 'vscode';
import { imageTokens } from '../elements/renderRaw';
import {
  CALL_WEIGHT,
  callTokens,
  IMAGE_TOKENS,
  MESSAGE_TOKENS,
  TOOL_COSTS,
} from '../providers/costs';
import { isDataPart } from '../providers/hostParts';
import type { RecordedAttachment } from '../record/format';
import { utf8Length } from '../util/bytes';
import { chatApi } from '../util/chatApi';
import { MAX_CHARS_PER_TOKEN, type CountTokens } from '../util/fit';
import { isObject } from '../util/json';
import { CHARS_PER_TOKEN } from '../util/tokens';
import { isPdf, pdfTokens } from './attachments/content';
import { sumTokens } from './planner/shares';
import { SEPARATOR } from './TokenCounter';

export interface SectionInfo {
  kind:
    | 'tools'
    | 'guidance'
    | 'summary'
    | 'history'
    | 'prompt'
    | 'attachment'
    | 'question'
    | 'round'
    | 'closing';
  label: string;
  /** How and why this is less than the whole. */
  cut?: string;
  /** How much is sent of an attachment that is cut. */
  amount?: RecordedAttachment['amount'];
  /** Why an attachment is only a note. */
  problem?: string;
  references?: readonly (vscode.Uri | vscode.Location)[];
}

/** Calls weigh more than text, which takes a second count. Below this share, their bytes will do. */
const MIN_SHARE_OF_CALLS = 1 / 32;

/** Texts that are counted in one call. */
class Texts {
  private readonly list: string[] = [];
  bytes = 0;
  length = 0;

  add(...texts: (string | undefined)[]): void {
    for (const text of texts) {
      if (!text) continue;
      this.list.push(text);
      this.bytes += utf8Length(text);
      this.length += text.length;
    }
  }

  async count(count: CountTokens): Promise<number> {
    return Math.min(this.bytes, await count(this.list.join(SEPARATOR)));
  }
}

/**
 * A part of the prompt in one form, whole or cut: its messages, and what Copilot charges for them.
 * `tokens` is never too low: until `count` has run, it is the UTF-8 length, which no tokenizer exceeds.
 */
export class Section {
  /** For all that is no text: the framing of messages and calls, and images. */
  fixed = 0;
  readonly texts = new Texts();
  /** The names and inputs of calls, which are among `texts` too, and weigh more. */
  private readonly calls = new Texts();
  counted?: number;

  /** @param weight What each token of text costs. */
  constructor(
    readonly info: SectionInfo,
    readonly messages: readonly vscode.LanguageModelChatMessage[] = [],
    private readonly weight = 1,
  ) {
    for (const { role, name, content } of messages) {
      const isSplit = content.length > 1 && role === chatApi.LanguageModelChatMessageRole.User;
      this.fixed += MESSAGE_TOKENS * (isSplit ? content.length : 1);
      this.texts.add(name);
      for (const part of content) this.addPart(part);
    }
  }

  get tokens(): number {
    return this.counted ?? this.total(this.texts.bytes, this.calls.bytes);
  }

  /** The likely tokens, without asking the model. */
  get estimate(): number {
    const { texts, calls } = this;
    return this.counted ?? this.total(texts.bytes / CHARS_PER_TOKEN, calls.bytes / CHARS_PER_TOKEN);
  }

  /** The tokens by `tokensByLength`, which is the unit of a cut's size. */
  get size(): number {
    return this.total(this.texts.length / CHARS_PER_TOKEN, this.calls.length / CHARS_PER_TOKEN);
  }

  /** The fewest tokens that it could have. A text that is too large even so needs no count. */
  get lowerBound(): number {
    return this.fixed + Math.floor(this.texts.length / MAX_CHARS_PER_TOKEN);
  }

  addCall(id: string, name: string, input: string): void {
    this.fixed += callTokens(id);
    this.texts.add(name, input);
    this.calls.add(name, input);
  }

  async count(count: CountTokens): Promise<void> {
    const { texts, calls } = this;
    const [ofTexts, ofCalls] = await Promise.all([
      texts.count(count),
      calls.bytes <= texts.bytes * MIN_SHARE_OF_CALLS ? calls.bytes : calls.count(count),
    ]);
    this.counted = this.total(ofTexts, ofCalls);
  }

  private total(texts: number, calls: number): number {
    return this.fixed + Math.ceil(texts * this.weight + calls * (CALL_WEIGHT - 1));
  }

  private addPart(part: unknown): void {
    if (part instanceof chatApi.LanguageModelToolCallPart) {
      this.addCall(part.callId, part.name, JSON.stringify(part.input));
    } else if (part instanceof chatApi.LanguageModelToolResultPart) {
      for (const inner of part.content) this.addPart(inner);
    } else if (isObject(part) && typeof part.value === 'string') {
      this.texts.add(part.value);
    } else if (isDataPart(part)) {
      this.fixed += isPdf(part.data) ? pdfTokens(part.data) : imageTokens(part.data);
    } else {
      this.fixed += IMAGE_TOKENS;
    }
  }
}

/** Tool definitions are no messages, but they take their part of the window. */
export function toolsSection(tools: readonly vscode.LanguageModelChatTool[]): Section {
  const { weight, base, each } = TOOL_COSTS;
  const section = new Section({ kind: 'tools', label: 'Tool definitions' }, [], weight);
  if (tools.length) section.fixed = Math.ceil(weight * (base + each * tools.length));
  for (const { name, description, inputSchema } of tools) {
    section.texts.add(name, description, JSON.stringify(inputSchema));
  }
  return section;
}

/** Counts sections side by side, and gives their sum. None is counted if their bytes are within `limit`. */
export async function countSections(
  sections: readonly Section[],
  count: CountTokens,
  limit = -1,
): Promise<number> {
  const uncounted = sumTokens(sections) > limit ? sections.filter((one) => !one.counted) : [];
  await Promise.all(uncounted.map((one) => one.count(count)));
  return sumTokens(sections);
}
