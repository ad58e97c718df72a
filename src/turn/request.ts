import vscode = require('vscode');
import type { StepInput } from '../../machines/context';
import { isDataPart } from '../model/hostParts';
import { isObject } from '../text/json';
import { asRetryable, Retryable } from './failure';
import { prepare } from './render';
import type { Turn } from './Turn';

/** The `request` state: sends the prepared request. A retry sends the same one again. */
export async function request(turn: Turn, { last }: StepInput): Promise<void> {
  // A custom state may have changed the prompt, the model or the tools since they were rendered.
  const prepared = (turn.prepared ??= await prepare(turn, last));
  turn.signal.throwIfAborted();
  const { model, prompt, tools, forced } = prepared;
  const { requestJustification: justification, modelOptions } = turn.options;
  const options: vscode.LanguageModelChatRequestOptions = {
    justification,
    ...(modelOptions && { modelOptions }),
    ...(tools.length > 0 && { tools: [...tools] }),
    ...(forced && { toolMode: vscode.LanguageModelChatToolMode.Required }),
  };
  const messages = prompt.messages();
  turn.output.references(prompt.references());
  turn.trace?.addRequest(turn.log.step, prepared);

  try {
    const { stream } = await turn.effects.send(model, messages, options, turn.token);
    turn.sent = { ...prepared, stream };
  } catch (error) {
    // VS Code rejects with something that is no Error when it cannot decode an image.
    if (!(error instanceof Error) && messages.some(({ content }) => holdsData(content))) {
      turn.takesImages = false;
      turn.prepared = undefined;
      turn.log.notes.add('An image could not be decoded, so images were replaced by notes.');
      throw new Retryable(error, true);
    }
    throw asRetryable(error);
  }
}

const holdsData = (parts: readonly unknown[]): boolean =>
  parts.some(
    (part) =>
      isDataPart(part) ||
      (isObject(part) && Array.isArray(part.content) && holdsData(part.content)),
  );
