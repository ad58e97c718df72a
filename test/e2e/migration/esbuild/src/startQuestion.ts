import { commands } from 'vscode';
import { NAME } from './chat/rigger';

export const startQuestion = () =>
  commands.executeCommand('workbench.action.chat.open', {
    query: `@${NAME} /tie `,
    isPartialQuery: true,
  });
