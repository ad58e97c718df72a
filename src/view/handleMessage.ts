// Does what the user asks for in the page. An error that is thrown here becomes a notice.
import vscode = require('vscode');
import { fromBase64 } from '../util/bytes';
import { chatApi } from '../util/chatApi';
import { toMarkdownBlock } from './actions';
import { toReference } from './attachments';
import type { ShownChat } from './chat/ShownChat';
import type { ShownTurn } from './chat/ShownTurn';
import { containsCode, isForLanguage, listCodeActions } from './codeActions';
import { pickFiles } from './input/files';
import { parseQuestion } from './participant';
import { NO_TURN, type FromPage } from './protocol';
import { runAction } from './runAction';
import { readWelcome } from './setup';
import type { View } from './View';

type TurnMessage = Extract<FromPage, { turn: number }>;

export async function handleMessage(view: View, message: FromPage): Promise<unknown> {
  const { input, chats, completions } = view;
  const { draft } = input;
  if ('turn' in message) {
    if (message.turn === NO_TURN) return handleOutsideTurns(view, message);
    const chat = await chats.current;
    const turn = chat.turns.find(({ data }) => data.id === message.turn);
    return turn && handleInTurn(view, message, chat, turn);
  }
  switch (message.type) {
    case 'typed':
      return view.page.isOpen && draft.setText(message.text);
    case 'send':
      return send(view, message.text);
    case 'stop':
      return (await chats.current).stop();
    case 'withdraw':
      return input.withdraw(message.key);
    case 'dismissNotice':
      return input.dismissNotice();
    case 'pickModel':
      await input.pickModel();
      return view.focus();

    case 'attach':
      draft.attach((await pickFiles()).map(toReference));
      return view.focus();
    case 'attachSuggested':
      return draft.attachActive();
    case 'image': {
      const { name, mimeType, data } = message;
      const bytes = data === undefined ? undefined : fromBase64(data);
      return draft.attachImage(name || vscode.l10n.t('Pasted image'), mimeType, bytes);
    }
    case 'complete':
      return completions.search(message.query);
    case 'mention': {
      const reference = completions.find(message.key);
      return reference && draft.attach([reference]);
    }
    case 'detach':
      return draft.detach(message.key);

    case 'newChat':
      return chats.startNew();
    case 'listChats':
      return chats.showList(message.query);
    case 'openChat':
      return chats.open(message.id);
    case 'renameChat':
      return chats.rename(message.id, message.title);
    case 'deleteChat':
      return chats.delete(message.id);
    case 'exportChat':
      return chats.export(message.id);
    default:
      return undefined;
  }
}

async function send(view: View, text: string): Promise<void> {
  const { participant, input, page } = view;
  const question = parseQuestion(text, participant);
  if (!question.prompt && !question.command) return;
  const attachments = input.draft.takeAttachments();
  input.draft.setText('');
  input.show();
  if (participant.commands?.find(({ name }) => name === question.command)?.isSticky) {
    page.send({ type: 'draft', text: `/${question.command} `, onlyIfEmpty: true });
  }
  await view.ask({ ...question, attachments });
}

/** A starter, a notice's button, or a link in the welcome. */
function handleOutsideTurns(view: View, message: TurnMessage): unknown {
  const { actions } = view.input;
  const welcome = readWelcome(view.options);
  const action =
    message.type === 'link'
      ? actions.findLink(message.href, welcome && toMarkdownBlock(welcome), welcome?.baseUri)
      : message.type === 'action' && actions.find(message.key);
  return action && runAction(view, action);
}

async function handleInTurn(
  view: View,
  message: TurnMessage,
  chat: ShownChat,
  turn: ShownTurn,
): Promise<unknown> {
  switch (message.type) {
    case 'retry':
    case 'continue':
      return chat.goOn(turn, message.type);
    case 'edit':
      return edit(view, message.text, chat, turn);
    case 'vote': {
      const { Helpful, Unhelpful } = chatApi.ChatResultFeedbackKind;
      const result = await chat.vote(turn, message.vote);
      const kind = message.vote === 'up' ? Helpful : Unhelpful;
      return result && view.feedback.fire({ result, kind });
    }
    case 'unfold':
      return chat.showDetails(turn, message.card);
    case 'code':
      return runCodeAction(view, message, turn);
    case 'link':
    case 'action': {
      const action =
        message.type === 'link'
          ? turn.answer.findLink(message.block, message.href)
          : turn.actions.find(message.key);
      return action && runAction(view, action, { chat, turn });
    }
  }
}

async function edit(view: View, text: string, chat: ShownChat, turn: ShownTurn): Promise<void> {
  const { command, attachments } = turn.question;
  // `ask` takes a command that the view doesn't list.
  const commands = [...(view.participant.commands ?? []), ...(command ? [{ name: command }] : [])];
  const question = parseQuestion(text, { ...view.participant, commands });
  if (!question.prompt && !question.command) return;
  await (await view.chats.fork(chat, turn)).ask({ ...question, attachments });
}

async function runCodeAction(
  view: View,
  { key, code, language: named }: Extract<FromPage, { type: 'code' }>,
  turn: ShownTurn,
): Promise<void> {
  const action = listCodeActions(view.options.codeActions).find((_, index) => key === `${index}`);
  const language = named.toLowerCase();
  const isShown = turn.data.blocks.some(
    (block) => block.kind === 'markdown' && containsCode(block.text, code),
  );
  if (action && isShown && isForLanguage(action, language)) await action.run({ code, language });
}
