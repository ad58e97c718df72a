// JSON that keeps VS Code's classes, since handlers test what they find in history with `instanceof`.
import vscode = require('vscode');
import { fromBase64, toBase64 } from '../../util/bytes';
import { chatApi } from '../../util/chatApi';
import { isObject } from '../../util/json';
import { createMarkdown, getMarkdownSettings } from '../ResponseCollector';

type Constructor = new (...args: unknown[]) => Record<string, unknown>;

/** The fields that each class's constructor takes, in order. This is part of the stored format. */
const CLASSES: Record<string, readonly string[]> = {
  ChatRequestTurn: ['prompt', 'command', 'references', 'participant', 'toolReferences'],
  ChatResponseTurn: ['response', 'result', 'participant', 'command'],
  ChatResponseMarkdownPart: ['value'],
  ChatResponseAnchorPart: ['value', 'title'],
  ChatResponseCommandButtonPart: ['value'],
  ChatResponseFileTreePart: ['value', 'baseUri'],
  LanguageModelToolResult: ['content'],
  LanguageModelTextPart: ['value'],
  LanguageModelPromptTsxPart: ['value'],
  LanguageModelDataPart: ['data', 'mimeType'],
  LanguageModelToolCallPart: ['callId', 'name', 'input'],
  LanguageModelToolResultPart: ['callId', 'content'],
  Location: ['uri', 'range'],
  Range: ['start', 'end'],
  Position: ['line', 'character'],
};

/** Older versions of VS Code lack some of the classes. */
const findClass = (name: string): Constructor | undefined =>
  (chatApi as unknown as Record<string, Constructor | undefined>)[name];

/** An instance is stored as `{ $new: [class, ...arguments] }`. It throws on a cycle or a BigInt. */
export function serialize(value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key, json: unknown) {
    // `json` has already been through `toJSON`, which most of VS Code's classes have.
    const recipe = describeInstance(this[key]);
    return recipe ? { $new: recipe } : json;
  });
}

function describeInstance(value: unknown): unknown[] | undefined {
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, '$new')) return ['Object', Object.entries(value)];
  if (Object.getPrototypeOf(value) === Object.prototype) return undefined;
  if (value instanceof Uint8Array) return ['Uint8Array', toBase64(value)];
  if (value instanceof vscode.Uri) {
    const { scheme, authority, path, query, fragment } = value;
    return ['Uri', { scheme, authority, path, query, fragment }];
  }
  if (value instanceof vscode.MarkdownString) {
    return ['MarkdownString', value.value, getMarkdownSettings(value)];
  }
  for (const [name, fields] of Object.entries(CLASSES)) {
    const type = findClass(name);
    if (type && value instanceof type) return [name, ...fields.map((field) => value[field])];
  }
  return undefined;
}

/** The inverse of `serialize`. It throws if the text is damaged. */
export function deserialize(json: string): unknown {
  return JSON.parse(json, (_key, value: unknown) =>
    isObject(value) && Array.isArray(value.$new) ? createInstance(value.$new) : value,
  );
}

function createInstance([name, ...stored]: unknown[]): unknown {
  // In an array, JSON has turned `undefined` into `null`.
  const args = stored.map((arg) => arg ?? undefined) as [never, never];
  if (name === 'Object') return Object.fromEntries(args[0]);
  if (name === 'Uint8Array') return fromBase64(args[0]);
  if (name === 'Uri') return vscode.Uri.from(args[0]);
  if (name === 'MarkdownString') return createMarkdown(...args);
  if (typeof name !== 'string' || !Object.hasOwn(CLASSES, name)) {
    throw new Error(`A stored value has the unknown class ${String(name)}.`);
  }
  const type = findClass(name);
  if (type) return new type(...args);
  return Object.fromEntries(CLASSES[name]!.map((field, index) => [field, args[index]]));
}
