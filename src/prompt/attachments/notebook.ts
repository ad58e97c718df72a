import type * as vscode from 'vscode';
import { isObject, parseObject } from '../../util/json';

interface Cell {
  language: string;
  source: string;
  /** For each output, its forms by MIME type. Only the one that is shown gets read. */
  outputs: Map<string, () => string>[];
}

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
export const formatNotebook = (notebook: vscode.NotebookDocument): string =>
  formatCells(
    notebook.getCells().map(({ document, outputs }) => ({
      language: document.languageId,
      source: document.getText(),
      outputs: outputs.map(
        ({ items }) => new Map(items.map((item) => [item.mime, () => formatItem(item)])),
      ),
    })),
  );

function formatItem({ mime, data }: vscode.NotebookCellOutputItem): string {
  const text = new TextDecoder().decode(data);
  if (mime !== ERROR) return text;
  const { name, message, stack } = parseObject(text);
  return formatError(name, message, stack) || text;
}

/** A Jupyter notebook as it is saved, or `undefined` if the text is not one. */
export function formatIpynb(json: string): string | undefined {
  const { cells, metadata } = parseObject(json);
  if (!Array.isArray(cells) || !cells.every(isObject)) return undefined;
  const { language_info: info, kernelspec: kernel } = isObject(metadata) ? metadata : {};
  const language = (isObject(info) && info.name) || (isObject(kernel) && kernel.language) || 'code';
  return formatCells(
    cells.map(({ cell_type: type, source, outputs }) => ({
      language: String(type === 'code' ? language : type),
      source: joinLines(source),
      outputs: Array.isArray(outputs) ? outputs.filter(isObject).map(readForms) : [],
    })),
  );
}

function readForms(output: Record<string, unknown>): Cell['outputs'][number] {
  const { output_type: type, ename, evalue, traceback, text, data } = output;
  if (type === 'error') {
    const stack = Array.isArray(traceback) ? traceback.join('\n') : '';
    return new Map([[ERROR, () => formatError(ename, evalue, stack)]]);
  }
  const forms = Object.entries(isObject(data) ? data : { 'text/plain': text });
  return new Map(forms.map(([mime, value]) => [mime, () => joinLines(value)]));
}

/** Jupyter saves text as a string or as a list of lines, and JSON as itself. */
function joinLines(value: unknown = ''): string {
  if (typeof value === 'string') return value;
  const isLines = Array.isArray(value) && value.every((line) => typeof line === 'string');
  return isLines ? value.join('') : JSON.stringify(value);
}

const formatError = (name: unknown, message: unknown, stack: unknown): string =>
  [[name, message].filter(Boolean).join(': '), stack].filter(Boolean).join('\n');

function formatCell({ language, source, outputs }: Cell, index: number): string {
  const parts = [`[Cell ${index + 1}: ${language}]`, tidy(source)];
  for (const forms of outputs) {
    const type = TEXT_TYPES.find((one) => forms.has(one));
    if (type) parts.push('[Output]', tidy(forms.get(type)!()));
    // The other forms of a text say the same. An image doesn't.
    const missing = [...forms.keys()].filter((one) => !type || one.startsWith('image/'));
    if (missing.length) parts.push(`[Output left out: ${missing.join(', ')}]`);
  }
  return `${parts.filter(Boolean).join('\n')}\n`;
}

const formatCells = (cells: Cell[]): string => cells.map(formatCell).join('\n');

/** Without embedded files and a terminal's colours. */
const tidy = (text: string): string =>
  text
    .trimEnd()
    .replace(/;base64,[\w+/=]+/g, ';base64,[left out]')
    // eslint-disable-next-line no-control-regex -- colours start with an escape
    .replace(/\x1b\[[\d;]*m/g, '');
