// What a request's references attach, and how each kind is read. To add a kind, list it in `recognize`.
import type * as vscode from 'vscode';
import type { RecordedAttachment } from '../../record/format';
import { isObject } from '../../util/json';
import type { AttachmentReader, Readable, Reference } from './AttachmentReader';
import {
  fileContent,
  mediaContent,
  noteContent,
  textContent,
  type AttachmentContent,
} from './content';
import { Lines } from './Lines';
import { isIpynb } from './notebook';
import { formatProblems } from './problems';
import { isLocation, isUri, revive } from './uris';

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
): Reference[] {
  const all = select(references, (id) => !id.startsWith(INSTRUCTIONS) && id !== COPILOT_INDEX);
  if (!recorded) return all;
  return all.flatMap((attachment) => {
    const alike = recorded.filter(({ id }) => id === attachment.id);
    // Nothing tells which of those with this id was held back, so none is sent.
    if (alike.length < all.filter(({ id }) => id === attachment.id).length) return [];
    const entry = alike.length > 1 ? alike.find((one) => one.index === attachment.index) : alike[0];
    return entry ? { ...attachment, recorded: entry } : [];
  });
}

/** The files that hold the user's standing instructions. */
export const getInstructionFiles = (references?: References): Reference[] =>
  select(references, (id) => id.startsWith(INSTRUCTIONS));

/** Each only once, as VS Code can give a selection twice. Those of a stored history may be damaged. */
function select(references: References, wanted: (id: string) => boolean): Reference[] {
  const unique = new Map<unknown, Reference>();
  const list: unknown[] = Array.isArray(references) ? references : [];
  for (const [index, reference] of list.entries()) {
    if (!isObject(reference)) continue;
    const id = typeof reference.id === 'string' ? reference.id : 'Attachment';
    if (!wanted(id)) continue;
    const { modelDescription } = reference;
    const description = typeof modelDescription === 'string' ? modelDescription : undefined;
    const value = revive(reference.value);
    const attachment = { index, id, value, description, ...recognize(id, value, description) };
    if (!unique.has(attachment.key)) unique.set(attachment.key, attachment);
  }
  return [...unique.values()];
}

function recognize(id: string, value: unknown, description?: string): Readable {
  if (isUri(value)) return asFileOrFolder(value);
  if (isLocation(value)) return asSelection(value);
  if (isObject(value) && typeof value.mimeType === 'string') return asBinaryData(id, value);
  if (isObject(value) && Array.isArray(value.diagnostics)) {
    const { diagnostics } = value;
    const read = () => fileContent('Problems', formatProblems(id, diagnostics));
    return { key: `problems ${id}`, label: 'Problems', source: 'editor', read };
  }
  // A reference may be nothing but its description.
  const text = value ?? (description && '');
  if (typeof text === 'string') {
    return {
      key: value ?? description,
      label: id,
      source: 'reference',
      read: () => textContent(text),
    };
  }
  const read = () => noteContent(id, 'it is of a kind that cannot be read');
  return { key: Symbol(id), label: id, source: 'reference', read };
}

function asFileOrFolder(uri: vscode.Uri): Readable {
  const source = uri.scheme === 'untitled' ? 'editor' : 'file';
  const read: Readable['read'] = (reader, options) => reader.readUri(uri, uri.fsPath, options);
  return { key: uri.toString(), label: uri.fsPath, source, read };
}

function asSelection({ uri, range }: vscode.Location): Readable {
  const { start, end } = range;
  // A selection of whole lines ends at the start of the next one.
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  const label = `${uri.fsPath}:${start.line + 1}-${last}`;
  const key = [uri, start.line, start.character, end.line, end.character].join(' ');
  async function read(reader: AttachmentReader): Promise<AttachmentContent> {
    // A selection in a notebook's file counts lines of its JSON.
    const document = await reader.readDocument(uri, { asJson: isIpynb(uri) });
    if (document.kind !== 'text') return noteContent(label, document.problem);
    return fileContent(label, sliceRange(new Lines(document.text), range), document.note);
  }
  return { key, label, source: 'editor', read };
}

function sliceRange(lines: Lines, { start, end }: vscode.Range): string {
  if (!lines.has(start.line)) throw new Error('the file no longer has those lines');
  const from = lines.offset(start.line, start.character);
  const to = lines.offset(end.line, end.character);
  // A bare cursor stands for its line.
  if (from === to) return lines.slice(lines.offset(start.line), lines.offset(start.line, Infinity));
  const endsOnBreak = end.line > start.line && to === lines.offset(end.line) && lines.has(end.line);
  const selection = lines.text.slice(from, endsOnBreak ? lines.offset(end.line - 1, Infinity) : to);
  return lines.has(end.line) ? selection : selection.replace(/\r?\n$/, '');
}

/** A pasted or attached image. */
function asBinaryData(id: string, value: Record<string, unknown>): Readable {
  async function read(reader: AttachmentReader): Promise<AttachmentContent> {
    // A stored history has lost the function.
    if (typeof value.data !== 'function') return noteContent(id, 'its data was not kept');
    const bytes = (await value.data()) as Uint8Array;
    reader.reserve(bytes.length);
    return mediaContent(id, bytes);
  }
  return { key: value, label: id, source: 'reference', read };
}
