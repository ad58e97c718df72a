import vscode = require('vscode');
import { hash } from '../text/hash';
import {
  defineState,
  type CustomState,
  type Decision,
  type StateInput,
  type TurnCall,
} from './defineState';
import { codeSpan, showAsMarkdown, showInDialog, visible, visibleLine } from '../tools/showCall';

type Ask = (call: TurnCall, input: StateInput) => boolean | string | PromiseLike<boolean | string>;
type Describe = (call: TurnCall) => string | undefined | PromiseLike<string | undefined>;

interface ApproveToolsOptions {
  /** The names of the tools that need approval, or a test of each call. Default: all. */
  tools?: readonly string[] | ((call: TurnCall) => boolean);
  /**
   * `chat` pauses the turn, and asks in the chat. A function asks about one call: only `true`
   * approves it, and a string is the reason that the model is given. Default: a modal dialog.
   */
  ask?: 'chat' | Ask;
  /** A line of plain text to show with a call, such as what it would overwrite. */
  describe?: Describe;
  /** The name of the state. Default: `approveTools`. */
  name?: string;
}

const [ALLOW, SKIP] = ['Allow', 'Skip'];
const REFUSED = 'The user did not allow it.';

/**
 * A state that asks the user before tools run, ad hoc ones and those of sub-agents too.
 *
 * @example
 * const states = [approveTools({ tools: ['write_file'], ask: 'chat' })];
 */
export function approveTools(options: ApproveToolsOptions = {}): CustomState<never> {
  const { tools = () => true, ask, describe = () => undefined, name = 'approveTools' } = options;
  if (typeof tools !== 'function' && !Array.isArray(tools)) {
    throw new TypeError('approveTools: "tools" must be an array of names, or a function.');
  }
  if (ask !== undefined && ask !== 'chat' && typeof ask !== 'function') {
    throw new TypeError('approveTools: "ask" must be "chat", or a function.');
  }
  const needsApproval = (call: TurnCall): boolean =>
    typeof tools === 'function' ? tools(call) : tools.includes(call.name);

  return defineState({
    name,
    before: 'invokeTools',
    approves: tools,
    when: (turn) => turn.pendingCalls.some(needsApproval),
    run(input) {
      // A call that cannot run is no question for the user. Without `allow`, it never will.
      const calls = input.turn.pendingCalls.filter((call) => !call.problem && needsApproval(call));
      if (ask === 'chat' && input.canPause) return askInChat(calls, input, describe);
      return askEach(
        calls,
        input,
        typeof ask === 'function' ? ask : (call) => askInDialog(call, describe),
      );
    },
  });
}

async function askEach(calls: TurnCall[], input: StateInput, ask: Ask): Promise<Decision> {
  const allow: string[] = [];
  const reject: Record<string, string> = {};
  for (const call of calls) {
    if (input.signal.aborted) break;
    const answer = await ask(call, input);
    if (answer === true) allow.push(call.id);
    else reject[call.id] = (typeof answer === 'string' && answer) || REFUSED;
  }
  return { allow, reject };
}

/** A modal dialog shows its message and detail as plain text. */
async function askInDialog(call: TurnCall, describe: Describe): Promise<boolean> {
  const dialog = { modal: true, detail: showInDialog(call.input, await describe(call)) };
  const message = `Run the tool ${visible(call.name)}?`;
  return (await vscode.window.showWarningMessage(message, dialog, ALLOW)) === ALLOW;
}

async function askInChat(
  calls: TurnCall[],
  { turn, choice }: StateInput,
  describe: Describe,
): Promise<Decision> {
  if (!calls.length) return { allow: [] };
  if (choice === SKIP) {
    return { allow: [], reject: Object.fromEntries(calls.map(({ id }) => [id, REFUSED])) };
  }
  // The options may have changed during the pause, and Allow holds only for what was shown.
  const marks = calls.map(({ id, name, input }) => hash(JSON.stringify([id, name, input])));
  const shown: unknown[] = choice === ALLOW && Array.isArray(turn.data) ? turn.data : [];
  if (marks.every((mark) => shown.includes(mark))) return { allow: calls.map(({ id }) => id) };

  const blocks = [
    calls.length === 1
      ? '**Allow this tool call?**'
      : `**Allow these ${calls.length} tool calls?**`,
  ];
  for (const call of calls) {
    blocks.push(showAsMarkdown(call.input, await describe(call), codeSpan(visibleLine(call.name))));
  }
  blocks.push(`Reply **${ALLOW}** to go ahead, or **${SKIP}** to go on without.`);
  return { data: marks, pause: { message: blocks.join('\n\n'), choices: [ALLOW, SKIP] } };
}
