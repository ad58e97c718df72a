import * as vscode from 'vscode';

const OPEN_CHAT = 'workbench.action.chat.open';

const ask = (query: string) => vscode.commands.executeCommand(OPEN_CHAT, { query });

export const askAboutTonight = () => ask('@watcher /find Planets tonight');
