import * as vscode from 'vscode';

export async function askAboutWater(plant = 'My maidenhair') {
  await vscode.commands.executeCommand('workbench.action.chat.open', {
    query: `@gardener /water ${plant}`,
  });
}
