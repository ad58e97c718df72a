import vscode = require('vscode');
import type { TurnRecord } from '../record/format';
import { getTurnRecord } from '../record/read';
import { messageOf } from '../text/errors';
import { getFollowups } from '../turn/getFollowups';
import { plainRequest } from '../turn/plainRequest';
import { throughHistory } from './metadata';
import { CollectingStream } from './responseStream';
import type { ScriptedModel } from './scriptedModel';
import { ChatRequestTurn, ChatResponseTurn } from './vscode/chat';

/** What the user sends along with a question. */
export interface SendOptions {
  /** A slash command, without the slash. */
  command?: string;
  /** Values to attach, such as a `Uri` or a `Location`, or whole `ChatPromptReference`s. */
  attachments?: readonly unknown[];
  /** The names of tools referenced with `#`. An array among them is a set of tools. */
  toolReferences?: readonly (string | readonly string[])[];
  /** The model picked for this turn. Default: the conversation's. */
  model?: vscode.LanguageModelChat;
  /** Gets the markdown as it is written. */
  onText?: (text: string) => void;
}

/** A turn of a {@link Conversation}, as the user saw it. */
export interface ConversationTurn {
  /** All the markdown. */
  text: string;
  references: (vscode.Uri | vscode.Location)[];
  progress: string[];
  buttons?: vscode.Command[];
  /** To click one, send its `prompt`. */
  followups?: vscode.ChatFollowup[];
  /** As later turns find it, after VS Code's round trip through JSON. */
  result: vscode.ChatResult;
  record: TurnRecord | undefined;
}

/** A chat with one participant. */
export interface Conversation {
  /** What the next turn gets as `context.history`. */
  readonly history: (vscode.ChatRequestTurn | vscode.ChatResponseTurn)[];
  /** Runs a turn. It rejects if the handler does, or if a scripted model got an invalid request. */
  send(prompt: string, options?: SendOptions): Promise<Required<ConversationTurn>>;
  /** Presses Stop. */
  cancel(): void;
}

const PARTICIPANT = 'test.participant';
/** How long VS Code waits for a result after Stop. */
const GRACE_MS = 1000;

/**
 * Calls a participant's handler turn after turn, as VS Code does.
 *
 * @example
 * const chat = createConversation(handler, { model: createScriptedModel(['Hello.']) });
 * const { text, record } = await chat.send('Hi');
 */
export function createConversation(
  handler: vscode.ChatRequestHandler,
  setup: {
    model: vscode.LanguageModelChat;
    history?: vscode.ChatContext['history'];
    /** Default: `getFollowups`. */
    followupProvider?: vscode.ChatFollowupProvider;
  },
): Conversation {
  const history = [...(setup.history ?? [])];
  let running: vscode.CancellationTokenSource | undefined;

  async function send(
    prompt: string,
    options: SendOptions = {},
  ): Promise<Required<ConversationTurn>> {
    if (running) throw new Error('The previous turn is still running. Await it, or cancel it.');
    const { token } = (running = new vscode.CancellationTokenSource());
    const request = createRequest(prompt, { model: setup.model, ...options });
    const { problems = [] } = request.model as Partial<ScriptedModel>;
    const knownProblems = problems.length;
    const response = new CollectingStream(token, options.onText);

    let result: vscode.ChatResult = {};
    try {
      const context = { history: [...history] };
      const returned = await withGrace(token, () =>
        handler(request, context, response.stream, token),
      );
      result = throughHistory(returned ?? {});
    } catch (error) {
      result = { errorDetails: { message: messageOf(error) } };
      throw error;
    } finally {
      response.closed = true;
      running.dispose();
      running = undefined;
      const { command, references, toolReferences } = request;
      history.push(
        new ChatRequestTurn(prompt, command, references, PARTICIPANT, toolReferences) as never,
        new ChatResponseTurn(response.parts, result, PARTICIPANT, command) as never,
      );
    }
    if (problems.length > knownProblems) {
      throw new Error(
        `The model got an invalid request: ${problems.slice(knownProblems).join(' ')}`,
      );
    }
    const { text, references, progress, parts } = response;
    const buttons = parts.flatMap((part) =>
      'command' in part.value ? [part.value as unknown as vscode.Command] : [],
    );
    const { followupProvider = { provideFollowups: getFollowups } } = setup;
    const followups =
      (await followupProvider.provideFollowups(result, { history: [...history] }, token)) ?? [];
    return {
      text,
      references,
      progress,
      buttons,
      followups,
      result,
      record: getTurnRecord(result),
    };
  }

  return { history, send, cancel: () => running?.cancel() };
}

export function createRequest(prompt: string, options: SendOptions): vscode.ChatRequest {
  const { command, attachments = [], toolReferences = [], model } = options;
  // As if each had been typed. References with no range would be one attached set.
  const references = toolReferences.flatMap((set, index) =>
    [set].flat().map((name) => ({ name, range: [index, index + 1] as [number, number] })),
  );
  const request = plainRequest(prompt, model!, attachments, Object.freeze({}) as never);
  return { ...request, command, toolReferences: references };
}

/** What the handler returns, or nothing if it is late after Stop. */
async function withGrace<T>(
  token: vscode.CancellationToken,
  run: () => T,
): Promise<Awaited<T> | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    token.onCancellationRequested(() => (timer = setTimeout(() => resolve(undefined), GRACE_MS)));
  });
  try {
    return await Promise.race([run(), late]);
  } finally {
    clearTimeout(timer);
  }
}
