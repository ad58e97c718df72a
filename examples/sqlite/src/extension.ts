import {
  approveTools,
  createChatParticipant,
  defineParticipantTool,
  getFollowups,
  registerTools,
  sendChatParticipantRequest,
} from 'chat-turn-machine';
import { registerChatView } from 'chat-turn-machine/view';
import * as vscode from 'vscode';
import { listTables } from './database';
import { askTable, askTableTool, readTool, writeTool } from './tools';
import { viewOptions } from './view';

const PARTICIPANT = 'sqlite-chat.sqlite';
let store: vscode.ExtensionContext | undefined;

const handler: vscode.ChatRequestHandler = async (request, context, stream, token) => {
  const options = {
    prompt:
      "You work on the user's SQLite database. Read before you answer, and never guess which " +
      `table is meant. Its tables are ${JSON.stringify(await listTables())}.`,
    tools: [readTool, writeTool, askTableTool],
    states: [askTable, approveTools({ tools: [writeTool.name], ask: 'chat', store })],
    participant: 'sqlite',
    responseStreamOptions: { stream, responseText: true },
  };
  return sendChatParticipantRequest(request, context, options, token).result;
};

/** What VS Code's agents can call. `npm run manifest` writes their entries in package.json. */
export const tools = [
  readTool,
  defineParticipantTool({
    name: 'sqlite_ask',
    title: 'Ask SQLite',
    description: "Answers questions about the user's SQLite database, and changes it if allowed.",
    handler,
    participant: PARTICIPANT,
    store: () => store,
  }),
];

export function activate(context: vscode.ExtensionContext): void {
  store = context;
  const participant = createChatParticipant(PARTICIPANT, handler);
  participant.followupProvider = { provideFollowups: getFollowups };
  context.subscriptions.push(participant, registerTools(tools));
  registerChatView(context, 'sqlite-chat.view', { handler, ...viewOptions });
}
