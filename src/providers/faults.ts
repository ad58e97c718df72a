import vscode = require('vscode');
import { getErrorMessage } from '../util/errors';
import {
  AFTER_REPAIRS,
  BEFORE_REPAIRS,
  matches,
  type ErrorPattern,
  type FaultKind,
} from './errorPatterns';
import { parseWait, readError } from './errorText';
import { REPAIRS } from './repairs';

export type { FaultKind };

/** What a model's error means. */
export interface Diagnosis {
  kind: FaultKind;
  /** For the user. */
  advice?: string;
  /** The error's message, without any advice that it holds. */
  message: string;
  /** The same request may well succeed in a moment. */
  retry?: true;
  /** The wait that the provider asks for. */
  waitMs?: number;
  /** The repairs that may cure it, the likeliest first. */
  repairs: string[];
}

/** The longest that a turn waits before a retry. */
const MAX_WAIT_MS = 60_000;

const diagnoses = new WeakMap<object, Diagnosis>();

/** Marks an error whose meaning is known where it is thrown. */
export function withDiagnosis<T extends Error>(error: T, diagnosis: Diagnosis): T {
  diagnoses.set(error, diagnosis);
  return error;
}

/** Classifies a model's error. It takes anything, and never throws. */
export function diagnose(error: unknown): Diagnosis {
  const known = diagnoses.get(error as object);
  if (known) return known;
  const text = readError(error);
  const isMatch = (pattern: ErrorPattern): boolean => matches(pattern, text);
  const incurable = BEFORE_REPAIRS.find(isMatch);
  const curing = incurable ? [] : REPAIRS.filter(({ errors }) => errors.some(isMatch));
  const pattern = incurable ?? curing[0]?.errors.find(isMatch) ?? AFTER_REPAIRS.find(isMatch);
  const kind = pattern?.kind ?? 'other';
  const retry = ['outage', 'rateLimit', 'stalled'].includes(kind) || pattern?.retry;
  const found = { kind, message: getErrorMessage(error), repairs: curing.map(({ name }) => name) };
  // A retry before the time in a header would only be refused again.
  if (retry && text.waitMs! > MAX_WAIT_MS) {
    const advice = vscode.l10n.t(
      'The provider takes no requests for the next {0} minutes. Try again then, or choose another model.',
      Math.ceil(text.waitMs! / 60_000),
    );
    return { ...found, advice };
  }
  const waitMs = retry && (text.waitMs ?? parseWait(text.words));
  return { ...found, advice: pattern?.advice?.() ?? adviseOn(kind), retry, waitMs };
}

/** What the user can do about a fault of this kind. */
export function adviseOn(kind: FaultKind): string | undefined {
  const advice: Partial<Record<FaultKind, string>> = {
    quota: vscode.l10n.t(
      'Your quota for this model is used up. Choose another model, or wait until it resets.',
    ),
    rateLimit: vscode.l10n.t(
      'The model is rate limited. Wait a moment and try again, or choose another model.',
    ),
    permission: vscode.l10n.t(
      'This extension has no permission to use the model. Sign in or allow it, then try again.',
    ),
    unavailable: vscode.l10n.t('The model is not available. Choose another model.'),
    filtered: vscode.l10n.t(
      "The model's content filter stopped the response. Try rephrasing the question.",
    ),
    tooLong: vscode.l10n.t(
      'The request is too long for the model. Start a new chat, or attach less.',
    ),
    refused: vscode.l10n.t(
      'The provider refused the request. Start a new chat, or choose another model.',
    ),
    outage: vscode.l10n.t('The model could not be reached, or broke off. Try again in a moment.'),
  };
  return advice[kind === 'stalled' ? 'outage' : kind];
}
