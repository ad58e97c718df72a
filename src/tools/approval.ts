import vscode = require('vscode');
import { showInDialog, visible } from './showCall';
import type { Tool } from './tool';
import { getCallTraits, getTraits, type CallTraits } from './traits';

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
  const traits = await getCallTraits(tool, input);
  if (!traits.needsApproval || (await confirmInDialog({ ...traits, name: tool.name, input }))) {
    return;
  }
  // The name is that of VS Code's own error for a confirmation that was refused.
  throw Object.assign(new Error('The user did not allow this call.'), { name: 'Canceled' });
}

/** A call as a person is asked about it. */
export interface CallToConfirm extends Pick<CallTraits, 'title' | 'describe'> {
  name: string;
  input: object;
}

/**
 * Asks about one call in a modal dialog, and again if its description has changed meanwhile.
 *
 * @returns The button that was pressed, or `undefined` for Cancel.
 */
export async function confirmInDialog(
  call: CallToConfirm,
  buttons = [vscode.l10n.t('Allow')],
): Promise<string | undefined> {
  const message = vscode.l10n.t('Run the tool {0}?', visible(call.title ?? call.name));
  for (let description = await call.describe(); ;) {
    const detail = showInDialog(call.input, description);
    const pressed = await vscode.window.showWarningMessage(
      message,
      { modal: true, detail },
      ...buttons,
    );
    if (pressed === undefined || !buttons.includes(pressed)) return undefined;
    const shown = JSON.stringify(description);
    description = await call.describe();
    if (JSON.stringify(description) === shown) return pressed;
  }
}
