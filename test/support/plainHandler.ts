import * as vscode from 'vscode';

const { User, Assistant } = vscode.LanguageModelChatMessage;

const toMessages = ({ call, result }) => [
  Assistant([new vscode.LanguageModelToolCallPart(call.callId, call.name, call.input)]),
  User([
    new vscode.LanguageModelToolResultPart(
      call.callId,
      result.content.filter((part) => part instanceof vscode.LanguageModelTextPart),
    ),
  ]),
];

const withSchema = ({ name, description, inputSchema = { type: 'object', properties: {} } }) => ({
  name,
  description,
  inputSchema,
});

function readHistory(turn) {
  if (turn instanceof vscode.ChatRequestTurn) return [User(turn.prompt)];
  if (!(turn instanceof vscode.ChatResponseTurn)) throw new Error('A turn has lost its class.');
  const markdown = turn.response.filter((part) => part instanceof vscode.ChatResponseMarkdownPart);
  const text = markdown.map(({ value }) => value.value).join('');
  const steps = turn.result.metadata?.steps ?? [];
  return [...steps.flatMap(toMessages), Assistant(text || 'No answer.')];
}

/**
 * A participant that doesn't use this library. It runs its own loop with all of `lm.tools`, tests
 * history with `instanceof`, keeps tool results in its metadata, and writes every kind of part.
 */
export const createPlainHandler = (folder) => async (request, context, stream, token) => {
  const { toolInvocationToken } = request;
  const messages = [...context.history.flatMap(readHistory), User(request.prompt)];
  const steps = [];
  stream.progress('Thinking');
  for (;;) {
    const options = { tools: vscode.lm.tools.map(withSchema) };
    const response = await request.model.sendRequest([...messages], options, token);
    let call;
    for await (const part of response.stream) {
      if (part instanceof vscode.LanguageModelTextPart) stream.markdown(part.value);
      if (part instanceof vscode.LanguageModelToolCallPart) call = part;
    }
    if (!call) break;
    const result = await vscode.lm
      .invokeTool(call.name, { input: call.input, toolInvocationToken }, token)
      .then(undefined, ({ message }) => {
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(message)]);
      });
    steps.push({ call, result });
    messages.push(...toMessages({ call, result }));
  }
  const notes = vscode.Uri.joinPath(folder, 'notes.txt');
  stream.anchor(new vscode.Location(notes, new vscode.Range(1, 0, 2, 0)), 'the notes');
  stream.filetree([{ name: 'src', children: [{ name: 'a.ts' }] }], folder);
  stream.button({ title: 'Open Notes', command: 'hosts.click', arguments: [notes] });
  stream.reference(notes);
  return { metadata: { steps } };
};
