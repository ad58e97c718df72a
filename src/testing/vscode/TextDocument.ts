import type * as vscode from 'vscode';
import { fs } from './fileSystem';
import { state } from './state';
import { Position, Range, Uri } from './values';

export enum EndOfLine {
  LF = 1,
  CRLF = 2,
}

export class TextDocument {
  version = 0;
  isClosed = false;
  eol = EndOfLine.LF;
  private text = '';
  private split?: string[];

  constructor(
    readonly uri: vscode.Uri,
    text: string,
    public isDirty = false,
    readonly languageId = 'plaintext',
  ) {
    this.setText(text);
  }

  get fileName(): string {
    return this.uri.fsPath;
  }

  get isUntitled(): boolean {
    return this.uri.scheme === 'untitled';
  }

  get lineCount(): number {
    return this.lines.length;
  }

  private get lines(): string[] {
    return (this.split ??= this.text.split(this.lineBreak));
  }

  private get lineBreak(): string {
    return this.eol === EndOfLine.CRLF ? '\r\n' : '\n';
  }

  /** A document has one kind of line break: the one that most of its lines end with. */
  setText(text: string): void {
    const returns = text.split('\r').length - 1;
    const lines = returns ? text.split(/\r\n?|\n/) : undefined;
    this.eol = lines && returns > (lines.length - 1) / 2 ? EndOfLine.CRLF : EndOfLine.LF;
    this.text = lines?.join(this.lineBreak) ?? text;
    this.split = lines;
    this.version++;
  }

  getText(range?: Pick<Range, 'start' | 'end'>): string {
    const { text } = this;
    return range ? text.slice(this.offsetAt(range.start), this.offsetAt(range.end)) : text;
  }

  lineAt(at: number | Position) {
    const lineNumber = typeof at === 'number' ? at : at.line;
    const text = this.lines[lineNumber];
    if (text === undefined) throw new Error('Illegal value for `line`');
    const range = new Range(lineNumber, 0, lineNumber, text.length);
    const isLast = lineNumber === this.lineCount - 1;
    return {
      lineNumber,
      text,
      range,
      rangeIncludingLineBreak: isLast ? range : new Range(lineNumber, 0, lineNumber + 1, 0),
      firstNonWhitespaceCharacterIndex: text.length - text.trimStart().length,
      isEmptyOrWhitespace: !text.trim(),
    };
  }

  offsetAt({ line, character }: Position): number {
    const before = this.lines.slice(0, line);
    const own = this.lines[line]?.slice(0, character);
    return (own === undefined ? before : [...before, own]).join(this.lineBreak).length;
  }

  positionAt(offset: number): Position {
    const lines = this.getText().slice(0, Math.max(0, offset)).split(this.lineBreak);
    return new Position(lines.length - 1, lines.at(-1)!.length);
  }

  async save(): Promise<boolean> {
    if (this.isUntitled) return false;
    await fs.writeFile(this.uri, new TextEncoder().encode(this.getText()));
    this.isDirty = false;
    return true;
  }
}

export function addDocument(document: TextDocument): TextDocument {
  state.documents.set(document.uri.toString(), document);
  return document;
}

export async function openTextDocument(
  source: vscode.Uri | string | { content?: string; language?: string } = {},
): Promise<TextDocument> {
  const uri = typeof source === 'string' ? Uri.file(source) : source;
  if (!('scheme' in uri)) {
    const untitled = Uri.parse(`untitled:Untitled-${++state.untitledCount}`);
    return addDocument(new TextDocument(untitled, uri.content ?? '', true, uri.language));
  }
  const findOpen = () => state.documents.get(uri.toString()) as TextDocument | undefined;
  if (findOpen()?.isDirty) return findOpen()!;
  const text = await readText(uri).catch((error: Error) => {
    throw new Error(`cannot open ${uri.toString()}. Detail: ${error.message}`);
  });
  // VS Code watches the files that it has open. Here they are read again on each call.
  const open = findOpen() ?? addDocument(new TextDocument(uri, text));
  if (!open.isDirty && open.getText() !== text) open.setText(text);
  return open;
}

async function readText(uri: vscode.Uri): Promise<string> {
  if (uri.scheme === 'untitled') return '';
  const provided = await state.contentProviders.get(uri.scheme)?.(uri);
  if (typeof provided === 'string') return provided;
  return decode(await fs.readFile(uri)).catch(() => {
    throw new Error('File seems to be binary and cannot be opened as text');
  });
}

export async function decode(bytes: Uint8Array, options?: { encoding?: string }): Promise<string> {
  const decoder = new TextDecoder(detectEncoding(bytes, options?.encoding));
  if (decoder.encoding !== 'windows-1252') return decoder.decode(bytes);
  // Without `stream`, Node 20 decodes windows-1252 as Latin-1.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

/** By a byte-order mark, then the NULs among the first 512 bytes, then the encoding that is set. */
function detectEncoding(bytes: Uint8Array, encoding?: string): string {
  const start = String.fromCharCode(...bytes.subarray(0, 512));
  if (start.startsWith('\xef\xbb\xbf')) return 'utf-8';
  if (start.startsWith('\xff\xfe')) return 'utf-16le';
  if (start.startsWith('\xfe\xff')) return 'utf-16be';
  if (start.includes('\0')) {
    if (/^([^\0]\0)+$/.test(start)) return 'utf-16le';
    if (/^(\0[^\0])+$/.test(start)) return 'utf-16be';
    throw new Error('Stream is binary but only text is accepted for decoding');
  }
  const setting = String(encoding ?? state.settings['files.encoding'] ?? 'utf8');
  return setting
    .replace(/bom$/, '')
    .replace(/^(windows|euc|koi8|utf|shift)/, '$1-')
    .replace(/^iso8859/, 'iso-8859-');
}
