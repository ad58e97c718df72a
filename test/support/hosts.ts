import * as vscode from 'vscode';
import { registerTools, sendChatParticipantRequest } from '../../src';
import { createManifestEntry } from '../../src/hosts/manifest';
import { host } from '../../src/testing';

/** A participant that is one call to the library. `options` may be a function. */
export const handlerWith =
  (options = {}) =>
  (request, context, stream, token) => {
    const own = typeof options === 'function' ? options() : options;
    const all = { responseStreamOptions: { stream, responseText: true }, ...own };
    return sendChatParticipantRequest(request, context, all, token).result;
  };

/** Answers with all the questions that it has been asked. */
export function echo({ prompt }, { history }, stream) {
  stream.markdown([...history.flatMap((turn) => turn.prompt ?? []), prompt].join(' '));
}

export function declareAndRegister(...tools) {
  host.contribute({ contributes: { languageModelTools: tools.map(createManifestEntry) } });
  return registerTools(tools);
}

/** The text that a registered tool gives. */
export async function invoke(name, input, toolInvocationToken, token) {
  const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken }, token);
  return content.map(({ value }) => value).join('');
}

/** Answers dialogs with these in order, dismisses any more, and returns the list of all shown. */
export function answerWith(...answers) {
  const shown = [];
  host.answerDialogs((dialog) => (shown.push(dialog), answers.shift()));
  return shown;
}
