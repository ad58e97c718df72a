import type * as vscode from 'vscode';
import { isObject, parseObject } from '../text/json';
import { parseLargeJson } from '../text/parseLargeJson';
import { pacer, pause } from '../text/pause';

interface Cell {
  language: string;
  source: string;
  /** For each output, its forms by MIME type. Only the one that is shown gets read. */
  outputs: Map<string, () => string>[];
}

/** How many characters are tidied between two chances to pause. */
const TIDY_AT_ONCE = 200_000;
const ERROR = 'application/vnd.code.notebook.error';
/** The forms of an output that are worth sending, the best first. */
const TEXT_TYPES = [
  ERROR,
  'application/vnd.code.notebook.stdout',
  'application/vnd.code.notebook.stderr',
  'text/markdown',
  'text/plain',
  'text/latex',
  'application/json',
  'text/html',
];

export const isIpynb = (uri: vscode.Uri): boolean => /\.ipynb$/i.test(uri.path);

/** A notebook that is open, with its unsaved edits. */
export const textOfNotebook = (notebook: vscode.NotebookDocument): Promise<string> =>
  textOfCells(notebook.getCells(), ({ document, outputs }) => ({
    language: document.languageId,
    source: document.getText(),
    outputs: outputs.map(
      ({ items }) => new Map(items.map((item) => [item.mime, () => textOfItem(item)])),
    ),
  }));

function textOfItem({ mime, data }: vscode.NotebookCellOutputItem): string {
  const text = new TextDecoder().decode(data);
  if (mime !== ERROR) return text;
  const { name, message, stack } = parseObject(text);
  return textOfError(name, message, stack) || text;
}

/** A Jupyter notebook as it is saved, or `undefined` if the text is not one. */
export async function textOfIpynb(json: string): Promise<string | undefined> {
  // Decoding a large file has just held the thread.
  if (json.length > TIDY_AT_ONCE) await pause();
  const notebook = await parseLargeJson(json).catch(() => undefined);
  const { cells, metadata } = isObject(notebook) ? notebook : {};
  if (!Array.isArray(cells) || !cells.every(isObject)) return undefined;
  const { language_info: info, kernelspec: kernel } = isObject(metadata) ? metadata : {};
  const language = (isObject(info) && info.name) || (isObject(kernel) && kernel.language) || 'code';
  return textOfCells(cells, ({ cell_type: type, source, outputs }) => ({
    language: String(type === 'code' ? language : type),
    source: joined(source),
    outputs: Array.isArray(outputs) ? outputs.filter(isObject).map(formsOf) : [],
  }));
}

function formsOf(output: Record<string, unknown>): Cell['outputs'][number] {
  const { output_type: type, ename, evalue, traceback, text, data } = output;
  if (type === 'error') {
    const stack = Array.isArray(traceback) ? traceback.join('\n') : '';
    return new Map([[ERROR, () => textOfError(ename, evalue, stack)]]);
  }
  const forms = Object.entries(isObject(data) ? data : { 'text/plain': text });
  return new Map(forms.map(([mime, value]) => [mime, () => joined(value)]));
}

/** Jupyter saves text as a string or as a list of lines, and JSON as itself. */
function joined(value: unknown = ''): string {
  if (typeof value === 'string') return value;
  const isLines = Array.isArray(value) && value.every((line) => typeof line === 'string');
  return isLines ? value.join('') : JSON.stringify(value);
}

const textOfError = (name: unknown, message: unknown, stack: unknown): string =>
  [[name, message].filter(Boolean).join(': '), stack].filter(Boolean).join('\n');

async function textOfCells<T>(cells: readonly T[], read: (cell: T) => Cell): Promise<string> {
  const pace = pacer();
  const parts: string[] = [];
  const blocks: string[] = [];
  async function add(heading: string, text: string): Promise<void> {
    parts.push(heading);
    text = text.trimEnd();
    for (let from = 0, to; from < text.length; from = to + 1) {
      to = text.indexOf('\n', from + TIDY_AT_ONCE);
      if (to < 0) to = text.length;
      parts.push(tidy(text.slice(from, to)));
      await pace();
    }
  }
  for (const [index, cell] of cells.entries()) {
    // Joining all the parts at the end would hold the thread.
    if (parts.length > 1000) blocks.push(parts.splice(0).join('\n'));
    const { language, source, outputs } = read(cell);
    await add(`[Cell ${index + 1}: ${language}]`, source);
    for (const forms of outputs) {
      const type = TEXT_TYPES.find((one) => forms.has(one));
      if (type) await add('[Output]', forms.get(type)!());
      // The other forms of a text say the same. An image doesn't.
      const missing = [...forms.keys()].filter((one) => !type || one.startsWith('image/'));
      if (missing.length) parts.push(`[Output left out: ${missing.join(', ')}]`);
    }
    parts.push('');
    await pace();
  }
  return [...blocks, ...parts].join('\n');
}

/** Without embedded files and a terminal's colours. */
const tidy = (text: string): string =>
  text
    .replace(/;base64,[\w+/=]+/g, ';base64,[left out]')
    // eslint-disable-next-line no-control-regex -- colours start with an escape
    .split(/\x1b\[[\d;]*m/)
    // `replace` would keep a piece for each colour, which the collector is slow to move.
    .join('');
