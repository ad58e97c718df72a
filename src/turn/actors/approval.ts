import { distance } from 'fastest-levenshtein';
import vscode = require('vscode');
import type { CustomState } from '../../customStates/defineState';
import type { RunLog } from '../../pause/RunLog';
import type { CallEnd } from '../../record/format';
import { callAt, type OpenCall } from '../../state/TurnState';
import { messageOf } from '../../text/errors';
import { parseObject } from '../../text/json';
import type { CallToConfirm } from '../../tools/approval';
import { namesWithin } from '../../tools/innerTools';
import { isAdHocTool } from '../../tools/tool';
import type { CallTraits } from '../../tools/traits';
import { stateFault } from './stateFault';
import { toCallView, type CallDeps } from './view';

export interface ApprovalDeps extends CallDeps {
  runLog: RunLog;
  /** Asks the user about a call that no state has. */
  confirm(call: CallToConfirm, callId: string): Promise<boolean>;
}

const reject = (reason: string): CallEnd => ({
  status: 'rejected',
  result: `The call was rejected: ${reason}`,
});

/**
 * The check that every call of every turn passes just before it runs: it is allowed, with exactly
 * this input, and has not run. It asks in a dialog where that is all that is missing.
 *
 * @returns How the call ends if it may not run.
 */
export async function checkApproval(
  turn: ApprovalDeps,
  index: number,
  traits: CallTraits,
): Promise<CallEnd | undefined> {
  const { store, runLog, options } = turn;
  const call = callAt(store.state.open!, index);
  const { id, name, allowedBy, lapsedFor = [], runKey, changedBy } = call;
  const isAllowedBy = (state: string): boolean => !!allowedBy?.includes(state);

  const missing = findApprovingStates(turn, call).find(
    (state) => !isAllowedBy(state) && !lapsedFor.includes(state),
  );
  if (missing) {
    const order = options.states!.map((state) => state.name);
    const why =
      order.indexOf(changedBy!) > order.indexOf(missing)
        ? `"${changedBy}" changed it after "${missing}". Put that state last.`
        : `"${missing}" approves it, and did not list it in "allow".`;
    store.note(`The call ${id} did not run: ${why}`);
    return reject('it needs approval, and nobody was asked.');
  }

  // VS Code confirms for a registered tool that says `needsApproval`.
  const hostAsks = traits.needsApproval && !isAdHocTool(turn.tools.current.get(name)!);
  const isUnasked = (call.needsApproval || traits.needsApproval) && !allowedBy && !hostAsks;
  if (isUnasked || !lapsedFor.every(isAllowedBy)) {
    if (!(await turn.confirm({ ...traits, name, input: parseObject(call.input) }, id))) {
      return { status: 'declined', result: 'The user declined this call.' };
    }
    store.dispatch({ type: 'confirmed', call: index });
  } else if (!allowedBy) return undefined;

  if (!runKey) return undefined;
  if (runLog.has(runKey, options.states)) return reject('it has already run on this approval.');
  await runLog.add(runKey, options.states).catch((error: unknown) => {
    store.note(`That the call ${id} ran could not be stored: ${messageOf(error)}`);
  });
  return undefined;
}

/** The names of the states without whose `allow` a call doesn't run. */
export function findApprovingStates(turn: CallDeps, call: OpenCall): string[] {
  const approvesCall = ({ name, approves }: CustomState): boolean => {
    // A state that wraps another's `run` has no `approves`, and is known only by its `allow`.
    if (!approves) return !!call.passedOverBy?.includes(name);
    if (typeof approves !== 'function') return approves.includes(call.name);
    try {
      return approves(toCallView(turn, call));
    } catch (error) {
      throw stateFault(turn.store.state, name, error, ' in "approves"');
    }
  };
  if (turn.tools.current.has(call.name)) return [];
  return (turn.options.states ?? []).filter(approvesCall).map(({ name }) => name);
}

/** Whether a state approves a name that no tool has, and that looks like a slip for this one. */
export function isMisspelledAsApproved({ options, tools }: CallDeps, name: string): boolean {
  const listed = (options.states ?? []).flatMap(({ approves }) =>
    Array.isArray(approves) ? (approves as string[]) : [],
  );
  const similar = listed.filter((other) => isNearMiss(String(other), name));
  if (!similar.length || tools.current.has(name)) return false;
  const known = [...namesWithin(tools.current.tools), ...vscode.lm.tools.map((one) => one.name)];
  return similar.some((other) => !known.includes(other));
}

/** Up to two edits apart, or one in a very short name. Case and separators don't count. */
function isNearMiss(a: string, b: string): boolean {
  const simplify = (name: string): string => name.toLowerCase().replace(/[-_.\s]/g, '');
  return a !== b && distance(simplify(a), simplify(b)) <= (b.length < 4 ? 1 : 2);
}
