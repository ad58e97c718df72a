import type { ErrorText } from './errorText';

/** Why a model gave no response. */
export type FaultKind =
  | 'quota'
  | 'rateLimit'
  | 'permission'
  | 'unavailable'
  | 'filtered'
  | 'tooLong'
  | 'refused'
  | 'outage'
  | 'stalled'
  | 'other';

/** How one sort of error is recognised, and what it means. */
export interface ErrorPattern {
  kind: FaultKind;
  /** What the user can do about it. Default: the advice for its kind. */
  advice?(): string;
  /** The same request may well succeed in a moment. */
  retry?: true;
  /** An error with one of these HTTP statuses matches, whatever it says. */
  statuses?: RegExp;
  /** So does one that has any of these words, in any case. */
  wordings?: readonly RegExp[];
  /** The statuses under which the words don't count. A missing status is `undefined`. */
  unless?: RegExp;
  /** Other words beside which they don't count. */
  except?: RegExp;
}

/** The request itself is at fault, so words about anything else are an echo of it. */
export const BAD_REQUEST = /400|413|422/;
/** The request was never read. 500 is not among these: local servers answer it to a bad request. */
export const NOT_READ = /40[1-3]|429|50[2-4]|529/;
/** For words so common that they count only under a 400 or its like. */
export const NO_BAD_REQUEST = /undefined|40[1-8]|429|5../;

/** A provider has read the request, and refuses it in any of these words. */
export const refusal = (...wordings: RegExp[]): ErrorPattern => ({
  kind: 'refused',
  wordings,
  unless: NOT_READ,
});

export function matches(pattern: ErrorPattern, { status, words }: ErrorText): boolean {
  const hasStatus = (statuses?: RegExp): boolean => !!statuses?.test(String(status));
  if (hasStatus(pattern.statuses)) return true;
  if (hasStatus(pattern.unless) || pattern.except?.test(words)) return false;
  return !!pattern.wordings?.some(({ source, flags }) =>
    new RegExp(source, flags.includes('s') ? 'ims' : 'im').test(words),
  );
}
