import { chatApi } from '../util/chatApi';
import { isObject } from '../util/json';

/** A model's reasoning. Providers want it back with the calls that it led to. */
export interface Thinking {
  value: string;
  id?: string;
  metadata?: object;
  /** Its place in the response: how many calls came before it, and whether any text did. */
  after?: { calls: number; text: boolean };
}

export interface DataPart {
  mimeType: string;
  data: Uint8Array;
}

/** By shape, as not every host has the class. */
export const isDataPart = (part: unknown): part is DataPart => isObject(part) && 'mimeType' in part;

interface NewerParts {
  LanguageModelDataPart?: new (data: Uint8Array, mimeType: string) => DataPart;
  LanguageModelThinkingPart?: new (
    value: string,
    id?: string,
    metadata?: object,
  ) => Pick<Thinking, 'id' | 'metadata'> & { value: string | string[] };
}

/** The classes of parts that VS Code 1.100 doesn't have, where this host has them. */
export const newerParts = chatApi as NewerParts;
