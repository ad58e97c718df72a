// One participant, with one library or the other, on a real model.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as original from '@vscode/chat-extension-utils';
import * as vscode from 'vscode';
import * as ours from '../../src';
import { fromAiSdk } from '../../src/models';
import { createConversation, createScriptedModel } from '../../src/testing';

export const LIBRARIES = { ours, original };

/** The original has no limit of its own, and a small model may call tools for ever. */
export const MAX_REQUESTS = 4;

function createTools(workspace) {
  const define = (name, description, field, run) => ({
    name,
    description,
    inputSchema: { type: 'object', properties: { [field]: { type: 'string' } }, required: [field] },
    invoke: async ({ input }) =>
      new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(run(input[field]))]),
  });
  function readFile(path) {
    const { files, moved = {}, returnsErrors } = workspace;
    if (Object.hasOwn(files, path)) return files[path];
    const hint = Object.hasOwn(moved, path) ? ` It has moved to ${moved[path]}.` : '';
    if (returnsErrors) return `Error: There is no file ${path}.${hint}`;
    throw new Error(`There is no file ${path}.${hint}`);
  }
  function search(text) {
    const matches = Object.entries(workspace.files).flatMap(([path, content]) =>
      content
        .split('\n')
        .filter((line) => line.toLowerCase().includes(String(text).toLowerCase()))
        .map((line) => `${path}: ${line}`),
    );
    return matches.slice(0, 5).join('\n') || 'No line has that text.';
  }
  return [
    define('read_file', 'Reads a file of the workspace.', 'path', readFile),
    define('search', 'Finds the lines of the workspace that have a text.', 'text', search),
  ];
}

const formatMessage = ({ role, content, tool_calls: calls = [] }) =>
  [
    `${role}:`,
    ...[content ?? []].flat().map((part) => part.text ?? part),
    ...calls.map((call) => `[call ${call.function.name} ${call.function.arguments}]`),
  ].join(' ');

/** A response that ends at a limit of the request's own is no failure. */
const withOutputLimit = (model, maxOutputTokens) => ({
  ...model,
  sendRequest: (messages, options, token) =>
    model.sendRequest(messages, { ...options, modelOptions: { maxOutputTokens } }, token),
});

/** A model that reads each request for real, and then gives the next of `replies`. */
function withReplies(model, replies) {
  const script = createScriptedModel(replies, { check: false });
  async function* respond(messages, options) {
    const real = await model.sendRequest(messages, options);
    const usage = [];
    for await (const part of real.stream) if (part.mimeType === 'usage') usage.push(part);
    yield* (await script.sendRequest(messages, options)).stream;
    yield* usage;
  }
  return { ...model, sendRequest: async (...request) => ({ stream: respond(...request) }) };
}

/** A model whose first response is this reply. */
function withFirstReply(model, reply) {
  const queue = [createScriptedModel([reply], { check: false })];
  return { ...model, sendRequest: (...request) => (queue.pop() ?? model).sendRequest(...request) };
}

/** A chat in which both libraries have the same two tools, and default options but for more patience. */
export function startChat(library, server, workspace, window) {
  let requests = [];
  const provider = createOpenAICompatible({
    name: 'llama',
    baseURL: `${server.origin}/v1`,
    includeUsage: true,
    fetch(url, init) {
      if (requests.length === MAX_REQUESTS) throw new Error('The turn went on for too long.');
      requests.push(JSON.parse(init.body));
      // With no sign of progress, `fetch` gives up on a busy machine after five minutes.
      const body = JSON.stringify({ ...requests.at(-1), return_progress: true });
      return fetch(url, { ...init, body });
    },
  });
  const limits = { maxInputTokens: window, countTokens: server.countTokens };
  const model = withOutputLimit(fromAiSdk(provider('model'), limits), server.maxOutputTokens);
  const tools = createTools(workspace);
  let text;

  async function handler(request, context, stream, token) {
    const responseStreamOptions = { stream, responseText: true };
    const options = { tools, responseStreamOptions, stallTimeoutMs: 3_600_000 };
    const turn = LIBRARIES[library].sendChatParticipantRequest(request, context, options, token);
    // Only the model's own text counts, and not a library's notices.
    const read = async () => {
      for await (const part of turn.stream) if (typeof part.value === 'string') text += part.value;
    };
    return (await Promise.all([turn.result, read()]))[0];
  }
  const conversation = createConversation(handler, { model });

  return {
    /** A turn whose replies come from a script. */
    play: (question, ...replies) =>
      conversation.send(question, {
        model: createScriptedModel(replies, { check: false }),
      }),

    /** A turn on the server. With `replies`, the server reads the requests, but a script answers. */
    async ask(question, { attachments, replies, firstReply } = {}) {
      [requests, text] = [[], ''];
      const options = { attachments, model: replies ? withReplies(model, replies) : model };
      if (firstReply) options.model = withFirstReply(model, firstReply);
      const error = await conversation.send(question, options).then(
        ({ result }) => result.errorDetails?.message,
        ({ message }) => message,
      );
      const last = requests.at(-1) ?? { messages: [] };
      const transcript = [
        `tools: ${last.tools?.map((tool) => tool.function.name).join(', ')}`,
        ...last.messages.map(formatMessage),
        `answer: ${text}`,
        ...(error ? [`error: ${error}`] : []),
      ].join('\n');
      return { text, error, requests: requests.length, transcript };
    },
  };
}
