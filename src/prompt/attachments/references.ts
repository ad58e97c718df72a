import type * as vscode from 'vscode';
import type { RecordedAttachment } from '../../record/format';
import { isObject } from '../../util/json';
import { toAttachment, type Attachment } from './kinds';
import { revive } from './uris';

/** `AGENTS.md` and its kin, which VS Code adds to every request. */
const INSTRUCTIONS = 'vscode.instructions.';
/** A list of Copilot's own skills and agents, which a participant cannot use. */
const COPILOT_INDEX = 'vscode.customizations.index';

type References = readonly vscode.ChatPromptReference[] | null | undefined;

/**
 * What the user attached to a request.
 *
 * @param recorded What the request's record lists, if it has one. The handler may have held some
 * references back. Those stay out, and the others may have had other indexes.
 */
export function getAttachments(
  references?: References,
  recorded?: readonly RecordedAttachment[],
): Attachment[] {
  const all = select(references, (id) => !id.startsWith(INSTRUCTIONS) && id !== COPILOT_INDEX);
  if (!recorded) return all;
  return all.flatMap((attachment) => {
    const alike = recorded.filter(({ id }) => id === attachment.id);
    const entry = alike.length > 1 ? alike.find((one) => one.index === attachment.index) : alike[0];
    return entry ? { ...attachment, recorded: entry } : [];
  });
}

/** The files that hold the user's standing instructions. */
export const getInstructionFiles = (references?: References): Attachment[] =>
  select(references, (id) => id.startsWith(INSTRUCTIONS));

/** Each once: VS Code can give a selection twice. A stored history may have lost any shape. */
function select(references: References, wanted: (id: string) => boolean): Attachment[] {
  const unique = new Map<unknown, Attachment>();
  const list: unknown[] = Array.isArray(references) ? references : [];
  for (const [index, reference] of list.entries()) {
    if (!isObject(reference)) continue;
    const id = typeof reference.id === 'string' ? reference.id : 'Attachment';
    if (!wanted(id)) continue;
    const { modelDescription } = reference;
    const description = typeof modelDescription === 'string' ? modelDescription : undefined;
    const attachment = toAttachment({ index, id, value: revive(reference.value), description });
    if (!unique.has(attachment.key)) unique.set(attachment.key, attachment);
  }
  return [...unique.values()];
}
