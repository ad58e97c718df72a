// What a request's references attach, and how each kind is read. To add a kind, list it in KINDS.
import type * as vscode from 'vscode';
import type { RecordedAttachment } from '../../record/format';
import { isObject } from '../../util/json';
import { Lines } from './Lines';
import {
  fileContent,
  folderContent,
  mediaContent,
  noteContent,
  textContent,
  type AttachmentContent,
} from './content';
import { isIpynb } from './notebook';
import { formatProblems } from './problems';
import type { DocumentContent, ReadOptions } from './readDocument';
import { isLocation, isUri, revive } from './uris';
import { walkTree, type TreeEntry } from './walkTree';

interface Given {
  /** Its place among the request's references. */
  index: number;
  id: string;
  value: unknown;
  description?: string;
}

/** What the turn's reader lends to a kind. */
export interface ReadContext {
  /** Reads each file once in a turn, within the turn's total. */
  readDocument(uri: vscode.Uri, options?: ReadOptions): Promise<DocumentContent>;
  /** Counts bytes toward the turn's total. Throws past it, and after Stop. */
  reserve(bytes: number): void;
}

/** Something that the user attached, before it is read. */
export interface Reference extends Given {
  /** Equal for two references to the same thing. */
  key: unknown;
  label: string;
  /**
   * Where its content is: in the reference, in a file, or in an editor or a view, which may hold
   * something else in a later turn.
   */
  source: 'reference' | 'file' | 'editor';
  /** What its turn's record says of it, if it was attached to an earlier request. */
  recorded?: RecordedAttachment;
  /** If it throws, the model gets a note with the error's message. */
  read(context: ReadContext, options?: ReadOptions): AttachmentContent | Promise<AttachmentContent>;
}

type Recognized = Pick<Reference, 'key' | 'label' | 'source' | 'read'>;

/** Each returns `undefined` for a reference that is not of its kind. The first to answer has it. */
const KINDS: ((reference: Given) => Recognized | undefined)[] = [
  asFileOrFolder,
  asSelection,
  asBinaryData,
  asProblems,
  asText,
];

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
    const entry = alike.length > 1 ? alike.find((one) => one.index === attachment.index) : alike[0];
    return entry ? { ...attachment, recorded: entry } : [];
  });
}

/** The files that hold the user's standing instructions. */
export const getInstructionFiles = (references?: References): Reference[] =>
  select(references, (id) => id.startsWith(INSTRUCTIONS));

/** Each once: VS Code can give a selection twice. A stored history may have lost any shape. */
function select(references: References, wanted: (id: string) => boolean): Reference[] {
  const unique = new Map<unknown, Reference>();
  const list: unknown[] = Array.isArray(references) ? references : [];
  for (const [index, reference] of list.entries()) {
    if (!isObject(reference)) continue;
    const id = typeof reference.id === 'string' ? reference.id : 'Attachment';
    if (!wanted(id)) continue;
    const { modelDescription } = reference;
    const description = typeof modelDescription === 'string' ? modelDescription : undefined;
    const attachment = recognize({ index, id, value: revive(reference.value), description });
    if (!unique.has(attachment.key)) unique.set(attachment.key, attachment);
  }
  return [...unique.values()];
}

function recognize(reference: Given): Reference {
  for (const asKind of KINDS) {
    const recognized = asKind(reference);
    if (recognized) return { ...reference, ...recognized };
  }
  const { id } = reference;
  const read = () => noteContent(id, 'it is of a kind that cannot be read');
  return { ...reference, key: Symbol(id), label: id, source: 'reference', read };
}

function asFileOrFolder({ value: uri }: Given): Recognized | undefined {
  if (!isUri(uri)) return undefined;
  const label = uri.fsPath;
  return {
    key: uri.toString(),
    label,
    source: uri.scheme === 'untitled' ? 'editor' : 'file',
    read: (context, options) => readUri(uri, label, context, options),
  };
}

export async function readUri(
  uri: vscode.Uri,
  label: string,
  context: ReadContext,
  options?: ReadOptions,
): Promise<AttachmentContent> {
  const document = await context.readDocument(uri, options);
  switch (document.kind) {
    case 'text':
      return { ...fileContent(label, document.text, document.note), isSaved: document.isSaved };
    case 'media':
      return mediaContent(label, document.bytes);
    case 'folder':
      return readFolder(uri, label, context);
    case 'unreadable':
      return noteContent(label, document.problem);
  }
}

/** Entries that say nothing about a project, and would fill a folder's tree. */
const NOISE = /\/(\.git|node_modules)$/;
/** More than a tree's share of a window of 128,000 tokens holds. */
const MAX_ENTRIES = 5000;

async function readFolder(root: vscode.Uri, label: string, context: ReadContext) {
  const ignore = (uris: vscode.Uri[]) => uris.filter(({ path }) => NOISE.test(path));
  const entries: TreeEntry[] = [];
  for await (const batch of walkTree({ root, ignore })) {
    context.reserve(batch.reduce((bytes, { line }) => bytes + line.length, 0));
    if (entries.push(...batch) > MAX_ENTRIES) break;
  }
  return folderContent(label, entries.slice(0, MAX_ENTRIES), entries.length > MAX_ENTRIES);
}

function asSelection({ value }: Given): Recognized | undefined {
  if (!isLocation(value)) return undefined;
  const { uri, range } = value;
  const { start, end } = range;
  // A selection of whole lines ends at the start of the next one.
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  const label = `${uri.fsPath}:${start.line + 1}-${last}`;
  return {
    key: [uri, start.line, start.character, end.line, end.character].join(' '),
    label,
    source: 'editor',
    async read(context) {
      // A selection in a notebook's file counts lines of its JSON.
      const document = await context.readDocument(uri, { asJson: isIpynb(uri) });
      if (document.kind !== 'text') return noteContent(label, document.problem);
      return fileContent(label, sliceRange(new Lines(document.text), range), document.note);
    },
  };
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
function asBinaryData({ id, value }: Given): Recognized | undefined {
  if (!isObject(value) || typeof value.mimeType !== 'string') return undefined;
  return {
    key: value,
    label: id,
    source: 'reference',
    async read(context) {
      // A stored history has lost the function.
      if (typeof value.data !== 'function') return noteContent(id, 'its data was not kept');
      const bytes = (await value.data()) as Uint8Array;
      context.reserve(bytes.length);
      return mediaContent(id, bytes);
    },
  };
}

/** One problem, a file's or all, from the Problems view. */
function asProblems({ id, value }: Given): Recognized | undefined {
  if (!isObject(value) || !Array.isArray(value.diagnostics)) return undefined;
  const { diagnostics } = value;
  const read = () => fileContent('Problems', formatProblems(id, diagnostics));
  return { key: `problems ${id}`, label: 'Problems', source: 'editor', read };
}

/** A string, or a reference that is nothing but its description. */
function asText({ id, value, description }: Given): Recognized | undefined {
  const text = value ?? (description && '');
  if (typeof text !== 'string') return undefined;
  return {
    key: value ?? description,
    label: id,
    source: 'reference',
    read: () => textContent(text),
  };
}
