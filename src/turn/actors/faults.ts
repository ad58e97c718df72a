import type { ActorFailure } from '../../../machines/context';
import { type Fault, type TurnState } from '../state/TurnState';
import { diagnose, type Diagnosis, type FaultKind, type Repair } from '../../providers/faults';
import { readError } from '../../providers/errorText';
import { applyRepairs, getRepair } from '../../providers/repairs';
import type { RepairSettings } from '../../providers/repairs/RepairDefinition';
import type { RecordedFault } from '../../record/format';
import { getErrorMessage } from '../../util/errors';
import type { Turn } from '../Turn';

/** When Groq, Ollama, llama.cpp or the AI SDK cannot parse a response, the error holds it. */
const QUOTES_RESPONSE =
  /failed_generation|error parsing tool call|Failed to parse input|(JSON parsing|Type validation) failed/i;
const HIDDEN =
  'The server could not parse the response. Its error quotes text that "transformText" has not seen, so it is only the cause.';

/** Carries what was thrown out of an actor, with what it means. */
export class Faulted extends Error {
  constructor(
    override readonly cause: unknown,
    readonly fault: Fault,
  ) {
    super(fault.message);
  }
}

export const toFault = (
  origin: Fault['origin'],
  error: unknown,
  kind: FaultKind = 'other',
): Faulted => new Faulted(error, { origin, kind, message: getErrorMessage(error) });

/**
 * The fault for an error in a custom state's code. Its message is stored and shown.
 *
 * @param where The part of the state that threw, such as ` in "when"`.
 */
export function stateFault({ open }: TurnState, name: string, cause: unknown, where = ''): Faulted {
  const reason = open?.unseenBy.length
    ? 'its error may quote a result that is yet to be redacted, so it is only the cause.'
    : getErrorMessage(cause);
  const message = `The custom state "${name}" failed${where}: ${reason}`;
  return toFault('state', new Error(message, { cause }));
}

/** Classifies an error that came out of the model, and finds the repair for it if there is one. */
export async function modelFault(
  turn: Turn,
  error: unknown,
  diagnosis: Diagnosis = diagnose(error),
): Promise<Faulted> {
  if (error instanceof Faulted) return error;
  const { repairs, ...meaning } = diagnosis;
  const repair = repairs.length ? await chooseRepair(turn, repairs, error) : undefined;
  const fault: Fault = { origin: 'model', ...meaning, ...repair };
  return turn.options.transformText && QUOTES_RESPONSE.test(fault.message)
    ? new Faulted(new Error(HIDDEN, { cause: error }), { ...fault, message: HIDDEN })
    : new Faulted(error, fault);
}

/** The first of these repairs that has something left to try. */
async function chooseRepair(
  { live, models, store }: Turn,
  candidates: readonly Repair[],
  error: unknown,
): Promise<({ repair: Repair } & RepairSettings) | undefined> {
  const { prompt, tools, forced } = live.rendered!;
  const original = { messages: prompt.messages(), tools, forced };
  const { applied } = models;
  const request = applyRepairs(original, applied);
  const recent = faultsSinceResponse(store.state);
  for (const repair of candidates) {
    const { apply, chooseSettings } = getRepair(repair)!;
    const own = applied.filter((one) => one.repair === repair);
    const attempts = recent.filter((fault) => own.some((one) => one === fault));
    if (!chooseSettings) {
      if (!own.length && apply(request, {}) !== request) return { repair };
      continue;
    }
    const settings = await chooseSettings({
      error: readError(error),
      request,
      original,
      settled: own.findLast((one) => !attempts.some((fault) => fault === one)),
      attempts: attempts.map((fault) => ({ ...fault, error: readError(fault.message) })),
      countTokens: () => prompt.countTokens(),
    });
    if (settings) return { repair, ...settings };
  }
  return undefined;
}

/** The faults of the request that the turn is still trying to get answered. */
export function faultsSinceResponse({ faults, rounds }: TurnState): RecordedFault[] {
  const since = rounds.at(-1)?.step ?? -1;
  return faults.filter(({ step }) => step > since);
}

export const EMPTY_RESPONSE = 'The response was empty.';

/** Whether the present request is being asked again because its response was empty. */
export const wasEmpty = (state: TurnState): boolean =>
  faultsSinceResponse(state).some(({ message }) => message === EMPTY_RESPONSE);

/** Records what an actor threw. It can quote the prompt, so the chart learns only what to do. */
export function recordFault(turn: Turn, thrown: unknown): ActorFailure {
  if (turn.signal.aborted) return {};
  const { cause, fault } = thrown instanceof Faulted ? thrown : toFault('author', thrown);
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
