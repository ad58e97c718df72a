import vscode = require('vscode');
import { diagnose } from '../../providers/faults';
import { appendUserText, type ModelRequest } from '../../providers/messages';
import { renameProperties } from '../../providers/propertyNames';
import { applyRepairs, getRepair } from '../../providers/repairs';
import { thinkingOptions } from '../../providers/response/thinking';
import { TINY_WINDOW } from '../../providers/window';
import { chatApi } from '../../util/chatApi';
import { getStep } from '../state/TurnState';
import { modelFault, wasEmpty } from './faults';
import { DEFAULT_STALL_MS, watchStream } from './watchStream';
import type { Turn } from '../Turn';

/** On some protocols, a call that reaches the output limit arrives as an empty response. */
const AFTER_EMPTY =
  'Your response was empty. If it was a tool call, its arguments may have been cut off at the ' +
  'output limit: send less in one call.';

/** The `request` state: applies the model's repairs to the rendered request, and sends it. */
export async function request(turn: Turn): Promise<void> {
  const { store, live } = turn;
  const rendered = live.rendered!;
  const { model, prompt } = rendered;
  const { applied } = turn.models;
  let original: ModelRequest = { ...rendered, messages: prompt.messages() };
  // The note fits in the window's margin, which a tiny one lacks.
  if (rendered.tools.length && wasEmpty(store.state) && prompt.window > TINY_WINDOW) {
    original = appendUserText(original, AFTER_EMPTY);
  }
  reportRepairs(turn, original);

  const { end, turns } = prompt.leftOut;
  store.dispatch({
    type: 'requested',
    model: String(model.id),
    vendor: String(model.vendor),
    tokens: prompt.estimatedTokens,
    history: end ? { sent: turn.history.entries.length - end, leftOut: turns } : undefined,
    references: prompt.references(),
  });
  const repairs = [...new Set(applied.map(({ repair }) => repair))];
  turn.trace?.addRequest(getStep(store.state), { ...rendered, repairs });
  turn.signal.throwIfAborted();

  // Each request has a token of its own, so that one that stalls can be cancelled alone.
  live.response?.source.dispose();
  const response: Turn['live']['response'] = { source: new vscode.CancellationTokenSource() };
  live.response = response;
  try {
    const repaired = applyRepairs(renameProperties(original), applied);
    response.stream = await send(turn, repaired, response.source.token);
  } catch (error) {
    const diagnosis = diagnose(error);
    // VS Code rejects with something that is no Error when it cannot decode an image.
    if (!(error instanceof Error) && diagnosis.kind === 'other') diagnosis.repairs.push('omitFile');
    throw await modelFault(turn, error, diagnosis);
  }
}

/** Notes each repair that was learned in the record, and warns the user of those that they feel. */
function reportRepairs({ models, store }: Turn, original: ModelRequest): void {
  for (const applied of models.applied) {
    const { reason = 'Since one was refused' } = applied;
    const repair = getRepair(applied.repair);
    const note = `${reason}, requests to ${models.current.id} ${repair?.description}.`;
    if (!repair || !reason || store.state.notes.includes(note)) continue;
    store.note(note);
    if (repair.warning && repair.apply(original, applied) !== original) {
      store.dispatch({ type: 'warned', message: repair.warning(models.current) });
    }
  }
}

async function send(
  turn: Turn,
  { messages, tools, forced }: ModelRequest,
  token: vscode.CancellationToken,
): Promise<AsyncIterable<unknown>> {
  const { model } = turn.live.rendered!;
  const { requestJustification, modelOptions, stallTimeoutMs = DEFAULT_STALL_MS } = turn.options;
  const contextSize = model.vendor === 'copilot' && turn.models.limits.pickedWindow(model);
  const options: vscode.LanguageModelChatRequestOptions = {
    justification: requestJustification,
    ...(modelOptions && { modelOptions }),
    // A size can be picked for one chat, but Copilot would trim to the model's default.
    ...(contextSize && { configuration: { contextSize } }),
    // Signatures are of use only beside calls.
    ...(tools.length > 0 && { tools: [...tools], ...thinkingOptions() }),
    ...(forced && { toolMode: chatApi.LanguageModelChatToolMode.Required }),
  };

  // A vendor's first request may wait for the user's consent, for as long as they like.
  const { consented } = turn.models.memory;
  const limit = consented.has(model.vendor) ? stallTimeoutMs : Infinity;
  let stream!: AsyncIterable<unknown>;
  async function* answer() {
    ({ stream } = await turn.input.effects.send(model, messages, options, token));
    yield;
  }
  const failure = await watchStream(answer(), limit, turn.signal, () =>
    consented.add(model.vendor),
  );
  if (failure) throw failure.error;
  return stream;
}
