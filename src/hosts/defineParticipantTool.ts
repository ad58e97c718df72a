import * as v from 'valibot';
import type * as vscode from 'vscode';
import { cutMiddle } from '../util/cut';
import { hash } from '../util/hash';
import { ABOVE_ZERO, type Rule } from '../util/rules';
import { defineTool } from '../tools/defineTool';
import { RUNS_HANDLER } from '../tools/participantTools';
import { InvalidInputError, type AdHocChatTool } from '../tools/tool';
import { splitTraits, type ToolTraits } from '../tools/traits';
import { checkConversationOptions, checkOptional } from './checkOptions';
import type { ConversationOptions } from './conversationTypes';
import { createId, Pages } from './participantTool/Pages';
import { ParticipantCall } from './participantTool/ParticipantCall';
import { resolveFiles } from './participantTool/resolveFiles';
import { addOwnTool, identifyChat, isFromOutside } from './selfCalls';
import { createMemoryStore, StoredConversation } from './storage/StoredConversation';
import { enqueue, throwIfCancelled, untilCancelled } from './waiting';

/** What a model gives a participant tool. */
interface ParticipantInput {
  /** The handler's `request.prompt`. */
  question: string;
  /** One of `commands`, without the slash. */
  command?: string;
  /** Files or folders to attach: absolute paths, paths in the workspace, or URIs. */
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
   * Where conversations are kept across reloads, within the limits of `createConversation`. For a
   * tool that is defined before `activate` runs, give a function. Default: in memory.
   */
  store?: vscode.Memento | (() => vscode.Memento | undefined);
  /** The handler is stopped after this long, and the call fails. Default: 600,000, or ten minutes. */
  timeoutMs?: number;
}

const RULES: Record<string, Rule> = {
  commands: [
    v.array(v.union([v.string(), v.object({ name: v.string() })])),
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
 * - An error of the handler's, thrown or in `errorDetails`, is the tool's error.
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
  checkOptional('defineParticipantTool', definition, RULES);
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
  const scope = `tool:${name}`;
  const memory = createMemoryStore();
  const pages = new Pages();
  addOwnTool(handler, name);

  const tool = defineTool<ParticipantInput>({
    ...traits,
    name,
    description,
    inputSchema: createSchema(commands),
    async invoke({ input, toolInvocationToken, report }, token) {
      // Models that must fill in every field send empty ones.
      const named = String(input.conversation || '');
      const page = pages.find(named);
      if (page !== undefined) return page;

      const { question, command } = readQuestion(input, commands);
      const store = getStore() ?? memory;
      const chat = identifyChat(toolInvocationToken);
      const id = named || (chat ? hash(chat).toString(36) : createId());
      const stored = new StoredConversation(store, scope, id);
      if (named && !stored.exists) {
        throw new Error(
          `Nothing was run: there is no conversation "${cutMiddle(named, 100, ' ')}", or it is no longer kept. Leave "conversation" out, and say all that matters in the question.`,
        );
      }
      if (!(await isFromOutside(handler, toolInvocationToken, token))) {
        throw new Error(
          `Nothing was run: ${name} is still answering another question. If that question is the one that you are working on, answer it without this tool. Otherwise call again when the other call has returned.`,
        );
      }
      const attachments = await untilCancelled(resolveFiles(input.files ?? [], title), token);
      const { text, failed } = await enqueue(store, stored.key, token, () => {
        const all = { ...options, store, scope, id, toolInvocationToken, title, timeoutMs, report };
        return new ParticipantCall(handler, all).ask(question, { command, attachments }, token);
      });
      throwIfCancelled(token);
      if (failed) throw new Error(pages.add(id, text));
      return pages.add(id, text);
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
        description: 'Files or folders to attach: absolute paths, or relative to the workspace.',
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
