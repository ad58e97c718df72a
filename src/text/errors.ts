import { isObject, toJson } from './json';

/** The message of anything that was thrown. VS Code and tools don't always throw an `Error`. */
export function messageOf(error: unknown): string {
  if (typeof error === 'string') return error;
  if (!isObject(error)) return String(error);
  if (typeof error.message === 'string' && error.message) return error.message;
  return error instanceof Error ? error.name : toJson(error);
}
