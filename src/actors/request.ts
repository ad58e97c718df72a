import vscode = require('vscode');
import { stepOf } from '../journal/TurnState';
import { isDataPart } from '../model/hostParts';
import { isObject } from '../text/json';
import { Faulted, modelFault } from './faults';
import type { Turn } from './Turn';

/** The `request` state: sends the rendered request. A retry sends the same one again. */
export async function request(turn: Turn): Promise<void> {
  const { model, prompt, tools, forced } = turn.rendered!;
  const { requestJustification: justification, modelOptions } = turn.options;
  const options: vscode.LanguageModelChatRequestOptions = {
    justification,
    ...(modelOptions && { modelOptions }),
    ...(tools.length > 0 && { tools: [...tools] }),
    ...(forced && { toolMode: vscode.LanguageModelChatToolMode.Required }),
  };
  const messages = prompt.messages();
  turn.append({ type: 'requested', references: prompt.references() });
  turn.trace?.addRequest(stepOf(turn.state), turn.rendered!);

  try {
    turn.response = (await turn.effects.send(model, messages, options, turn.token)).stream;
  } catch (error) {
    const faulted = modelFault(turn, error);
    // VS Code rejects with something that is no Error when it cannot decode an image.
    if (error instanceof Error || !messages.some(({ content }) => holdsData(content))) {
      throw faulted;
    }
    turn.note('An image could not be decoded, so images were replaced by notes.');
    throw new Faulted(error, { ...faulted.fault, repair: 'noImages' });
  }
}

const holdsData = (parts: readonly unknown[]): boolean =>
  parts.some(
    (part) =>
      isDataPart(part) ||
      (isObject(part) && Array.isArray(part.content) && holdsData(part.content)),
  );
