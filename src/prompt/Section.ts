import type * as vscode from 'vscode';
import { Cost } from './Cost';

export type SectionKind =
  'tools' | 'guidance' | 'history' | 'prompt' | 'attachment' | 'question' | 'round' | 'closing';

/** Something in one message of a section that is not whole. */
export interface Figure {
  /** The index of the message in its section. */
  message: number;
  what: 'text' | 'input' | 'result' | 'attachment';
  /** Absent where the whole has no known size, as a folder's tree has not. */
  amount?: { sent: number; of: number; unit: 'character' | 'line' | 'image' | 'round' };
}

export interface SectionInfo {
  kind: SectionKind;
  label: string;
  /** How and why this is less than the whole. */
  cut?: string;
  /** Where it is. A message that has no figure is whole, except in the participant's element. */
  figures?: readonly Figure[];
  /** `TurnPrompt.wholeText` has some of what was cut. */
  hasMore?: boolean;
  /** It only tells the model that something is missing. */
  isNote?: boolean;
  references?: readonly (vscode.Uri | vscode.Location)[];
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
  section.joinsTexts = tools.length > 2;
  if (tools.length) section.tokens = Math.ceil(weight * (16 + 8 * tools.length));
  for (const { name, description, inputSchema } of tools) {
    for (const text of [name, description, JSON.stringify(inputSchema)]) {
      section.addText(text, weight);
    }
  }
  return section;
}

export const present = <T>(...some: (T | undefined)[]): T[] =>
  some.filter((one) => one !== undefined);
