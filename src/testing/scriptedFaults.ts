import vscode = require('vscode');
import type { FaultKind } from '../providers/faults';

/** A fault in a script. After text in the same reply, it breaks the stream there. */
export interface ScriptedFault {
  /** `stalled` is silence until the request is cancelled, and `empty` a normal end with nothing. */
  fault: FaultKind | 'empty';
  /** For `rateLimit`: the wait that its message asks for. */
  waitMs?: number;
}

const named = (name: string, message: string): Error => Object.assign(new Error(message), { name });

/** A provider's 400, as Copilot passes it on. */
export const badRequest = (message: string): Error =>
  new Error(`Request Failed: 400 ${JSON.stringify({ error: { message } })}`);

/** As they arrive through Copilot. */
const ERRORS: Record<Exclude<FaultKind, 'stalled'>, (fault: ScriptedFault) => Error> = {
  quota: () => named('ChatQuotaExceeded', 'Quota exceeded.'),
  rateLimit: ({ waitMs }) =>
    named(
      'ChatRateLimited',
      `Rate limit exceeded.${waitMs === undefined ? '' : ` Try again in ${waitMs}ms.`}`,
    ),
  permission: () =>
    vscode.LanguageModelError.NoPermissions(
      "Language model 'scripted' cannot be used by 'this.extension'.",
    ),
  unavailable: () => vscode.LanguageModelError.NotFound('The model was not found.'),
  filtered: () => new Error('Response got filtered.'),
  tooLong: () => new Error('Response too long.'),
  refused: () => badRequest('The request is not valid.'),
  outage: () => new Error('Server error: 500'),
  other: () => new Error('Something unforeseen happened.'),
};

/** Rejects as a provider's stream would, or for `empty` resolves. */
export async function playFault(
  part: ScriptedFault,
  token?: vscode.CancellationToken,
): Promise<void> {
  const { fault } = part;
  if (fault === 'empty') return;
  if (fault === 'stalled') {
    if (!token?.isCancellationRequested) {
      await new Promise((end) => token?.onCancellationRequested(end));
    }
    throw new vscode.CancellationError();
  }
  if (Object.hasOwn(ERRORS, fault)) throw ERRORS[fault](part);
  const known = [...Object.keys(ERRORS), 'stalled', 'empty'].join(', ');
  throw new TypeError(`The script has the unknown fault "${fault}". Use one of: ${known}.`);
}
