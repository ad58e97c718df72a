import type { CallEnd } from '../../record/format';
import type { Validation } from '../state/events';
import { getPendingCalls, type OpenCall } from '../state/TurnState';
import { parseObject } from '../../util/json';
import { identifyCall } from '../../tools/identifyCall';
import { validateToolInput } from '../../tools/schema/validateToolInput';
import { getCallTraits, getTraits } from '../../tools/traits';
import { findApprovingStates, isMisspelledAsApproved } from './approval';
import type { Exchange } from '../services/Exchange';
import type { CallDeps } from './view';

export interface ValidateDeps extends CallDeps {
  exchange: Exchange;
}

/** A model may mean a few equal calls, such as rolls of a die. More are a loop in its output. */
const MAX_EQUAL_CALLS = 5;

/**
 * Repairs the pending calls, and finds those that cannot run. This comes before any custom state
 * sees them, so that what is approved is what runs.
 *
 * @param by The state whose decision has changed calls or tools. Absent for a new response.
 */
export async function validateCalls(turn: ValidateDeps, by?: string): Promise<void> {
  await validateEach(turn, (call) => (isRepeat(call) ? call : validate(turn, call)), by);
  if (by === undefined && getPendingCalls(turn.store.state).length > 1) await refuseRepeats(turn);
}

/** After a pause the tools may be others. No call that waited may change, or begin to be valid. */
export function validateWaitingCalls(turn: ValidateDeps): Promise<void> {
  return validateEach(turn, async (call) => {
    const validation = call.refusal ? call : await validate(turn, call);
    if (validation.input === call.input) return validation;
    const result = 'The tool was not run, as its schema changed while the call waited.';
    return { input: call.input, refusal: { status: 'invalid', result } };
  });
}

async function validateEach(
  { store }: ValidateDeps,
  check: (call: OpenCall) => Validation | Promise<Validation>,
  by?: string,
): Promise<void> {
  const changed: [id: string, validation: Validation][] = [];
  for (const call of getPendingCalls(store.state)) {
    const { input, refusal, needsApproval } = await check(call);
    if (input !== call.input || refusal !== call.refusal || needsApproval !== call.needsApproval) {
      changed.push([call.id, { input, refusal, needsApproval }]);
    }
  }
  if (changed.length) store.dispatch({ type: 'validated', calls: Object.fromEntries(changed), by });
}

async function validate(turn: ValidateDeps, call: OpenCall): Promise<Validation> {
  const toolset = turn.tools.current;
  const tool = toolset.get(call.name);
  if (!tool) {
    const known = turn.exchange.rendered?.offered.filter(({ name }) =>
      toolset.get(toolset.ownName(name)),
    );
    const names = (known ?? toolset.tools).map(({ name }) => name).join(', ') || 'none';
    const result = `The tool ${call.name} is not available. Available tools: ${names}.`;
    return { input: call.input, refusal: { status: 'unavailable', result } };
  }
  const { input, problem, warning } = await validateToolInput(tool, call.input);
  if (warning) turn.store.note(warning);
  if (problem) return { input, refusal: { status: 'invalid', result: problem } };
  if (isMisspelledAsApproved(turn, call.name)) return { input, needsApproval: true };
  const traits = getTraits(tool) && (await getCallTraits(tool, parseObject(input)));
  return { input, needsApproval: traits?.needsApproval };
}

const isRepeat = ({ refusal }: OpenCall): boolean => refusal?.status === 'rejected';

function refuseRepeats(turn: ValidateDeps): Promise<void> {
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
