import vscode = require('vscode');
import type { ActorFailure } from '../../../machines/context';
import { brokenText, type Fault } from '../../state/TurnState';
import { diagnose, type Diagnosis, type FaultKind } from '../../providers/faults';
import { isDataPart } from '../../providers/hostParts';
import { repairFor } from '../../providers/repairs';
import { exactTokens } from '../../prompt/Cost';
import { messageOf } from '../../text/errors';
import { isBlank } from '../../text/markdown';
import type { TurnStore } from '../../state/TurnStore';
import type { TurnModels } from '../services/TurnModels';
import type { Exchange } from '../services/Exchange';

export interface FaultDeps {
  store: TurnStore;
  models: TurnModels;
  exchange: Exchange;
  signal: AbortSignal;
}

/** Carries what was thrown out of an actor, with what it means. */
export class Faulted extends Error {
  constructor(
    override readonly cause: unknown,
    readonly fault: Fault,
  ) {
    super(fault.message);
  }
}

export const faultOf = (
  origin: Fault['origin'],
  error: unknown,
  kind: FaultKind = 'other',
): Faulted => new Faulted(error, { origin, kind, message: messageOf(error) });

/** Classifies an error that came out of the model, and finds the repair for it if there is one. */
export async function modelFault(
  turn: FaultDeps,
  error: unknown,
  diagnosis: Diagnosis = diagnose(error),
): Promise<Faulted> {
  if (error instanceof Faulted) return error;
  const { prompt, dialect, forced } = turn.exchange.rendered!;
  const isResult = (part: unknown) => part instanceof vscode.LanguageModelToolResultPart;
  const messages = diagnosis.repair ? prompt.messages() : [];
  const parts = messages.flatMap(({ content }) => content);
  const results = parts.filter(isResult);
  const repaired = await repairFor(diagnosis, {
    dialect,
    forced,
    hasData: [...parts, ...results.flatMap(({ content }) => content)].some(isDataPart),
    hasCalls: results.length > 0,
    endsOnResult: !!messages.at(-1)?.content.some(isResult),
    shrunk: turn.models.faults.filter(({ window }) => window).length,
    tokens: () => exactTokens(prompt.sections, prompt.count),
  });
  const { kind, advice, retry, waitMs } = diagnosis;
  const message = messageOf(error);
  return new Faulted(error, { origin: 'model', kind, message, advice, retry, waitMs, ...repaired });
}

/** Records what an actor threw. It can quote the prompt, so the chart learns only what to do. */
export function recordFault(turn: FaultDeps, thrown: unknown): ActorFailure {
  if (turn.signal.aborted) return {};
  const { cause, fault } = thrown instanceof Faulted ? thrown : faultOf('author', thrown);
  turn.exchange.thrown = cause;
  // A provider may go on working after its stream has failed or stalled.
  turn.exchange.response?.source.cancel();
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
    stale: !isBlank(brokenText(turn.store.state)),
  };
}

export function stateFault(name: string, cause: unknown, where = ''): Faulted {
  const message = `The custom state "${name}" failed${where}: ${messageOf(cause)}`;
  return faultOf('state', new Error(message, { cause }));
}
