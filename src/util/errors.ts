import { isObject, toJson } from './json';

/** The message of anything that was thrown. VS Code and tools don't always throw an `Error`. */
export function getErrorMessage(error: unknown): string {
  try {
    if (typeof error !== 'object' || error === null) return String(error);
    if (Array.isArray(error)) {
      const read = (item: unknown) => (Array.isArray(item) ? toJson(item) : getErrorMessage(item));
      return error.map(read).join() || '[]';
    }
    if (isObject(error) && typeof error.message === 'string' && error.message) return error.message;
    return error instanceof Error ? String(error.name) : toJson(error);
  } catch {
    // A getter or a proxy can throw in turn.
    return 'An error whose message cannot be read.';
  }
}

/** What the work gives, or `undefined` if it throws. */
export function unlessThrown<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
