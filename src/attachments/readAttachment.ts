import type * as vscode from 'vscode';
import { isIpynb } from './notebook';
import { isPdf, readPdf, type Pdf } from './pdf';
import { isLocation, isUri, readDocument, type DocumentContent } from './readDocument';
import { revive } from '../elements/revive';
import { fitTree, type FittedTree } from '../elements/treeFit';
import { walkTree } from '../elements/treeWalk';
import type { StoredImage } from '../record/format';
import { imageType, readImage } from '../record/image';
import { messageOf } from '../text/errors';
import type { CountTokens } from '../text/fit';
import { isObject } from '../text/json';
import { Lines } from '../text/Lines';
import { pacer } from '../text/pause';

export type Content =
  /** A notebook's text is its cells. `note` is what the model must know about how it was read. */
  | { kind: 'file'; text: string; lines: Lines; note?: string }
  | { kind: 'pdf'; pdf: Pdf }
  | { kind: 'text'; text: string }
  | { kind: 'folder'; tree: FittedTree }
  | { kind: 'image'; image: StoredImage | string }
  | { kind: 'missing'; problem: string };

/** Something that the user attached, before it is read. */
export interface Attachment {
  /** Equal for two references to the same thing. */
  key: unknown;
  label: string;
  description?: string;
  value: unknown;
}

/** Entries that say nothing about a project, and would fill a folder's tree. */
const NOISE = /\/(\.git|node_modules)$/;

/** `AGENTS.md` and its kin, which VS Code adds to every request. */
const INSTRUCTIONS = 'vscode.instructions.';
/** A list of Copilot's own skills and agents, which a participant cannot use. */
const COPILOT_INDEX = 'vscode.customizations.index';

type References = readonly vscode.ChatPromptReference[] | null | undefined;

/** What the user attached to a request. */
export const attachmentsOf = (references?: References): Attachment[] =>
  select(references, (id) => !id.startsWith(INSTRUCTIONS) && id !== COPILOT_INDEX);

/** The files that hold the user's standing instructions. */
export const instructionsOf = (references?: References): Attachment[] =>
  select(references, (id) => id.startsWith(INSTRUCTIONS));

/** Each once: VS Code can give a selection twice. A stored history may have lost any shape. */
function select(references: References, wanted: (id: string) => boolean): Attachment[] {
  const unique = new Map<unknown, Attachment>();
  for (const reference of Array.isArray(references) ? (references as unknown[]) : []) {
    if (!isObject(reference)) continue;
    const id = typeof reference.id === 'string' ? reference.id : 'Attachment';
    if (!wanted(id)) continue;
    const value = revive(reference.value);
    const { modelDescription } = reference;
    const description = typeof modelDescription === 'string' ? modelDescription : undefined;
    let named: Pick<Attachment, 'key' | 'label'>;
    if (isUri(value)) {
      named = { key: value.toString(), label: value.fsPath };
    } else if (isLocation(value)) {
      const { start, end } = value.range;
      // A selection of whole lines ends at the start of the next one.
      const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
      named = {
        key: [value.uri, start.line, start.character, end.line, end.character].join(' '),
        label: `${value.uri.fsPath}:${start.line + 1}-${last}`,
      };
    } else if (typeof value === 'string' || hasMimeType(value) || description) {
      named = { key: value ?? description, label: id };
    } else continue;
    if (!unique.has(named.key)) unique.set(named.key, { ...named, description, value });
  }
  return [...unique.values()];
}

const hasMimeType = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && typeof value.mimeType === 'string';

const isBinaryData = (value: unknown): value is { data(): PromiseLike<Uint8Array> } =>
  hasMimeType(value) && typeof value.data === 'function';

/** Reads attachments for one turn, each of them once, and each file once. */
export class AttachmentReader {
  private readonly contents = new Map<unknown, Promise<Content>>();
  private readonly documents = new Map<string, Promise<DocumentContent>>();

  read({ key, value }: Attachment, treeBudget: number, count: CountTokens): Promise<Content> {
    const content =
      this.contents.get(key) ??
      this.readValue(value, treeBudget, count).catch((error: unknown): Content => ({
        kind: 'missing',
        problem: messageOf(error),
      }));
    this.contents.set(key, content);
    return content;
  }

  private async readValue(
    value: unknown,
    treeBudget: number,
    count: CountTokens,
  ): Promise<Content> {
    if (isBinaryData(value)) {
      const bytes = await value.data();
      return (await asMedia(bytes)) ?? { kind: 'image', image: readImage(bytes) };
    }
    if (hasMimeType(value)) return { kind: 'missing', problem: 'its data was not kept' };
    const uri = isLocation(value) ? value.uri : value;
    if (!isUri(uri)) return { kind: 'text', text: typeof value === 'string' ? value : '' };

    // A selection in a notebook's file counts lines of its JSON.
    const asSaved = isLocation(value) && isIpynb(uri);
    const key = `${asSaved} ${uri.toString()}`;
    const reading = this.documents.get(key) ?? readDocument(uri, asSaved);
    this.documents.set(key, reading);
    const document = await reading;
    if (document.kind === 'text') {
      const whole = await Lines.of(document.text);
      const text = isLocation(value) ? selected(whole, value.range) : document.text;
      const lines = isLocation(value) ? await Lines.of(text) : whole;
      return { kind: 'file', text, lines, note: document.note };
    }
    if (document.kind === 'folder') {
      const walk = walkTree({
        root: uri,
        ignore: (uris) => uris.filter((u) => NOISE.test(u.path)),
      });
      return { kind: 'folder', tree: await fitTree(walk, treeBudget, count) };
    }
    const media = document.kind === 'binary' ? await asMedia(document.bytes) : undefined;
    return media ?? { kind: 'missing', problem: document.problem };
  }
}

async function asMedia(bytes: Uint8Array): Promise<Content | undefined> {
  const pace = pacer();
  let content: Content | undefined;
  if (isPdf(bytes)) content = { kind: 'pdf', pdf: readPdf(bytes) };
  else if (imageType(bytes)) content = { kind: 'image', image: readImage(bytes) };
  // Megabytes have just gone into base64, and will come out of it next.
  await pace();
  return content;
}

function selected(lines: Lines, { start, end }: vscode.Range): string {
  if (start.line >= lines.count) throw new Error('the file no longer has those lines');
  const from = lines.offset(start.line, start.character);
  const to = lines.offset(end.line, end.character);
  // A bare cursor stands for its line.
  if (from === to) return lines.slice(lines.offset(start.line), lines.offset(start.line, Infinity));
  const endsOnBreak = end.line > start.line && to === lines.offset(end.line) && lines.has(end.line);
  const selection = lines.text.slice(from, endsOnBreak ? lines.offset(end.line - 1, Infinity) : to);
  return lines.has(end.line) ? selection : selection.replace(/\r?\n$/, '');
}
