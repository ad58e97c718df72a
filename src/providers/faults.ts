import vscode = require('vscode');
import { adviseOn } from './advice';
import { parseWait } from './errorFigures';
import { matches, type ErrorPattern, type FaultKind } from './ErrorPattern';
import { AFTER_REPAIRS, BEFORE_REPAIRS } from './errorPatterns';
import { readError } from './errorText';
import { REPAIRS } from './repairs';

export type { FaultKind };

/**
 * The name of a change to a request that may make a provider take it. The list is open: there are
 * others, such as `omitFile` and `noTools`, and any version may add more.
 */
export type Repair =
  | 'window'
  | 'noImages'
  | 'alternates'
  | 'closing'
  | 'shortIds'
  | 'asksInWords'
  | 'unsignedAsText'
  | (string & {});

/** What a model's error means. */
export interface Diagnosis {
  kind: FaultKind;
  /** For the user. */
  advice?: string;
  /** The same request may well succeed in a moment. */
  retry?: true;
  /** The wait that the message names, however long. */
  waitMs?: number;
  /** The repairs that may cure it, the likeliest first. */
  repairs: Repair[];
}

/** A response's stream went silent, or never began. */
export class StalledError extends Error {
  override readonly name = 'StalledError';

  constructor(ms: number) {
    super(vscode.l10n.t('The model sent nothing for {0} ms.', ms));
  }
}

/** Classifies a model's error. It takes anything, and never throws. */
export function diagnose(error: unknown): Diagnosis {
  const text = readError(error);
  const isMatch = (pattern: ErrorPattern): boolean => matches(pattern, text);
  const incurable = BEFORE_REPAIRS.find(isMatch);
  const repairs = incurable ? [] : REPAIRS.filter(({ errors }) => errors.some(isMatch));
  const pattern = incurable ?? repairs[0]?.errors.find(isMatch) ?? AFTER_REPAIRS.find(isMatch);
  const { kind = 'other', retry } = pattern ?? {};
  return {
    kind,
    advice: pattern?.advice?.() ?? adviseOn(kind),
    retry,
    waitMs: retry && parseWait(text.words),
    repairs: repairs.map(({ name }) => name),
  };
}
