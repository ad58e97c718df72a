import * as v from 'valibot';
import vscode = require('vscode');
import { getErrorMessage } from '../util/errors';
import { isObject } from '../util/json';
import { Attachments } from './Attachments';
import { ModelPicker, type ModelChoice } from './ModelPicker';
import type { ChatViewOptions } from './options';
import { renderPage } from './page';
import { PageChannel } from './PageChannel';
import {
  findParticipant,
  formatQuestion,
  parseQuestion,
  readManifest,
  removeMention,
  type Participant,
  type Question,
} from './participant';
import { FromPage, type ToPage } from './protocol';
import { isResource, openResource } from './resources';
import { ShownChat } from './ShownChat';
import { translateStrings } from './strings';
import { OPEN_CHAT, type Action, type ShownTurn } from './ShownTurn';

/** Opens the page, and does what the user asks for in it. */
export class ViewProvider implements vscode.WebviewViewProvider {
  private readonly page = new PageChannel();
  private readonly attachments = new Attachments();
  private readonly participant: Participant;
  private readonly models: ModelPicker;
  private choice: ModelChoice | undefined;
  /** Why the user's last click failed. */
  private problem: string | undefined;
  private shown: ShownChat | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly viewId: string,
    private readonly options: ChatViewOptions,
  ) {
    const found = findParticipant(readManifest(context), options.participant);
    this.participant = { ...found, commands: options.commands ?? found.commands };
    this.models = new ModelPicker(context, `chat-turn-machine/model/${viewId}`, options.model);
  }

  /** Read on first use, so that a long chat costs the extension's activation nothing. */
  private get chat(): ShownChat {
    const { handler, followupProvider } = this.options;
    const { id, name } = this.participant;
    const storage = { store: this.context.workspaceState, scope: 'view', id: this.viewId };
    return (this.shown ??= new ShownChat(
      handler,
      { ...storage, participant: id ?? name, followupProvider },
      this.page,
      () => this.chooseModel(),
    ));
  }

  resolveWebviewView({ webview, onDidDispose }: vscode.WebviewView): void {
    const chooseModel = () => void this.chooseModel();
    const listeners = [
      webview.onDidReceiveMessage((message) => this.receive(message, webview)),
      vscode.window.onDidChangeActiveTextEditor(() => this.showInput()),
      vscode.window.onDidChangeTextEditorSelection(() => this.showInput()),
      vscode.lm.onDidChangeChatModels(chooseModel),
      this.context.languageModelAccessInformation?.onDidChange(chooseModel),
    ];
    onDidDispose(() => {
      for (const listener of listeners) listener?.dispose();
      this.page.close();
    });
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [] };
    webview.html = renderPage();
  }

  /** A question that cannot be sent goes into the input box, so that it isn't lost. */
  async ask(question: Question): Promise<void> {
    if (await this.chat.ask(question)) return;
    this.attachments.add(question.attachments?.filter(isResource) ?? []);
    this.page.send({ type: 'draft', text: formatQuestion(question) });
    this.showInput();
  }

  /** Also needed after a quick pick, from which VS Code doesn't return the focus to a page. */
  async focus(): Promise<void> {
    await vscode.commands.executeCommand(`${this.viewId}.focus`);
  }

  dispose(): void {
    this.shown?.stopAll();
    this.page.close();
  }

  private async receive(message: unknown, webview: vscode.Webview): Promise<void> {
    if (!v.is(FromPage, message)) return;
    this.problem = undefined;
    try {
      await this.handle(message, webview);
    } catch (error) {
      // Not in a notification, which would make links of what a model has put into the message.
      this.problem = getErrorMessage(error);
    }
    this.showInput();
  }

  private async handle(message: FromPage, webview: vscode.Webview): Promise<unknown> {
    const { chat, attachments } = this;
    switch (message.type) {
      case 'ready':
        this.page.open(webview, [this.describeSetup(), chat.describe()]);
        return this.chooseModel();
      case 'send':
        return this.send(message.text);
      case 'stop':
        return chat.stop();
      case 'newChat':
        return chat.clear();
      case 'pickModel':
        await this.models.pick(this.choice?.model);
        await this.focus();
        return this.chooseModel();
      case 'attach':
        await attachments.pick();
        return this.focus();
      case 'attachSuggested':
        return attachments.addSuggestion();
      case 'detach':
        return attachments.remove(message.key);
    }
    if (!('turn' in message)) return undefined;
    const turn = chat.find(message.turn);
    if (!turn) return undefined;
    if (message.type === 'retry') return chat.retry(turn);
    const action =
      message.type === 'link'
        ? turn.findLinkAction(message.block, message.href)
        : 'key' in message && turn.findAction(message.key);
    return action && this.act(action, turn);
  }

  private send(text: string): Promise<void> {
    const question = parseQuestion(text, this.participant);
    const attachments = this.attachments.takeAll();
    if (this.participant.commands?.find(({ name }) => name === question.command)?.isSticky) {
      this.page.send({ type: 'draft', text: `/${question.command} `, onlyIfEmpty: true });
    }
    return this.ask({ ...question, attachments });
  }

  private async act(action: Action, turn: ShownTurn): Promise<unknown> {
    if ('open' in action) return openResource(action.open);
    if ('browse' in action) return vscode.env.openExternal(vscode.Uri.parse(action.browse));
    if ('followup' in action) return this.chat.isLatest(turn) && this.follow(action.followup, turn);

    const [first] = action.args;
    const { query, isPartialQuery, attachFiles } = isObject(first) ? first : { query: first };
    const text =
      action.run.startsWith(OPEN_CHAT) && typeof query === 'string'
        ? removeMention(query, this.participant)
        : undefined;
    if (text === undefined) return vscode.commands.executeCommand(action.run, ...action.args);
    const files = [attachFiles].flat().filter(isResource);
    if (!isPartialQuery) {
      return this.ask({ ...parseQuestion(text, this.participant), attachments: files });
    }
    this.attachments.add(files);
    return this.page.send({ type: 'draft', text });
  }

  private async follow(followup: vscode.ChatFollowup, turn: ShownTurn): Promise<unknown> {
    const { prompt, participant } = followup;
    const other = participant && findParticipant(readManifest(this.context), participant);
    if (!other || !other.id || other.id === this.participant.id) {
      return this.chat.ask({
        prompt,
        command: (followup.command ?? turn.data.command) || undefined,
      });
    }
    const query = `@${other.name} ${formatQuestion(followup)}`;
    return vscode.commands.executeCommand(OPEN_CHAT, { query });
  }

  private async chooseModel(): Promise<vscode.LanguageModelChat | undefined> {
    this.showInput();
    const choice = await this.models.choose();
    this.choice = choice;
    this.showInput();
    return choice.model;
  }

  private showInput(): void {
    const { choice, problem } = this;
    const model = choice && (choice.model?.name ?? vscode.l10n.t('No model'));
    const text = problem ?? choice?.notice;
    const notice = text ? { text, severity: 'warning' as const, actions: [] } : undefined;
    const input = { ...this.attachments.describe(), model, notice };
    this.page.showInput(input);
  }

  private describeSetup(): ToPage {
    const { fullName, name, description, commands = [] } = this.participant;
    const title =
      fullName ?? readManifest(this.context)?.displayName ?? name ?? vscode.l10n.t('Chat');
    const strings = translateStrings(title, commands.length > 0);
    return { type: 'setup', setup: { title, description, commands, strings } };
  }
}
