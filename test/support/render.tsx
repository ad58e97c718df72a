import { OutputMode, PromptElement, PromptRenderer, UserMessage } from '@vscode/prompt-tsx';
import * as vscode from 'vscode';

export const quarter = (text) => Math.ceil(text.length / 4);

/**
 * Renders messages with prompt-tsx itself. Messages cost only their text, so that an element in one
 * gets the whole budget. `pruned` shows whether an element kept to its budget by itself.
 */
export async function renderMessages(piece, budget = 100_000, count = quarter) {
  const stats = { counts: 0, pruned: 0, nodes: 0 };
  const counted = (text) => (stats.counts++, count(text));
  const textOf = ({ content }) => content.map((part) => part.text ?? '').join('');
  const tokenizer = {
    mode: OutputMode.Raw,
    tokenLength: (part) => counted(part.text ?? ''),
    countMessageTokens: (message) => counted(textOf(message)),
  };
  class Root extends PromptElement {
    render = () => piece;
  }
  const renderer = new PromptRenderer({ modelMaxPromptTokens: budget }, Root, {}, tokenizer);
  const size = (node) => (node.children ?? []).reduce((sum, child) => sum + size(child), 1);
  renderer.tracer = {
    didMaterializeTree: ({ renderedTree }) =>
      Object.assign(stats, { pruned: renderedTree.removed, nodes: size(renderedTree.container) }),
  };
  const result = await renderer.renderRaw();
  const texts = result.messages.map(textOf);
  return { ...result, ...stats, texts, text: texts.join('') };
}

export const render = (piece, ...rest) =>
  renderMessages(<UserMessage>{piece}</UserMessage>, ...rest);

/** A file system in memory, in which an object is a folder. It counts the folders that are read. */
export function memoryTree(tree) {
  const at = ({ path }) => {
    const node = path
      .split('/')
      .filter(Boolean)
      .reduce((folder, name) => folder?.[name], tree);
    if (node === undefined) throw vscode.FileSystemError.FileNotFound(path);
    if (node instanceof Error) throw node;
    return node;
  };
  const typeOf = (node) =>
    typeof node === 'object' ? vscode.FileType.Directory : vscode.FileType.File;
  const reads = [];
  vscode.workspace.registerFileSystemProvider('mem', {
    stat: (uri) => ({ type: typeOf(at(uri)), size: 0 }),
    readFile: (uri) => Buffer.from(at(uri)),
    readDirectory: (uri) => (
      reads.push(uri.path),
      Object.entries(at(uri)).map(([name, node]) => [name, typeOf(node)])
    ),
  });
  return Object.assign((path = '/') => vscode.Uri.from({ scheme: 'mem', path }), { reads });
}

export const entries = (count, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => make(i)));
