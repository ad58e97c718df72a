import { basename, resolve } from 'node:path';
import type * as vscode from 'vscode';
import { PROCESS_REPAIRS } from '../providers/repairs';
import { resetState, state, type Dialog } from './vscode/state';
import { Uri } from './vscode/values';
import { createDocument } from './vscode/workspace';

type ContributedTool = {
  name: string;
  modelDescription: string;
  inputSchema?: object;
  tags?: string[];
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
  /** Contributes the tools of an extension's `package.json`, so that `lm.registerTool` works. */
  contribute(manifest: {
    contributes?: { languageModelTools?: readonly ContributedTool[] };
  }): void {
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

  /** Adds a folder on disk to the workspace. */
  openFolder(path: string): vscode.Uri {
    const uri = Uri.file(resolve(path));
    const folders = (state.folders ??= []);
    folders.push({ uri, name: basename(uri.fsPath), index: folders.length });
    return uri;
  },

  /** Opens an editor with unsaved text, for a file or for an `untitled:` URI. */
  openEditor(uri: vscode.Uri, text: string): vscode.TextDocument {
    const document = createDocument(uri, text, true);
    state.editors.set(uri.toString(), document);
    return document;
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
    Object.assign(state.settings, settings);
  },

  /**
   * Answers messages and tool confirmations (`Allow` or `Skip`) with one of their items. By
   * default, and for `undefined`, they are dismissed.
   */
  answerDialogs(
    answer: (dialog: Dialog) => string | undefined | Promise<string | undefined>,
  ): void {
    state.answerDialog = answer;
  },

  /** Forgets all of the above, and the repairs that turns have learned for their models. */
  reset(): void {
    resetState();
    PROCESS_REPAIRS.clear();
  },
};
