import vscode = require('vscode');
import { MESSAGE_TOKENS } from '../providers/costs';

type Message = vscode.LanguageModelChatMessage;

// Some chat templates take only a user's message, then the assistant's, and so on by turns.

const FILLER = { User: 'Hi.', Assistant: 'OK.' };

/** The most that a filler costs. Merging costs nothing, as it saves more than it adds. */
export const FILLER_TOKENS = MESSAGE_TOKENS + FILLER.Assistant.length;

const isUser = ({ role }: Message): boolean => role === vscode.LanguageModelChatMessageRole.User;
const isText = (part: unknown) => part instanceof vscode.LanguageModelTextPart;
const isCall = (part: unknown) => part instanceof vscode.LanguageModelToolCallPart;
const isResult = ({ content }: Message): boolean =>
  content[0] instanceof vscode.LanguageModelToolResultPart;

/** Whether the assistant has to speak between two messages. An unknown next one may be the user's. */
const needsFiller = (message: Message, next?: Message): boolean =>
  isResult(message) && (!next || (isUser(next) && !isResult(next)));

/** How many fillers these messages can need, within them and after them. */
export const fillersFor = (messages: readonly Message[]): number =>
  messages.filter((message, i) => needsFiller(message, messages[i + 1])).length;

/** Merges neighbours of one role, and adds fillers where that is not enough. It edits the messages. */
export function alternate(messages: readonly Message[]): Message[] {
  const { LanguageModelChatMessage: Message } = vscode;
  const all = messages[0] && !isUser(messages[0]) ? [Message.User(FILLER.User)] : [];
  for (const message of messages) {
    const last = all.at(-1);
    if (last && needsFiller(last, message)) all.push(Message.Assistant(FILLER.Assistant), message);
    else if (last?.role === message.role) merge(last, message);
    else all.push(message);
  }
  return all;
}

/** Copilot makes a message of each text part of the user's, and drops all but one of the assistant's. */
function merge(into: Message, next: Message): void {
  if (into.name !== next.name) into.name = undefined;
  const text = into.content.find(isText);
  for (const part of next.content) {
    if (text && isText(part)) text.value += `\n\n${part.value}`;
    // Reasoning has to open the assistant's message.
    else if (!isUser(into) && !isText(part) && !isCall(part)) {
      into.content.splice(into.content.findIndex(isText), 0, part);
    } else into.content.push(part);
  }
}
