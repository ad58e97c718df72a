import { distance } from 'fastest-levenshtein';
import vscode = require('vscode');
import type { CustomState } from '../../states/defineState';
import type { RunLog } from '../pause/RunLog';
import type { CallEnd } from '../../record/format';
import { checkGrants } from '../state/grants';
import { getCall, type OpenCall } from '../state/TurnState';
import { getErrorMessage } from '../../util/errors';
import { parseObject } from '../../util/json';
import type { CallToConfirm } from '../../tools/approval';
import { listToolNames } from '../../tools/innerTools';
import { isAdHocTool } from '../../tools/tool';
import type { CallTraits } from '../../tools/traits';
import { stateFault } from './stateFault';
import { toCallView, type CallDeps } from './view';

export interface ApprovalDeps extends CallDeps {
  runLog?: RunLog;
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
  const call = getCall(store.state.open!, index);
  const { id, name, grants, runKey } = call;
  const missing = findApprovingStates(turn, call).find((state) => !grants?.[state]);
  if (missing) {
    store.note(`The call ${id} did not run: ${explainMissing(turn, id, missing)}`);
    return reject('it needs approval, and nobody was asked.');
  }

  const holds = checkGrants(call);
  // VS Code confirms for a registered tool that says `needsApproval`.
  const hostAsks = traits.needsApproval && !isAdHocTool(turn.tools.current.get(name)!);
  const isUnasked = (call.needsApproval || traits.needsApproval) && !holds.length && !hostAsks;
  if (isUnasked || holds.includes(false)) {
    if (!(await turn.confirm({ ...traits, name, input: parseObject(call.input) }, id))) {
      return { status: 'declined', result: 'The user declined this call.' };
    }
    store.dispatch({ type: 'confirmed', call: index });
  }

  if (!runKey || !runLog || !holds.length) return undefined;
  if (runLog.has(runKey, options.states)) return reject('it has already run on this approval.');
  await runLog.add(runKey, options.states).catch((error: unknown) => {
    store.note(`That the call ${id} ran could not be stored: ${getErrorMessage(error)}`);
  });
  return undefined;
}

function explainMissing({ store, options }: CallDeps, id: string, state: string): string {
  const { decisions, open } = store.state;
  const change = decisions.findLast((one) => one.edit?.includes(id) || one.tools);
  const order = options.states!.map(({ name }) => name);
  return change && change.step > open!.step && order.indexOf(change.state) > order.indexOf(state)
    ? `"${change.state}" changed it after "${state}". Put that state last.`
    : `"${state}" approves it, and did not list it in "allow".`;
}

/** The names of the states without whose `allow` a call doesn't run. */
export function findApprovingStates(turn: CallDeps, call: OpenCall): string[] {
  const approvesCall = ({ name, approves }: CustomState): boolean => {
    // A state that wraps another's `run` has no `approves`, and is known only by its `allow`.
    if (!approves) return call.grants?.[name] === null;
    if (typeof approves !== 'function') return approves.includes(call.name);
    try {
      return approves(toCallView(turn, call));
    } catch (error) {
      throw stateFault(turn.store.state, name, error, ' in "approves"');
    }
  };
  if (turn.tools.current.isBuiltIn(call.name)) return [];
  return (turn.options.states ?? []).filter(approvesCall).map(({ name }) => name);
}

/** Whether a state approves a name that no tool has, and that looks like a slip for this one. */
export function isMisspelledAsApproved({ options, tools }: CallDeps, name: string): boolean {
  const listed = (options.states ?? []).flatMap(({ approves }) =>
    Array.isArray(approves) ? (approves as string[]) : [],
  );
  const similar = listed.filter((other) => isNearMiss(String(other), name));
  if (!similar.length || tools.current.isBuiltIn(name)) return false;
  const known = [...listToolNames(tools.current.tools), ...vscode.lm.tools.map((one) => one.name)];
  return similar.some((other) => !known.includes(other));
}

/** Up to two edits apart, or one in a very short name. Case and separators don't count. */
function isNearMiss(a: string, b: string): boolean {
  const simplify = (name: string): string => name.toLowerCase().replace(/[-_.\s]/g, '');
  return a !== b && distance(simplify(a), simplify(b)) <= (b.length < 4 ? 1 : 2);
}
