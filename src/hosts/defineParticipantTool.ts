import type * as vscode from 'vscode';
import { defineTool } from '../tools/defineTool';
import { InvalidInputError, type AdHocChatTool } from '../tools/tool';
import { RUNS_HANDLER, splitTraits, type ToolTraits } from '../tools/traits';
import { throwIfCancelled, untilCancelled } from '../util/cancellation';
import { cutMiddle } from '../util/cut';
import { hash } from '../util/hash';
import { ABOVE_ZERO, check, checkOptions, type Rule } from '../util/rules';
import { createMemoryMemento, STORE_SOURCE, type StoreSource } from '../util/store/Store';
import { Chat } from './Chat';
import { checkConversationOptions } from './checkOptions';
import type { ConversationOptions } from './conversationTypes';
import { createRandomId } from './exchange';
import { Pages } from './participantTool/Pages';
import { ParticipantCall } from './participantTool/ParticipantCall';
import { resolveFiles } from './participantTool/resolveFiles';
import { addOwnTool, identifyChat, isSelfCall } from './selfCalls';
import { ChatList } from './storage/ChatList';

/** How often a tool looks for conversations that have expired. */
const SWEEP_INTERVAL_MS = 24 * 60 * 60 * 1000;

/** What a model gives a participant tool. */
interface ParticipantInput {
  /** The handler's `request.prompt`. */
  question: string;
  /** One of `commands`, without the slash. */
  command?: string;
  /** Files or folders to attach: absolute paths or URIs. */
  files?: string[];
  /** An id from an earlier result, to go on with that conversation or to get its next page. */
  conversation?: string;
}

type Command = { name: string; description?: string };

/** What {@link defineParticipantTool} takes. */
export interface ParticipantToolDefinition
  extends
    Pick<ConversationOptions, 'model' | 'participant' | 'followupProvider'>,
    ToolTraits<ParticipantInput> {
  /** The name by which a model calls the tool. */
  name: string;
  /** Tells the calling model what the participant knows and can do, and when to ask it. */
  description: string;
  /** Any participant's handler, unchanged. It need not use this library. */
  handler: vscode.ChatRequestHandler;
  /** The slash commands that a model may use: names, or entries as in package.json. Default: none. */
  commands?: readonly (
    | string
    | {
        /** Without the slash. */
        name: string;
        /** Tells the calling model when to use it. */
        description?: string;
      }
  )[];
  /**
   * Where conversations are kept across reloads: the extension's context, or a `Memento`. For a tool
   * that is defined before `activate` runs, give a function. A conversation is deleted after 30 days
   * unused. Default: in memory.
   */
  store?:
    | vscode.ExtensionContext
    | vscode.Memento
    | (() => vscode.ExtensionContext | vscode.Memento | undefined);
  /** The handler is stopped after this long, and the call fails. Default: 600,000, or ten minutes. */
  timeoutMs?: number;
}

const RULES: Record<string, Rule> = {
  commands: [
    (value) => Array.isArray(value) && value.every((one) => typeof (one?.name ?? one) === 'string'),
    'an array of names, or of { name, description }',
  ],
  timeoutMs: ABOVE_ZERO,
};

/**
 * Puts a chat participant's handler behind a tool, which VS Code's agents can call once it is
 * registered. The input is `{ question, command?, files?, conversation? }`. The result has the answer,
 * its references and follow-ups, and the id that continues the conversation. With no id, a call goes on
 * with the calling chat's conversation, or starts one where VS Code doesn't say which chat calls.
 *
 * - A result stays under 8,192 bytes. A longer answer comes in pages, from one run of the handler.
 * - A button becomes a label in the text, and a notification. Progress goes to the status bar.
 * - An error of the handler's, thrown or in `errorDetails`, is the tool's error, and says which calls ran.
 * - A pause or an approval is asked in a dialog. No `question` can answer it.
 * - The user is asked before a file from outside the workspace is attached.
 * - The handler's `request.model` is never offered this tool, and a call from the handler is refused.
 *
 * @example
 * export const ask = defineParticipantTool({
 *   name: 'guide_ask',
 *   description: 'Answers questions about the workspace.',
 *   handler,
 *   commands: [{ name: 'explain', description: 'Explains the attached files.' }],
 * });
 * context.subscriptions.push(registerTools([ask]));
 */
export function defineParticipantTool(
  definition: ParticipantToolDefinition,
): AdHocChatTool<object> {
  checkOptions('defineParticipantTool', definition, RULES);
  const { name, description, handler, store: given, timeoutMs = 600_000 } = definition;
  const { model, participant, followupProvider } = definition;
  const getStore = typeof given === 'function' ? given : () => given;
  const options = { model, participant, followupProvider };
  checkConversationOptions('defineParticipantTool', handler, {
    ...options,
    store: typeof given === 'function' ? undefined : given,
  });
  const [traits] = splitTraits<ParticipantInput, typeof definition>(definition);
  const commands = (definition.commands ?? []).map((command) =>
    typeof command === 'string' ? { name: command } : command,
  );
  const title = traits.title ?? name;
  const scope = { tool: name };
  const memory = createMemoryMemento();
  const sweptAt = new WeakMap<StoreSource, number>();
  let sweep: Promise<unknown> | undefined;
  const pages = new Pages();
  addOwnTool(handler, name);

  const tool = defineTool<ParticipantInput>({
    ...traits,
    name,
    description,
    inputSchema: createSchema(commands),
    async invoke({ input, toolInvocationToken, report }, token) {
      // Models that must fill in every field send empty ones.
      const given = String(input.conversation || '');
      const page = pages.find(given, input);
      if (page !== undefined) return page;

      const { question, command } = readQuestion(input, commands);
      const store = getStore() ?? memory;
      check('defineParticipantTool: what "store" returns', store, STORE_SOURCE);
      if (isSelfCall(handler, toolInvocationToken)) {
        throw new Error(
          `Nothing was run: this call comes from ${name} itself, which is working on the question. Answer it without this tool.`,
        );
      }
      if (Date.now() - (sweptAt.get(store) ?? 0) > SWEEP_INTERVAL_MS) {
        sweptAt.set(store, Date.now());
        sweep = new ChatList(store, scope).list();
      }
      await untilCancelled(sweep, token);

      // The id of a page starts with that of its conversation.
      const named = given.replace(/:\w+:\d+$/, '');
      const caller = identifyChat(toolInvocationToken);
      const id = named || (caller ? hash(caller).toString(36) : createRandomId());
      const isTemporary = store === memory;
      const chat = new Chat(handler, {
        ...options,
        store,
        isTemporary,
        scope,
        id,
        toolInvocationToken,
      });
      const { text, failed } = await chat.hold(token, async (run) => {
        await untilCancelled(chat.refresh(), token);
        throwIfCancelled(token);
        if (named && !chat.exists) {
          throw new Error(
            `Nothing was run: there is no conversation "${cutMiddle(named, 100, ' ')}", or it is no longer kept. Leave "conversation" out, and say all that matters in the question.`,
          );
        }
        const attachments = await untilCancelled(resolveFiles(input.files ?? [], title), token);
        const call = new ParticipantCall(run, { title, timeoutMs, report }, token);
        return call.ask(question, { command, attachments });
      });
      throwIfCancelled(token);
      const note = '[Part of this conversation is damaged or could not be read, and was left out.]';
      const answer = pages.add(
        id,
        input,
        chat.wasDamaged && (named || caller) ? `${note}\n\n${text}` : text,
      );
      if (failed) throw new Error(answer);
      return answer;
    },
  });
  return Object.assign(tool, { [RUNS_HANDLER]: true });
}

function createSchema(commands: readonly Command[]): Record<string, unknown> {
  const described = commands.map(({ name, description }) =>
    description ? `${name}: ${description}` : name,
  );
  const command = {
    type: 'string',
    enum: commands.map(({ name }) => name),
    description: `A slash command, if one fits the request.\n${described.join('\n')}`,
  };
  return {
    type: 'object',
    properties: {
      question: {
        type: 'string',
        description:
          "The user's request, with all that is needed to answer it. The tool cannot see this chat.",
      },
      ...(commands.length ? { command } : {}),
      files: {
        type: 'array',
        items: { type: 'string' },
        description: 'Files or folders to attach, as absolute paths.',
      },
      conversation: {
        type: 'string',
        description: 'Only an id that an earlier result of this tool gave, to go on from there.',
      },
    },
    required: ['question'],
  };
}

/** A user's `/command` may reach the calling model as plain text, and so start the question. */
function readQuestion(
  input: ParticipantInput,
  commands: readonly Command[],
): { question: string; command?: string } {
  const refuse = (field: string, message: string): never => {
    throw new InvalidInputError([{ path: [field], message }]);
  };
  if (typeof input.question !== 'string') refuse('question', 'Must be a string.');
  const names = commands.map(({ name }) => name);
  const [prefix = '', typed = ''] = /^\s*\/(\S+)\s*/.exec(input.question) ?? [];
  const command = input.command || (names.includes(typed) ? typed : undefined);
  if (command && !names.includes(command)) {
    const known = names.length ? `Use one of ${names.join(', ')}, or leave` : 'It has none. Leave';
    refuse('command', `This tool has no command ${JSON.stringify(command)}. ${known} it out.`);
  }
  const question = typed === command ? input.question.slice(prefix.length) : input.question;
  if (!command && !question.trim()) refuse('question', 'Must not be empty.');
  return { question, command };
}
