import vscode = require('vscode');
import { diagnose } from '../../providers/faults';
import { newerParts } from '../../providers/hostParts';
import { appendUserText, type ModelRequest } from '../../providers/messages';
import { renameProperties } from '../../providers/propertyNames';
import { applyRepairs, getRepair } from '../../providers/repairs';
import { TINY_WINDOW } from '../../providers/window';
import { chatApi } from '../../util/chatApi';
import { getStep } from '../state/TurnState';
import { modelFault, followsEmptyResponse } from './faults';
import { withStallTimeout } from './stallTimeout';
import type { Turn } from '../Turn';

/** On some protocols, a call that reaches the output limit arrives as an empty response. */
const AFTER_EMPTY =
  'Your response was empty. If it was a tool call, its arguments may have been cut off at the ' +
  'output limit: send less in one call.';

/** The `request` state: applies the model's repairs to the rendered request, and sends it. */
export async function request(turn: Turn): Promise<void> {
  const { store, live, models } = turn;
  const rendered = live.rendered!;
  const { model, prompt } = rendered;
  let original: ModelRequest = { ...rendered, messages: prompt.messages() };
  // The prompt left no room for this note. It fits in the safety margin, but a tiny window has none.
  if (rendered.tools.length && followsEmptyResponse(store.state) && prompt.window > TINY_WINDOW) {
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
  const repairs = [...new Set(models.repairs.map(({ repair }) => repair))];
  turn.trace?.addRequest(getStep(store.state), { ...rendered, repairs });
  turn.signal.throwIfAborted();

  // Each request has a token of its own, so that one that stalls can be cancelled alone.
  live.response?.source.dispose();
  const source = new vscode.CancellationTokenSource();
  live.response = { source };
  try {
    const repaired = applyRepairs(renameProperties(original), models.repairs);
    const options = getRequestOptions(turn, repaired);
    const send = () => turn.input.effects.send(model, repaired.messages, options, source.token);
    live.response.stream = (await withStallTimeout(turn, send)).stream;
    models.memory.consented.add(model.vendor);
  } catch (error) {
    const diagnosis = diagnose(error);
    // VS Code rejects with something that is no Error when it cannot decode an image.
    if (!(error instanceof Error) && diagnosis.kind === 'other') diagnosis.repairs.push('omitFile');
    throw await modelFault(turn, error, diagnosis);
  }
}

/** Adds a note to the record for each learned repair, and shows any warning that it has. */
function reportRepairs({ models, store }: Turn, original: ModelRequest): void {
  for (const applied of models.repairs) {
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

function getRequestOptions(
  { live, models, options: { requestJustification, modelOptions } }: Turn,
  { tools, forced }: ModelRequest,
): vscode.LanguageModelChatRequestOptions {
  const { model } = live.rendered!;
  const contextSize = model.vendor === 'copilot' && models.pickedWindow(model);
  const needsSignatures = tools.length > 0 && !!newerParts.LanguageModelThinkingPart;
  return {
    justification: requestJustification,
    ...(modelOptions && { modelOptions }),
    // A size can be picked for one chat, but Copilot would trim to the model's default.
    ...(contextSize && { configuration: { contextSize } }),
    ...(tools.length > 0 && { tools: [...tools] }),
    // Without this undeclared option, Copilot withholds the signatures that go back with calls.
    ...(needsSignatures && { includeEncryptedThinking: true }),
    ...(forced && { toolMode: chatApi.LanguageModelChatToolMode.Required }),
  };
}
