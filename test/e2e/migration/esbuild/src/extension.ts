import { commands, window, type ExtensionContext } from 'vscode';
import { createRigger } from './chat/rigger';
import { startQuestion } from './startQuestion';

export function activate(context: ExtensionContext) {
  context.subscriptions.push(
    createRigger(),
    commands.registerCommand('knots.ask', startQuestion),
    window.registerTreeDataProvider('knots.list', {
      getChildren: () => ['Bowline', 'Clove hitch'],
      getTreeItem: (label) => ({ label }),
    }),
  );
}
