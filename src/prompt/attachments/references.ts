import type * as vscode from 'vscode';
import { isObject } from '../../util/json';
import { toAttachment, type Attachment } from './kinds';
import { revive } from './uris';

export type { Attachment };

/** `AGENTS.md` and its kin, which VS Code adds to every request. */
const INSTRUCTIONS = 'vscode.instructions.';
/** A list of Copilot's own skills and agents, which a participant cannot use. */
const COPILOT_INDEX = 'vscode.customizations.index';

type References = readonly vscode.ChatPromptReference[] | null | undefined;

/** What the user attached to a request. */
export const getAttachments = (references?: References): Attachment[] =>
  select(references, (id) => !id.startsWith(INSTRUCTIONS) && id !== COPILOT_INDEX);

/** The files that hold the user's standing instructions. */
export const getInstructionFiles = (references?: References): Attachment[] =>
  select(references, (id) => id.startsWith(INSTRUCTIONS));

/** Each once: VS Code can give a selection twice. A stored history may have lost any shape. */
function select(references: References, wanted: (id: string) => boolean): Attachment[] {
  const unique = new Map<unknown, Attachment>();
  for (const reference of Array.isArray(references) ? (references as unknown[]) : []) {
    if (!isObject(reference)) continue;
    const id = typeof reference.id === 'string' ? reference.id : 'Attachment';
    if (!wanted(id)) continue;
    const { modelDescription } = reference;
    const description = typeof modelDescription === 'string' ? modelDescription : undefined;
    const attachment = toAttachment({ id, value: revive(reference.value), description });
    if (!unique.has(attachment.key)) unique.set(attachment.key, attachment);
  }
  return [...unique.values()];
}
