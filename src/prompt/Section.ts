import type * as vscode from 'vscode';
import { TOOL_COSTS } from '../providers/costs';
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
  /** Why an attachment is only a note. */
  problem?: string;
  /** Where it is. A message that has no figure is whole, except in the participant's element. */
  figures?: readonly Figure[];
  references?: readonly (vscode.Uri | vscode.Location)[];
}

/** A block of the prompt in one form, whole or cut: its messages, and what they cost. */
export class Section extends Cost {
  constructor(
    readonly info: SectionInfo,
    readonly messages: readonly vscode.LanguageModelChatMessage[],
    weight?: number,
  ) {
    super(messages, weight);
  }
}

/** Tool definitions are no messages, but they take their part of the window. */
export function toolsSection(tools: readonly vscode.LanguageModelChatTool[]): Section {
  const { weight, base, each } = TOOL_COSTS;
  const section = new Section({ kind: 'tools', label: 'Tool definitions' }, [], weight);
  if (tools.length) section.fixed = Math.ceil(weight * (base + each * tools.length));
  for (const { name, description, inputSchema } of tools) {
    for (const text of [name, description, JSON.stringify(inputSchema)]) section.addText(text);
  }
  return section;
}

export const present = <T>(...some: (T | undefined)[]): T[] =>
  some.filter((one) => one !== undefined);
