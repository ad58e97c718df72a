import type * as vscode from 'vscode';
import { EventEmitter } from './events';
import { state } from './state';

export const authentication = {
  /** A user who is not signed in declines to. */
  async getSession(
    providerId: string,
    scopes: readonly string[],
    options: vscode.AuthenticationGetSessionOptions = {},
  ): Promise<vscode.AuthenticationSession | undefined> {
    const session = state.sessions.get(providerId);
    if (session) return { ...session, scopes };
    if (!options.createIfNone && !options.forceNewSession) return undefined;
    throw new Error(`User did not consent to login. Call host.signIn('${providerId}') first.`);
  },

  async getAccounts(providerId: string): Promise<vscode.AuthenticationSessionAccountInformation[]> {
    const session = state.sessions.get(providerId);
    return session ? [session.account] : [];
  },

  onDidChangeSessions: new EventEmitter<vscode.AuthenticationSessionsChangeEvent>().event,
};
