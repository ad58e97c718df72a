import type * as vscode from 'vscode';
import { state } from './state';

async function showMessage(
  message: string,
  ...rest: (string | vscode.MessageOptions)[]
): Promise<string | undefined> {
  const detail = rest.find((item) => typeof item === 'object')?.detail;
  return state.answerDialog({
    message,
    detail,
    items: rest.filter((item) => typeof item === 'string'),
  });
}

export const window = {
  showInformationMessage: showMessage,
  showWarningMessage: showMessage,
  showErrorMessage: showMessage,
};

export const env = {
  /** In a remote window VS Code drops the path, so nothing should rely on it. */
  asExternalUri: async (uri: vscode.Uri): Promise<vscode.Uri> => uri.with({ path: '/' }),
};
