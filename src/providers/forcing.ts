import type * as vscode from 'vscode';
import { portableDescription } from './schemas';

/**
 * A tool that is forced. On the `messages` protocol Copilot drops the required mode in silence, so
 * the description says it too. A further message would break the rules of other providers.
 */
export const describeAsRequired = (
  tool: vscode.LanguageModelChatTool,
  model: vscode.LanguageModelChat,
): vscode.LanguageModelChatTool => ({
  ...tool,
  description: portableDescription(
    `You must call this tool now. ${tool.description}`,
    model,
  ).toWellFormed(),
});
