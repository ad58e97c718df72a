// What a user can attach to a question, and how each kind is shown and handed to the handler.
import vscode = require('vscode');
import { abbreviate } from '../util/cut';
import { isObject } from '../util/json';
import type { Mention } from './options';
import { MAX_IMAGE_BYTES, type Chip } from './protocol';
import { describeResource, isResource, type Resource } from './resources';

/** As VS Code's own references, it may have a name, which the stable types lack. */
export type Reference = vscode.ChatPromptReference & { name?: string };

/** A pasted image, as VS Code gives it to a handler. */
export interface Image {
  mimeType: string;
  data(): PromiseLike<Uint8Array>;
}

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

export const isImage = (value: unknown): value is Image =>
  isObject(value) && typeof value.mimeType === 'string' && typeof value.data === 'function';

/** Makes a reference of a resource, a `{ name, value }`, or any other value. */
export function toReference(given: unknown, index = 0): Reference {
  if (isResource(given)) return { id: identify(given), value: given };
  if (!isObject(given) || !('value' in given)) {
    return { id: `attachment-${index + 1}`, value: given };
  }
  if ('id' in given) return given as unknown as Reference;
  if (typeof given.name !== 'string') return { id: `attachment-${index + 1}`, value: given };
  const { name, description, value } = given as unknown as Mention;
  // The model needs the name, to know which text the question's `#name` means.
  return {
    id: name,
    name,
    value,
    modelDescription: [name, description].filter(Boolean).join(': '),
  };
}

function identify(resource: Resource): string {
  if (!('uri' in resource)) return resource.toString();
  const { start, end } = resource.range;
  return `${resource.uri}#${start.line}:${start.character}-${end.line}:${end.character}`;
}

/** Throws, in words for the user, if no model would take it. */
export function toImageReference(name: string, mimeType: string, bytes?: Uint8Array): Reference {
  if (!IMAGE_TYPES.includes(mimeType)) {
    throw new Error(vscode.l10n.t('{0} was not attached. Use PNG, JPEG, GIF or WebP.', name));
  }
  if (!bytes || bytes.length > MAX_IMAGE_BYTES) {
    const limit = MAX_IMAGE_BYTES / 1024 / 1024;
    throw new Error(vscode.l10n.t('{0} was not attached. An image may have {1} MB.', name, limit));
  }
  return { id: name, name, value: { mimeType, data: async () => bytes } };
}

/** Where the question names an attachment with `#`, the reference gets that range, as in VS Code. */
export function withRange(reference: Reference, prompt: string): Reference {
  const { range: _range, ...rest } = reference;
  const word = `#${describeReference(reference).label}`;
  for (let at = prompt.indexOf(word); at >= 0; at = prompt.indexOf(word, at + 1)) {
    const end = at + word.length;
    if (!/[\p{L}\d_]/u.test(prompt[end] ?? '')) return { ...rest, range: [at, end] };
  }
  return reference.range ? rest : reference;
}

export function describeReference({ name, value, modelDescription }: Partial<Reference>): Chip {
  if (isResource(value)) return { ...describeResource(value), ...(name && { label: name }) };
  const text = typeof value === 'string' ? value : modelDescription;
  const label = name ?? (text ? abbreviate(text, 80) : vscode.l10n.t('Attachment'));
  const icon = isObject(value) && 'mimeType' in value ? 'file-media' : name ? 'mention' : 'attach';
  return { label, icon, tooltip: text ? abbreviate(text, 300) : label };
}

/** The active editor's selection, if it has one, and its file. */
export function listActiveResources(): Resource[] {
  const editor = vscode.window.activeTextEditor;
  // An output panel with the focus is the active editor too.
  if (!editor || editor.document.uri.scheme === 'output') return [];
  const { uri } = editor.document;
  const { start, end, isEmpty } = editor.selection;
  return isEmpty ? [uri] : [new vscode.Location(uri, new vscode.Range(start, end)), uri];
}

export const describeActive = (resource: Resource): string =>
  'uri' in resource ? vscode.l10n.t('Current selection') : vscode.l10n.t('Current file');
