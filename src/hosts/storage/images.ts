// The images that a user attached. Each is a value of its own, which is read only when it is needed.
import type * as vscode from 'vscode';
import { fromBase64, toBase64 } from '../../util/bytes';
import { hash } from '../../util/hash';
import { isObject } from '../../util/json';
import { createRequestTurn } from '../exchange';
import type { ResilientStore } from './ResilientStore';

/** Resolves with the name of each image, by the index of its reference. */
export async function saveImages(
  store: ResilientStore,
  chatKey: string,
  { references }: vscode.ChatRequestTurn,
): Promise<Record<string, string>> {
  const names: Record<string, string> = {};
  for (const [index, { value }] of references.entries()) {
    if (!isImage(value)) continue;
    try {
      const base64 = toBase64(await value.data());
      names[index] = hash(base64).toString(36);
      await store.set(`${chatKey}images/${names[index]}`, base64);
    } catch {
      // The handler meets the same error when it reads the image, and reports it.
    }
  }
  return names;
}

export const isImage = (value: unknown): value is { data(): PromiseLike<Uint8Array> } =>
  isObject(value) && typeof value.mimeType === 'string' && typeof value.data === 'function';

/** Gives each stored image its `data` function again. */
export function restoreImages(
  store: ResilientStore,
  chatKey: string,
  request: vscode.ChatRequestTurn,
  names: Record<string, string>,
): vscode.ChatRequestTurn {
  const references = request.references.map((reference, index) => {
    if (!names[index]) return reference;
    const data = async (): Promise<Uint8Array> => {
      const base64 = await store.get(`${chatKey}images/${names[index]}`);
      const bytes = base64 && fromBase64(base64);
      if (!bytes) throw new Error('The stored image is missing or damaged.');
      return bytes;
    };
    return { ...reference, value: { ...(reference.value as object), data } };
  });
  return createRequestTurn({ ...request, references }, request.participant);
}
