import { basename, resolve } from 'node:path';
import type * as vscode from 'vscode';
import { PROCESS_REPAIRS } from '../providers/RepairMemory';
import { ledger } from '../tools/ApprovalLedger';
import { registeredTools } from '../tools/traits';
import { openPage, toShownView, type ShownView } from './openView';
import { configure } from './vscode/configuration';
import { createMemento } from './vscode/memento';
import { createSecrets } from './vscode/secrets';
import { resetState, state, type Dialog } from './vscode/state';
import { addDocument, TextDocument } from './vscode/TextDocument';
import { USER_DATA_SCHEME } from './vscode/userData';
import { ExtensionMode, Uri } from './vscode/values';

/** An entry of `contributes.languageModelTools`. */
type ContributedTool = {
  /** The name that `lm.registerTool` is given. */
  name: string;
  /** Its `description` in `lm.tools`. */
  modelDescription: string;
  /** Its JSON Schema. */
  inputSchema?: object;
  /** Its `tags` in `lm.tools`. */
  tags?: string[];
};

type Settings = { properties?: Record<string, { default?: unknown }> };
type Manifest = {
  publisher?: string;
  name?: string;
  contributes?: { configuration?: Settings | Settings[] };
};

/**
 * Plays VS Code's and the user's part behind the `vscode` stand-in.
 *
 * @example
 * host.openFolder('test/fixtures/project');
 * host.answerDialogs(() => 'Allow');
 * afterEach(() => host.reset());
 */
export const host = {
  /**
   * Takes from an extension's `package.json` its tools, so that `lm.registerTool` works, the
   * defaults of its settings, and its entry in `extensions.all`. The first one's id starts the
   * names of telemetry events.
   */
  contribute(manifest: {
    contributes?: { languageModelTools?: readonly ContributedTool[] };
  }): void {
    const { publisher = 'test', name = 'extension', contributes } = manifest as Manifest;
    state.extensions.push({ id: `${publisher}.${name}`, packageJSON: manifest, isActive: true });
    for (const { properties = {} } of [contributes?.configuration ?? []].flat()) {
      for (const key in properties) state.defaultSettings[key] = properties[key]!.default;
    }
    for (const tool of manifest.contributes?.languageModelTools ?? []) {
      const { name, modelDescription: description, inputSchema, tags = [] } = tool;
      state.toolInformation.set(name, { name, description, inputSchema, tags });
    }
  },

  /** Contributes and registers a tool, and returns its entry in `lm.tools`. */
  addTool<T extends object>(
    tool: Pick<vscode.LanguageModelToolInformation, 'name'> &
      Partial<vscode.LanguageModelToolInformation> &
      vscode.LanguageModelTool<T>,
  ): vscode.LanguageModelToolInformation {
    const { name, description = name, inputSchema, tags = [] } = tool;
    const information = { name, description, inputSchema, tags };
    state.toolInformation.set(name, information);
    state.tools.set(name, tool as vscode.LanguageModelTool<object>);
    return information;
  },

  /** Lets `lm.selectChatModels` find a model. */
  addModel(model: vscode.LanguageModelChat): void {
    state.models.push(model);
    state.modelsChanged.fire();
  },

  /** The handler that was given to `chat.createChatParticipant`. */
  handlerOf(participant: string): vscode.ChatRequestHandler {
    const handler = state.participants.get(participant);
    if (!handler) {
      throw new Error(
        `No chat participant has been created with the id "${participant}". There are: ${[...state.participants.keys()].join(', ') || 'none'}.`,
      );
    }
    return handler;
  },

  /**
   * Opens a view that was given to `registerChatView`, to use it as its user would. To play a
   * reload, call `reset`, activate again with the same context, and open it again.
   *
   * @example
   * const shown = await host.openView('db.chat');
   * await shown.send('Drop the old table');
   * await shown.click('Allow');
   * expect(shown.turns[0].calls[0].status).to.equal('ok');
   */
  async openView(viewId: string): Promise<ShownView> {
    return toShownView(await openPage(viewId));
  },

  /** Adds a folder on disk to the workspace. */
  openFolder(path: string): vscode.Uri {
    const uri = Uri.file(resolve(path));
    const folders = (state.folders ??= []);
    folders.push({ uri, name: basename(uri.fsPath), index: folders.length });
    return uri;
  },

  /**
   * Opens a tab with unsaved text, for a file or for an `untitled:` URI. To make it the active
   * editor, pass the document to `vscode.window.showTextDocument`.
   */
  openEditor(uri: vscode.Uri, text: string): vscode.TextDocument {
    state.tabs.add(uri.toString());
    return addDocument(new TextDocument(uri, text, true)) as unknown as vscode.TextDocument;
  },

  /** Signs the user in, so that `authentication.getSession` finds a session for any scopes. */
  signIn(providerId: string, session: Partial<vscode.AuthenticationSession> = {}): void {
    const account = { id: 'user', label: 'User' };
    state.sessions.set(providerId, {
      id: providerId,
      accessToken: 'token',
      account,
      scopes: [],
      ...session,
    });
  },

  /** Sets what `workspace.getConfiguration` returns, by full names such as `files.encoding`. */
  configure(settings: Record<string, unknown>): void {
    configure(settings);
  },

  /**
   * Sets the translations that `l10n.t` uses, as in a `bundle.l10n.de.json`, and `env.language`.
   * A string that the bundle lacks stays English.
   *
   * @example
   * host.setLanguage('de', { Allow: 'Zulassen' });
   */
  setLanguage(language: string, bundle: Record<string, string>): void {
    Object.assign(state, { language, bundle });
  },

  /**
   * Makes a `Memento`, such as `workspaceState`. Values go through JSON. It outlives `reset`, so
   * giving the same one to a second conversation plays a reload.
   */
  createMemento(values?: Record<string, unknown>): vscode.Memento {
    return createMemento(values);
  },

  /**
   * Makes the argument of `activate`, with `subscriptions`, the two mementos, `secrets`, `extensionMode`, and
   * the extension's folder, which is the working directory by default. Its `globalStorageUri` is a
   * new folder in memory, which `workspace.fs` reads and writes, and which outlives `reset`.
   */
  createContext(extensionPath = '.'): vscode.ExtensionContext {
    const context: Partial<vscode.ExtensionContext> = {
      subscriptions: [],
      workspaceState: createMemento(),
      globalState: { ...createMemento(), setKeysForSync() {} },
      globalStorageUri: Uri.from({ scheme: USER_DATA_SCHEME, path: `/${crypto.randomUUID()}` }),
      secrets: createSecrets(),
      extensionMode: ExtensionMode.Test,
      extensionPath: resolve(extensionPath),
      extensionUri: Uri.file(resolve(extensionPath)),
      asAbsolutePath: (path) => resolve(extensionPath, path),
    };
    return context as vscode.ExtensionContext;
  },

  /**
   * What has been written to the output channel of this name. A log channel's lines read
   * `[info] text`, with no time, and no level is left out. Throws if there is no such channel.
   */
  readOutput(name: string): string {
    const text = state.output.get(name);
    if (text !== undefined) return text;
    const names = [...state.output.keys()].join(', ') || 'none';
    throw new Error(
      `No output channel has been created with the name "${name}". There are: ${names}.`,
    );
  },

  /** The titles and messages that `window.withProgress` has shown, in order. */
  readProgress(): string[] {
    return [...state.progress];
  },

  /**
   * Answers messages, quick picks and tool confirmations (`Allow` or `Skip`) with one of their
   * items, and input boxes with any text. For `canPickMany`, give one label on each line. By
   * default, and for `undefined`, they are dismissed.
   */
  answerDialogs(
    answer: (dialog: Dialog) => string | undefined | Promise<string | undefined>,
  ): void {
    state.answerDialog = answer;
  },

  /** Forgets all of the above, and what a reload would: the repairs that turns have learned, and which calls have run. */
  reset(): void {
    resetState();
    registeredTools.clear();
    ledger.clear();
    PROCESS_REPAIRS.clear();
  },
};
