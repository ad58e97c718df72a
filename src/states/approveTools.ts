import vscode = require('vscode');
import { defineState, type CustomState, type StateInput, type TurnCall } from './defineState';

interface ApproveToolsOptions {
  /** The names of the tools that need approval, or a test of each call. Default: all. */
  tools?: readonly string[] | ((call: TurnCall) => boolean);
  /**
   * Asks about one call. Only `true` approves it. A string refuses it, and is the reason that the
   * model is given. Default: a modal dialog.
   */
  ask?: (call: TurnCall, input: StateInput) => boolean | string | PromiseLike<boolean | string>;
  /** The name of the state. Default: `approveTools`. */
  name?: string;
}

/** More would push the buttons of a dialog off the screen. */
const MAX_SHOWN_CHARS = 1500;

/**
 * A state that asks the user before tools run, ad hoc ones too, one call at a time.
 *
 * @example
 * const states = [approveTools({ tools: ['write_file'] })];
 */
export function approveTools(options: ApproveToolsOptions = {}): CustomState<never> {
  const { tools = () => true, ask = askInDialog, name = 'approveTools' } = options;
  if (typeof tools !== 'function' && !Array.isArray(tools)) {
    throw new TypeError('approveTools: "tools" must be an array of names, or a function.');
  }
  const needsApproval = (call: TurnCall): boolean =>
    typeof tools === 'function' ? tools(call) : tools.includes(call.name);

  return defineState({
    name,
    before: 'invokeTools',
    when: (turn) => turn.pendingCalls.some(needsApproval),
    async run(input) {
      const reject: Record<string, string> = {};
      for (const call of input.turn.pendingCalls.filter(needsApproval)) {
        if (input.signal.aborted) return undefined;
        const answer = await ask(call, input);
        if (answer === true) continue;
        reject[call.id] = (typeof answer === 'string' && answer) || 'The user did not allow it.';
      }
      return { reject };
    },
  });
}

/** A modal dialog shows its message and detail as plain text. */
async function askInDialog({ name, input }: TurnCall): Promise<boolean> {
  // Each field is cut by itself, so that a long one cannot hide the others.
  const fields = Object.entries(input);
  const share = Math.max(80, Math.floor(MAX_SHOWN_CHARS / fields.length));
  const lines = fields.map(([key, value]) => {
    const line = `${JSON.stringify(key)}: ${JSON.stringify(value)}`;
    const hidden = line.length - share;
    return hidden > 0 ? `${line.slice(0, share)}… (${hidden} more characters)` : line;
  });
  const dialog = { modal: true, detail: lines.join('\n') };
  const choice = await vscode.window.showWarningMessage(`Run the tool "${name}"?`, dialog, 'Allow');
  return choice === 'Allow';
}
