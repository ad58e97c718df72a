// How a turn decides that a call may run. `invokeTools` asks `needsAsking`, and then `admitCall`.
//
// A person's Allow is kept as a grant, which holds for exactly the call's present input.
//
// - A state such as `approveTools` lists in `approves` the calls that it must allow. It asks in `$ask`
//   or by a pause, and its `allow` gives the grant. A call that it did not allow is rejected.
// - The turn asks by itself, in `$ask`, about a call that needs approval and that no state has
//   allowed, and about one whose input has changed since its grant.
//
// A call that waits in a pause gets a `runKey` in the `ApprovalLedger`, since VS Code's Retry can send
// its Allow again. The ledger lets one Allow start one run. The `invoke` of a tool from `defineTool`
// also goes through the ledger, which asks in a dialog if any other code calls it with no Allow.
import { distance } from 'fastest-levenshtein';
import type { CallEnd } from '../record/format';
import type { CustomState } from '../states/defineState';
import type { WaitingCall } from '../tools/ApprovalLedger';
import { isAdHocTool, listToolNames } from '../tools/tool';
import type { CallTraits } from '../tools/traits';
import { chatApi } from '../util/chatApi';
import { didYouMean, warnOnce } from '../util/warnings';
import { stateFault } from './actors/faults';
import { toCallView } from './actors/view';
import { checkGrants, isConfirmed } from './state/calls';
import type { OpenCall } from './state/TurnState';
import type { Turn } from './Turn';

/** Whether all that a call lacks is a person's Allow, which no state has asked for. */
export function needsAsking(turn: Turn, call: OpenCall, traits: CallTraits): boolean {
  if (isConfirmed(call) || findMissingGrant(turn, call)) return false;
  const areCurrent = checkGrants(call);
  if (areCurrent.length) return areCurrent.includes(false);
  // In its own chat, VS Code confirms a registered tool's call. It knows nothing of earlier runs.
  const vscodeAsks =
    traits.needsApproval &&
    !isAdHocTool(turn.tools.current.get(call.name)!) &&
    turn.request.toolInvocationToken &&
    !turn.cards?.canConfirm &&
    !call.earlierRuns;
  // The first also covers a call that may have run before. The second is the tool's word as of now.
  return !!(call.needsApproval || traits.needsApproval) && !vscodeAsks;
}

/** The last check before a call runs. It gives how the call ends if it may not. */
export function admitCall(turn: Turn, call: OpenCall, traits: CallTraits): CallEnd | undefined {
  const missing = findMissingGrant(turn, call);
  if (missing) turn.store.note(`The call ${call.id} did not run: ${explain(turn, call, missing)}`);
  if (!missing && !needsAsking(turn, call, traits)) return undefined;
  const result = 'The call was rejected: it needs approval, and nobody was asked.';
  return { status: 'rejected', result };
}

const LEDGER_REFUSALS: Record<string, CallEnd | undefined> = {
  taken: {
    status: 'unknown',
    result: 'The same answer has already started this call elsewhere, so it may have run.',
  },
  unsaved: {
    status: 'rejected',
    result: 'The call was rejected: the storage that keeps it from running twice has failed.',
  },
};

/** Tells the ledger that a call which has waited in a pause starts. It gives an end if it may not. */
export async function startInLedger(turn: Turn, call: WaitingCall): Promise<CallEnd | undefined> {
  return LEDGER_REFUSALS[await turn.input.effects.ledger.start(call, turn.ledgerStore)];
}

const findMissingGrant = (turn: Turn, call: OpenCall): string | undefined =>
  findApprovingStates(turn, call).find((state) => !call.grants?.[state]);

/** The names of the states without whose `allow` a call doesn't run. */
export function findApprovingStates(turn: Turn, call: OpenCall): string[] {
  const approvesCall = ({ name, approves }: CustomState): boolean => {
    // A state that wraps another's `run` has no `approves`. A grant of `null` shows that it did not
    // allow this call, which was not valid at the time.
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

function explain({ store, options }: Turn, { id }: OpenCall, state: string): string {
  const { decisions, open } = store.state;
  const change = decisions.findLast((one) => one.edit?.includes(id) || one.tools);
  const order = options.states!.map(({ name }) => name);
  return change && change.step > open!.step && order.indexOf(change.state) > order.indexOf(state)
    ? `"${change.state}" changed it after "${state}". Put that state last.`
    : `"${state}" approves it, and did not list it in "allow".`;
}

/** The names that states approve and no tool has. Such a slip would let the real tool run unasked. */
function findUnknownNames({ options, tools }: Turn): { state: string; name: string }[] {
  const listed = (options.states ?? []).flatMap(({ name: state, approves }) =>
    Array.isArray(approves) ? approves.map((name) => ({ state, name: String(name) })) : [],
  );
  if (!listed.length) return [];
  const known = new Set(listToolNames([...tools.current.tools, ...chatApi.lm.tools]));
  return listed.filter(({ name }) => !known.has(name));
}

export function warnOfUnknownNames(turn: Turn): void {
  for (const { state, name } of findUnknownNames(turn)) {
    if (turn.input.parent?.states.has(state)) continue;
    const hint = didYouMean(name, listToolNames(turn.tools.current.tools));
    const note = `The state "${state}" approves "${name}", but no tool has that name.${hint}`;
    turn.store.note(note);
    warnOnce(note);
  }
}

/** Whether a state seems to name this tool with a slip of one or two letters. It then needs approval. */
export function isMisspelledAsApproved(turn: Turn, tool: string): boolean {
  const simplify = (name: string): string => name.toLowerCase().replace(/[-_.\s]/g, '');
  const isNear = ({ name }: { name: string }): boolean =>
    distance(simplify(name), simplify(tool)) <= (tool.length < 4 ? 1 : 2);
  return !turn.tools.current.isBuiltIn(tool) && findUnknownNames(turn).some(isNear);
}
