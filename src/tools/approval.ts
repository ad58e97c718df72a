import vscode = require('vscode');
import { showInDialog, visible } from './showCall';
import type { Tool } from './tool';
import { getCallTraits, getTraits, type CallDescription } from './traits';

/** An enumerable symbol, so that a wrapper's `{ ...options }` keeps it, and no input can hold it. */
const APPROVAL = Symbol.for('chat-turn-machine.approval');

interface Approval {
  tool: Tool;
  /** As JSON. */
  input: string;
  used: boolean;
}

/** The options of a call that a person has allowed. That holds for one run, with exactly this input. */
export function withApproval<Options extends { input: object }>(
  tool: Tool,
  options: Options,
): Options {
  const approval: Approval = { tool, input: JSON.stringify(options.input), used: false };
  return { ...options, [APPROVAL]: approval };
}

/**
 * Resolves if the call may run, and asks in a dialog if nobody has allowed it yet. Every `invoke` of
 * a tool from `defineTool` starts here, so no wrapper and no entry point can leave the question out.
 */
export async function requireApproval(tool: Tool, options: { input: object }): Promise<void> {
  if (!getTraits(tool)?.needsApproval) return;
  const { input, [APPROVAL]: approval } = options as { input: object; [APPROVAL]?: Approval };
  // A wrapper stands for the tool if it has its name, or is a copy of it under another name.
  const isSameTool =
    approval && (approval.tool.name === tool.name || getTraits(approval.tool) === getTraits(tool));
  if (isSameTool && !approval.used && approval.input === JSON.stringify(input)) {
    approval.used = true;
    return;
  }
  const { needsApproval, title, describe } = await getCallTraits(tool, input);
  if (!needsApproval) return;
  if (await confirmInDialog({ name: tool.name, title, input }, await describe())) return;
  // The name is that of VS Code's own error for a confirmation that was refused.
  throw Object.assign(new Error('The user did not allow this call.'), { name: 'Canceled' });
}

async function confirmInDialog(
  call: { name: string; title?: string; input: object },
  description: CallDescription | undefined,
): Promise<boolean> {
  const allow = vscode.l10n.t('Allow');
  const message = vscode.l10n.t('Run the tool {0}?', visible(call.title ?? call.name));
  const detail = showInDialog(call.input, description);
  return (
    (await vscode.window.showWarningMessage(message, { modal: true, detail }, allow)) === allow
  );
}
