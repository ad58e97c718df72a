// The view, with an own model and a handler that doesn't use this library.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { fromAiSdk } from '../../../../src/models';
import { registerChatView } from '../../../../src/view';
// After the library, which adds the classes that an editor lacks: `import *` copies their names.
import * as vscode from 'vscode';

const CLOCK = {
  name: 'clock',
  description: 'Tells the time.',
  inputSchema: { type: 'object', properties: {} },
};

function toMessage(turn) {
  const { User, Assistant } = vscode.LanguageModelChatMessage;
  if (turn instanceof vscode.ChatRequestTurn) return User(turn.prompt);
  if (!(turn instanceof vscode.ChatResponseTurn)) throw new Error('A turn has lost its class.');
  const markdown = turn.response.filter((part) => part instanceof vscode.ChatResponseMarkdownPart);
  return Assistant(markdown.map(({ value }) => value.value).join(''));
}

async function handler(request, context, stream, token) {
  const { User, Assistant } = vscode.LanguageModelChatMessage;
  const messages = [...context.history.map(toMessage), User(request.prompt)];
  for (let isDone = false; !isDone;) {
    isDone = true;
    const response = await request.model.sendRequest([...messages], { tools: [CLOCK] }, token);
    for await (const part of response.stream) {
      if (part instanceof vscode.LanguageModelTextPart) stream.markdown(part.value);
      if (!(part instanceof vscode.LanguageModelToolCallPart)) continue;
      const time = [new vscode.LanguageModelTextPart('14:05')];
      const result = new vscode.LanguageModelToolResultPart(part.callId, time);
      messages.push(Assistant([part]), User([result]));
      isDone = false;
    }
  }
  // These parts are made from the editor's classes, which in Theia are stubs.
  stream.push(new vscode.ChatResponseMarkdownPart(' Anything else?'));
  stream.push(new vscode.ChatResponseCommandButtonPart({ title: 'Ring', command: 'plain.ring' }));
}

export function activate(context) {
  const settings = vscode.workspace.getConfiguration('plain');
  const server = createOpenAICompatible({ name: 'plain', baseURL: settings.get('url') });
  const models = [fromAiSdk(server(settings.get('model')), { maxInputTokens: 8000 })];
  registerChatView(context, 'plain.chat', { handler, models });
  const ring = () => void vscode.window.showInformationMessage('The bell rang.');
  context.subscriptions.push(vscode.commands.registerCommand('plain.ring', ring));
}
