import type { CallEnd, RecordedCall, RunStatus } from '../../record/format';
import { getRuns } from '../../record/runs';
import type { Validation } from '../state/events';
import { getPendingCalls, type OpenCall } from '../state/TurnState';
import { parseObject } from '../../util/json';
import { identifyCall } from '../../tools/identifyCall';
import { validateToolInput } from '../../tools/schema/validateToolInput';
import { getCallTraits, getTraits } from '../../tools/traits';
import { findApprovingStates, isMisspelledAsApproved } from '../approval';
import type { Turn } from '../Turn';

/** A model may mean a few equal calls, such as rolls of a die. More are a loop in its output. */
const MAX_EQUAL_CALLS = 5;

/**
 * Repairs the pending calls, and finds those that cannot run. This comes before any custom state
 * sees them, so that what is approved is what runs.
 *
 * @param by The state whose decision has changed calls or tools. Absent for a new response.
 */
export async function validateCalls(turn: Turn, by?: string): Promise<void> {
  await validateEach(turn, (call) => (isRepeat(call) ? call : validate(turn, call)), by);
  if (by === undefined && getPendingCalls(turn.store.state).length > 1) await refuseRepeats(turn);
}

/** After a pause the tools may be others. No call that waited may change, or begin to be valid. */
export function validateWaitingCalls(turn: Turn): Promise<void> {
  return validateEach(turn, async (call) => {
    const validation = call.refusal ? call : await validate(turn, call);
    if (validation.input === call.input) return validation;
    const result = 'The tool was not run, as its schema changed while the call waited.';
    return { input: call.input, refusal: { status: 'invalid', result } };
  });
}

async function validateEach(
  { store }: Turn,
  check: (call: OpenCall) => Validation | Promise<Validation>,
  by?: string,
): Promise<void> {
  const changed: [id: string, validation: Validation][] = [];
  for (const call of getPendingCalls(store.state)) {
    const { input, refusal, needsApproval, earlierRuns } = await check(call);
    const isSame =
      input === call.input && refusal === call.refusal && needsApproval === call.needsApproval;
    if (!isSame || earlierRuns) {
      changed.push([call.id, { input, refusal, needsApproval, earlierRuns }]);
    }
  }
  if (changed.length) store.dispatch({ type: 'validated', calls: Object.fromEntries(changed), by });
}

async function validate(turn: Turn, call: OpenCall): Promise<Validation> {
  const toolset = turn.tools.current;
  const tool = toolset.get(call.name);
  if (!tool) {
    const known = turn.live.rendered?.offered.filter(({ name }) =>
      toolset.get(toolset.ownName(name)),
    );
    const names = (known ?? toolset.tools).map(({ name }) => name).join(', ') || 'none';
    const result = `The tool ${call.name} is not available. Available tools: ${names}.`;
    return { input: call.input, refusal: { status: 'unavailable', result } };
  }
  const { input, problem, warning } = await validateToolInput(tool, call.input);
  if (warning) turn.store.note(warning);
  if (problem) return { input, refusal: { status: 'invalid', result: problem } };
  const same = findSameCall(turn, call.name, input);
  const earlierRuns: RunStatus[] | undefined = call.runKey ? undefined : same && getRuns(same);
  if ((same && isUnfinished(same)) || isMisspelledAsApproved(turn, call.name)) {
    return { input, needsApproval: true, earlierRuns };
  }
  const traits = getTraits(tool) && (await getCallTraits(tool, parseObject(input)));
  return { input, needsApproval: traits?.needsApproval, earlierRuns };
}

type EarlierCall = Partial<RecordedCall>;

const isUnfinished = ({ status, duration }: EarlierCall): boolean =>
  status === 'unknown' || (status === 'cancelled' && duration !== undefined);

const isInDoubt = (call: EarlierCall): boolean =>
  isUnfinished(call) || (!!call.earlierRuns && call.duration === undefined);

const hasCallInDoubt = (rounds: readonly { calls: readonly EarlierCall[] }[]): boolean =>
  rounds.some(({ calls }) =>
    calls.some((call) => isInDoubt(call) || (call.record && hasCallInDoubt(call.record.rounds))),
  );

const withInnerCalls = (call: EarlierCall): EarlierCall[] => [
  ...(call.record?.rounds.flatMap(({ calls }) => calls).flatMap(withInnerCalls) ?? []),
  call,
];

/** The calls of this turn, the one before and any outer turn, with those of their sub-agents. */
export function listEarlierCalls({ input, history, store }: Turn): EarlierCall[] {
  return [
    ...(input.parent?.listEarlierCalls?.() ?? []),
    // Whoever stops a call and then asks anew knows of it. Continue asks nothing new.
    ...history.lastCalls.flatMap(withInnerCalls).filter(({ status }) => status !== 'cancelled'),
    ...store.state.rounds.flatMap(({ calls }) => calls).flatMap(withInnerCalls),
  ];
}

/** The same call from earlier, if it may have run and has no result to show for it. */
function findSameCall(turn: Turn, name: string, input: string): RecordedCall | undefined {
  // This runs for each call, and a long turn seldom has any in doubt.
  const { live, store, history } = turn;
  const unchecked = store.state.rounds.slice(live.roundsWithNoDoubt);
  if (!turn.input.parent && !hasCallInDoubt([{ calls: history.lastCalls }, ...unchecked])) {
    live.roundsWithNoDoubt += unchecked.length;
    return undefined;
  }
  const earlier = listEarlierCalls(turn).filter((call) => call.name === name);
  const identify = (json = ''): string => identifyCall({ name, input: parseObject(json) });
  // Redaction strips a sub-agent's record of its texts, and then any input may be the same.
  const isStripped = (call: EarlierCall): boolean => isUnfinished(call) && call.result === '';
  const same = earlier.findLast(
    (call) => isStripped(call) || identify(call.input) === identify(input),
  );
  return same && isInDoubt(same) ? (same as RecordedCall) : undefined;
}

const isRepeat = ({ refusal }: OpenCall): boolean => refusal?.status === 'rejected';

function refuseRepeats(turn: Turn): Promise<void> {
  const counts = new Map<string, number>();
  return validateEach(turn, (call) => {
    if (call.refusal) return call;
    const key = identifyCall({ name: call.name, input: parseObject(call.input) });
    const earlier = counts.get(key) ?? 0;
    counts.set(key, earlier + 1);
    const runsOnce = earlier && (call.needsApproval || findApprovingStates(turn, call).length);
    if (!runsOnce && earlier < MAX_EQUAL_CALLS) return call;
    const limit = runsOnce ? 'once, as it needs approval' : `${MAX_EQUAL_CALLS} times at most`;
    const result = `The call was not run: it repeats an earlier one of this response, with the same input. Such a call runs ${limit}.`;
    return { ...call, refusal: { status: 'rejected', result } satisfies CallEnd };
  });
}
