import type * as vscode from 'vscode';
import { fs } from './fileSystem';
import { state } from './state';
import { addDocument, openTextDocument, TextDocument } from './TextDocument';
import { Range, type Position } from './values';

export class TextEdit {
  constructor(
    public range: Range,
    public newText: string,
  ) {}

  static replace = (range: Range, text: string) => new TextEdit(range, text);
  static insert = (at: Position, text: string) => new TextEdit(new Range(at, at), text);
  static delete = (range: Range) => new TextEdit(range, '');
}

interface FileOptions {
  overwrite?: boolean;
  ignoreIfExists?: boolean;
  ignoreIfNotExists?: boolean;
  recursive?: boolean;
  contents?: Uint8Array;
}

type TextStep = { uri: vscode.Uri; edits: TextEdit[] };

const exists = (uri: vscode.Uri): Promise<boolean> => fs.stat(uri).then(Boolean, () => false);

export class WorkspaceEdit {
  /** In order. Edits of one file share a step until a file is created, renamed or deleted. */
  readonly steps: (TextStep | (() => Promise<void>))[] = [];
  private readonly openSteps = new Map<string, TextStep>();

  get size(): number {
    return this.entries().length;
  }

  replace(uri: vscode.Uri, range: Range, text: string): void {
    this.set(uri, [TextEdit.replace(range, text)]);
  }

  insert(uri: vscode.Uri, at: Position, text: string): void {
    this.set(uri, [TextEdit.insert(at, text)]);
  }

  delete(uri: vscode.Uri, range: Range): void {
    this.set(uri, [TextEdit.delete(range)]);
  }

  set(uri: vscode.Uri, edits: readonly TextEdit[]): void {
    const step = this.openSteps.get(uri.toString()) ?? { uri, edits: [] };
    if (!this.steps.includes(step)) this.steps.push(step);
    this.openSteps.set(uri.toString(), step);
    step.edits.push(...edits);
  }

  has(uri: vscode.Uri): boolean {
    return this.get(uri).length > 0;
  }

  get(uri: vscode.Uri): TextEdit[] {
    return this.steps.flatMap((step) =>
      'uri' in step && step.uri.toString() === uri.toString() ? step.edits : [],
    );
  }

  entries(): [vscode.Uri, TextEdit[]][] {
    const uris = this.steps.flatMap((step) => ('uri' in step ? [step.uri] : []));
    const unique = new Map(uris.map((uri) => [uri.toString(), uri]));
    return [...unique.values()].map((uri) => [uri, this.get(uri)]);
  }

  createFile(uri: vscode.Uri, options: FileOptions = {}): void {
    this.addFileStep(async () => {
      if (!options.overwrite && (await exists(uri))) {
        if (options.ignoreIfExists) return;
        throw new Error(`${uri.fsPath} exists`);
      }
      await fs.writeFile(uri, options.contents ?? new Uint8Array());
      state.documents.delete(uri.toString());
    });
  }

  deleteFile(uri: vscode.Uri, options: FileOptions = {}): void {
    this.addFileStep(async () => {
      if (options.ignoreIfNotExists && !(await exists(uri))) return;
      await fs.delete(uri, options);
      state.documents.delete(uri.toString());
    });
  }

  renameFile(from: vscode.Uri, to: vscode.Uri, options: FileOptions = {}): void {
    this.addFileStep(async () => {
      if (!options.overwrite && options.ignoreIfExists && (await exists(to))) return;
      await fs.rename(from, to, options);
      const open = state.documents.get(from.toString());
      state.documents.delete(from.toString());
      if (open?.isDirty) addDocument(new TextDocument(to, open.getText(), true));
    });
  }

  private addFileStep(step: () => Promise<void>): void {
    this.openSteps.clear();
    this.steps.push(step);
  }
}

/** Every range is of the text as it was before any of the edits. Throws if two overlap. */
export function applyTextEdits(document: TextDocument, edits: readonly TextEdit[]): void {
  const before = document.getText();
  const sorted = edits.toSorted(
    (a, b) => a.range.start.compareTo(b.range.start) || a.range.end.compareTo(b.range.end),
  );
  let [text, done] = ['', 0];
  for (const { range, newText } of sorted) {
    const start = document.offsetAt(range.start);
    if (start < done) throw new Error('Overlapping ranges are not allowed!');
    text += before.slice(done, start) + newText;
    done = document.offsetAt(range.end);
  }
  document.setText(text + before.slice(done));
  document.isDirty = true;
}

/** Text edits change the document and leave it unsaved. A step that fails ends the edit. */
export async function applyEdit(edit: WorkspaceEdit): Promise<boolean> {
  try {
    for (const step of edit.steps) {
      if ('uri' in step) applyTextEdits(await openTextDocument(step.uri), step.edits);
      else await step();
    }
    return true;
  } catch {
    return false;
  }
}
