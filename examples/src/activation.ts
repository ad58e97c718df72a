import type * as vscode from 'vscode';

/** Set by `activate`. Tools are defined before that, so that the manifest can be written from them. */
export const activation: { context?: vscode.ExtensionContext } = {};
