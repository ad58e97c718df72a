// Carries out a click on a link, a button, a choice or a follow-up.
import vscode = require('vscode');
import { getKey, MANAGE_MODELS } from '../providers/selectModel';
import { isObject } from '../util/json';
import { OPEN_CHAT, type Action } from './actions';
import { toReference } from './attachments';
import type { ShownChat } from './chat/ShownChat';
import type { ShownTurn } from './chat/ShownTurn';
import { findSettingsSection, type FaultAction } from './fixes';
import {
  findParticipant,
  formatQuestion,
  parseQuestion,
  readManifest,
  removeMention,
} from './participant';
import { isResource, openResource } from './resources';
import type { View } from './View';

/** Where the click was, if it was in a turn. */
interface Place {
  chat: ShownChat;
  turn: ShownTurn;
}

export async function runAction(view: View, action: Action, place?: Place): Promise<unknown> {
  if ('open' in action) return openResource(action.open);
  if ('browse' in action) return vscode.env.openExternal(vscode.Uri.parse(action.browse));
  if ('call' in action) return action.call();
  if ('answer' in action) return place?.chat.answer(place.turn, action);
  if ('fix' in action) return fix(view, action.fix, place);
  if ('followup' in action) return follow(view, action.followup, place);
  return runCommand(view, action.run, action.args);
}

/** A command that opens VS Code's chat with the participant's `@name` asks here. */
async function runCommand(view: View, command: string, args: unknown[]): Promise<unknown> {
  const [first] = args;
  const { query, isPartialQuery, attachFiles } = isObject(first) ? first : { query: first };
  const text =
    command.startsWith(OPEN_CHAT) && typeof query === 'string'
      ? removeMention(query, view.participant)
      : undefined;
  if (text === undefined) return vscode.commands.executeCommand(command, ...args);
  const attachments = [attachFiles].flat().filter(isResource).map(toReference);
  if (isPartialQuery) return view.input.giveBack({ prompt: text, attachments });
  return view.ask({ ...parseQuestion(text, view.participant), attachments });
}

async function follow(view: View, followup: vscode.ChatFollowup, place?: Place): Promise<unknown> {
  const chat = place?.chat ?? (await view.chats.current);
  // The second of a double click finds that something has been asked.
  if (place ? !chat.isLatest(place.turn) : !chat.isEmpty) return undefined;
  const { prompt, participant } = followup;
  const other = participant && findParticipant(readManifest(view.context), participant);
  if (other && other.id && other.id !== view.participant.id) {
    const query = `@${other.name} ${formatQuestion(followup)}`;
    return vscode.commands.executeCommand(OPEN_CHAT, { query });
  }
  const command = (followup.command ?? place?.turn.data.command) || undefined;
  // A starter such as "Explain this file" is about what the input box has attached.
  const attachments = place ? [] : view.input.draft.takeAttachments();
  view.input.show();
  return chat.ask({ prompt, command, attachments });
}

/** Once the user has dealt with a model's problem, the turn that it failed is retried. */
async function fix(view: View, action: FaultAction, place?: Place): Promise<unknown> {
  const { input } = view;
  if (action === 'newChat') return view.chats.startNew();
  if (action === 'addModel') return vscode.commands.executeCommand(MANAGE_MODELS);
  if (action === 'openSettings') {
    const section = findSettingsSection(view.context);
    return vscode.commands.executeCommand('workbench.action.openSettings', section);
  }
  const key = input.model && getKey(input.model);
  const isFixed = action === 'enterKey' && key ? await key.enter() : await input.pickModel();
  await view.focus();
  return isFixed && place?.chat.goOn(place.turn, 'retry');
}
