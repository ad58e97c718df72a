import type { ActorFailure } from '../../../machines/context';
import type { Diagnosis } from '../../providers/faults';
import { readError } from '../../providers/errorText';
import { applyRepairs, getRepair } from '../../providers/repairs';
import type { AppliedRepair } from '../../providers/repairs/RepairDefinition';
import type { RecordedFault } from '../../record/format';
import { getErrorMessage } from '../../util/errors';
import type { Fault, TurnState } from '../state/TurnState';
import type { Turn } from '../Turn';

/** When Groq, Ollama, llama.cpp or the AI SDK cannot parse a response, the error holds it. */
const QUOTES_RESPONSE =
  /failed_generation|error parsing tool call|Failed to parse input|(JSON parsing|Type validation) failed/i;
const WITHHELD =
  'The server could not parse the response. Its error quotes text that "transformText" has not seen, so it is only the cause.';

/** What an actor throws when it knows the fault that an error stands for. */
export class FaultError extends Error {
  constructor(
    override readonly cause: unknown,
    readonly fault: Fault,
  ) {
    super(fault.message);
  }
}

export const toFault = (origin: Fault['origin'], error: unknown, details?: Partial<Fault>) =>
  new FaultError(error, { origin, kind: 'other', message: getErrorMessage(error), ...details });

/**
 * The fault for an error in a custom state's code. Its message is stored and shown.
 *
 * @param where The part of the state that threw, such as ` in "when"`.
 */
export function stateFault({ open }: TurnState, name: string, cause: unknown, where = '') {
  const reason = open?.unseenBy.length
    ? 'its error may quote a result that is yet to be redacted, so it is only the cause.'
    : getErrorMessage(cause);
  const message = `The custom state "${name}" failed${where}: ${reason}`;
  return toFault('state', new Error(message, { cause }));
}

/** The fault for an error that came out of the model, with the repair to try if there is one. */
export async function modelFault(
  turn: Turn,
  error: unknown,
  { repairs, ...meaning }: Diagnosis & Pick<Fault, 'usage'>,
): Promise<FaultError> {
  if (error instanceof FaultError) return error;
  const repair = repairs.length ? await chooseRepair(turn, repairs, error) : undefined;
  const fault: Fault = { origin: 'model', ...meaning, ...repair };
  return turn.options.transformText && QUOTES_RESPONSE.test(fault.message)
    ? new FaultError(new Error(WITHHELD, { cause: error }), { ...fault, message: WITHHELD })
    : new FaultError(error, fault);
}

/** The first of these repairs that has something left to try. */
async function chooseRepair(
  { live, models, store }: Turn,
  candidates: readonly string[],
  error: unknown,
): Promise<AppliedRepair | undefined> {
  const { prompt, tools, forced } = live.rendered!;
  const original = { messages: prompt.messages(), tools, forced };
  const applied = models.repairs;
  const request = applyRepairs(original, applied);
  const recent = getRecentFaults(store.state);
  for (const repair of candidates) {
    const { apply, chooseSettings } = getRepair(repair)!;
    const earlier = applied.filter((one) => one.repair === repair);
    if (!chooseSettings) {
      if (!earlier.length && apply(request, {}) !== request) return { repair };
      continue;
    }
    const attempts = recent.filter((fault) => earlier.some((one) => one === fault));
    const settings = await chooseSettings({
      error: readError(error),
      request,
      original,
      accepted: earlier.findLast((one) => !attempts.some((fault) => fault === one)),
      attempts: attempts.map((fault) => ({ ...fault, error: readError(fault.message) })),
      countTokens: () => prompt.countTokens(),
    });
    if (settings) return { repair, ...settings };
  }
  return undefined;
}

/** The faults of the request that the turn is still trying to get answered. */
export function getRecentFaults({ faults, rounds }: TurnState): RecordedFault[] {
  const since = rounds.at(-1)?.step ?? -1;
  return faults.filter(({ step }) => step > since);
}

export const EMPTY_RESPONSE = 'The response was empty.';

/** Whether the present request is being asked again because its response was empty. */
export const followsEmptyResponse = (state: TurnState): boolean =>
  getRecentFaults(state).some(({ message }) => message === EMPTY_RESPONSE);

/** Records what an actor threw. It can quote the prompt, so the chart learns only what to do. */
export function recordFault(turn: Turn, thrown: unknown): ActorFailure {
  if (turn.signal.aborted) return {};
  const { cause, fault } = thrown instanceof FaultError ? thrown : toFault('author', thrown);
  turn.live.thrown = cause;
  // A provider may go on working after its stream has failed or stalled.
  turn.live.response?.source.cancel();
  turn.store.dispatch({
    type: 'faulted',
    fault,
    model: String(turn.models.current.id),
    vendor: String(turn.models.current.vendor),
  });
  return {
    ofModel: fault.origin === 'model',
    repairable: !!fault.repair,
    retryable: !!fault.retry,
    rateLimited: fault.kind === 'rateLimit',
    waitMs: fault.waitMs,
  };
}
