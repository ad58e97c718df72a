import vscode = require('vscode');
import { ALLOW, ALLOW_FOR_CHAT, SKIP, TAKES_REASON, translateChoice } from '../pause/choices';
import { RUN_STORE } from '../pause/RunLog';
import { hash } from '../text/hash';
import { isObject } from '../text/json';
import { escapeMarkdown } from '../text/markdown';
import { BOOLEAN, check, FUNCTION, withMethod } from '../text/rules';
import { confirmInDialog, type CallToConfirm } from '../tools/approval';
import { codeSpan, showAsMarkdown, visibleLine } from '../tools/showCall';
import { getCallTraits, type CallDescription } from '../tools/traits';
import {
  defineState,
  type CustomState,
  type Decision,
  type StateInput,
  type TurnCall,
} from './defineState';

type Answer = boolean | string | { input: object };
type Ask = (call: TurnCall, input: StateInput) => Answer | PromiseLike<Answer>;
type Describe = (
  call: TurnCall,
) => CallDescription | undefined | PromiseLike<CallDescription | undefined>;

interface ApproveToolsOptions {
  /**
   * The names of the tools that need approval, or a test of each call. A call whose tool says
   * `needsApproval` needs it in any case, so `[]` leaves it to the tools. Default: all calls, except
   * those for which the tool's own `needsApproval` is false.
   */
  tools?: readonly string[] | ((call: TurnCall) => boolean);
  /**
   * `chat` pauses the turn, and asks in the chat, where `Skip: a reason` gives the model that reason.
   * A function asks about one call: `true` approves it, `{ input }` approves it with that input, and
   * a string refuses it with that reason. Default: a modal dialog, as also where no chat can wait.
   */
  ask?: 'chat' | Ask;
  /**
   * What to show with a call: a line of plain text, such as what it would overwrite, or code. If it
   * has changed by the time of Allow, the user is asked again. Default: the tool's own `describe`.
   */
  describe?: Describe;
  /**
   * Adds the choice "Allow for this chat", after which calls of the same tool run with no question
   * for the rest of that chat, whatever their input. Default: false.
   */
  remember?: boolean;
  /** In the chat, asks about one call at a time. They run after the last answer. Default: false. */
  each?: boolean;
  /**
   * Such as `context.workspaceState`. VS Code's Retry repeats an Allow, and the turn asks again if it
   * knows that the call has run. With a store it knows that after a reload too. Only random ids are
   * stored, 2,000 at most.
   */
  store?: vscode.Memento;
  /** The name of the state. Default: `approveTools`. */
  name?: string;
}

/** What the state keeps in the record. A fingerprint stands for a call as it was shown. */
interface Kept {
  /** The tools that are allowed for this chat. */
  always: string[];
  /** The fingerprints of the calls in the open question, and of those allowed just before it. */
  shown: number[];
  allowed: number[];
  /** The ids of the calls in the open question. */
  ids: string[];
}

/** What asking about some calls needs. */
interface Asking {
  calls: TurnCall[];
  input: StateInput;
  options: ApproveToolsOptions;
  kept: Kept;
}

const REFUSED = 'The user did not allow it.';

/**
 * A state that asks the user before tools run, ad hoc ones and those of sub-agents too. An approval
 * holds for one run, with exactly the input that was shown.
 *
 * @example
 * const states = [approveTools({ tools: ['write_file'], ask: 'chat', remember: true })];
 */
export function approveTools(options: ApproveToolsOptions = {}): CustomState<never> {
  checkOptions(options);
  const { tools = (call) => call.needsApproval !== false, ask, name = 'approveTools' } = options;
  const needsApproval = (call: TurnCall): boolean =>
    (typeof tools === 'function' ? tools(call) : tools.includes(call.name)) ||
    (!!call.needsApproval && !call.allowed);

  const state = defineState({
    name,
    before: 'invokeTools',
    approves: tools,
    when: (turn) => turn.pendingCalls.some(needsApproval),
    run(input) {
      // A call that cannot run is no question for the user. Without `allow`, it never will.
      const calls = input.turn.pendingCalls.filter((call) => !call.problem && needsApproval(call));
      const asking = { calls, input, options, kept: readKept(input.turn.data, options) };
      return ask === 'chat' && input.canPause ? askInChat(asking) : askOneByOne(asking);
    },
  });
  return options.store ? Object.assign(state, { [RUN_STORE]: options.store }) : state;
}

function checkOptions({ tools = [], ask = 'chat', ...rest }: ApproveToolsOptions): void {
  if (typeof tools !== 'function' && !Array.isArray(tools)) {
    throw new TypeError('approveTools: "tools" must be an array of names, or a function.');
  }
  if (ask !== 'chat' && typeof ask !== 'function') {
    throw new TypeError('approveTools: "ask" must be "chat", or a function.');
  }
  const { describe, remember = false, each = false, store } = rest;
  if (describe) check('approveTools: "describe"', describe, FUNCTION);
  check('approveTools: "remember"', remember, BOOLEAN);
  check('approveTools: "each"', each, BOOLEAN);
  if (store) check('approveTools: "store"', store, [withMethod('update'), 'a Memento']);
}

function readKept(data: unknown, { remember }: ApproveToolsOptions): Kept {
  const list = <T>(key: keyof Kept): T[] =>
    isObject(data) && Array.isArray(data[key]) ? (data[key] as T[]) : [];
  return {
    always: remember ? list('always') : [],
    // Earlier releases kept only this list.
    shown: Array.isArray(data) ? (data as number[]) : list('shown'),
    allowed: list('allowed'),
    ids: list('ids'),
  };
}

async function toConfirm(call: TurnCall, { input, options }: Asking): Promise<CallToConfirm> {
  const tool = input.turn.tools.find(({ name }) => name === call.name);
  const traits = tool && (await getCallTraits(tool, structuredClone(call.input)));
  const describe = async () => (await options.describe?.(call)) ?? traits?.describe();
  return { name: call.name, input: call.input, title: traits?.title, describe };
}

/** Asks in dialogs, or with the author's function. */
async function askOneByOne(asking: Asking): Promise<Decision> {
  const { calls, input, options, kept } = asking;
  const always = new Set(kept.always);
  const askInDialog = async (call: TurnCall): Promise<boolean> => {
    const buttons = [ALLOW, ...(options.remember ? [ALLOW_FOR_CHAT] : [])].map(translateChoice);
    const pressed = await confirmInDialog(await toConfirm(call, asking), buttons);
    if (pressed && pressed === buttons[1]) always.add(call.name);
    return !!pressed;
  };
  const ask = typeof options.ask === 'function' ? options.ask : askInDialog;

  const allow: string[] = [];
  const reject: Record<string, string> = {};
  let edit: Record<string, object> | undefined;
  for (const call of calls) {
    if (input.signal.aborted) break;
    const answer: unknown = always.has(call.name) || (await ask(call, input));
    const edited = isObject(answer) && isObject(answer.input) && answer.input;
    if (edited) edit = { ...edit, [call.id]: edited };
    if (answer === true || edited) allow.push(call.id);
    else reject[call.id] = (typeof answer === 'string' && answer) || REFUSED;
  }
  const data = always.size > kept.always.length ? { always: [...always] } : undefined;
  return { allow, reject, edit, data };
}

interface Described extends TurnCall {
  title?: string;
  description?: CallDescription;
  fingerprint: number;
}

async function describeCall(call: TurnCall, asking: Asking): Promise<Described> {
  const { title, describe } = await toConfirm(call, asking);
  const description = await describe();
  // A question that an earlier release asked has no description in its fingerprints.
  const isOld = asking.input.choice !== undefined && Array.isArray(asking.input.turn.data);
  const facts = [call.id, call.name, call.input, ...(description && !isOld ? [description] : [])];
  return { ...call, title, description, fingerprint: hash(JSON.stringify(facts)) };
}

/** Applies the user's answer, if there is one, and asks about the calls that are still open. */
async function askInChat(asking: Asking): Promise<Decision> {
  const { options, kept } = asking;
  const { choice } = asking.input;
  const always = new Set(kept.always);
  // A remembered call is allowed before the pause. If it no longer is, it has run, and this is a Retry.
  const toAsk = asking.calls.filter(
    ({ name, allowed }) => !always.has(name) || (choice !== undefined && !allowed),
  );
  const calls = await Promise.all(toAsk.map((call) => describeCall(call, asking)));

  const wasAllowed = (call: Described): boolean =>
    choice !== undefined && !!call.allowed && kept.allowed.includes(call.fingerprint);
  let open = calls.filter((call) => !wasAllowed(call));
  const answered = options.each ? open.filter(({ id }) => kept.ids.includes(id)) : open;
  const isAllow = choice === ALLOW || choice === ALLOW_FOR_CHAT;
  const isSkip = choice !== undefined && choice.startsWith(SKIP);
  // The options or the workspace may have changed meanwhile, and Allow holds for what was shown.
  const hasChanged = isAllow && !answered.every((call) => kept.shown.includes(call.fingerprint));
  const reject: Record<string, string> = {};
  let settled = answered;
  if (isSkip) {
    const reason = choice.slice(`${SKIP}:`.length).trim();
    for (const { id } of answered)
      reject[id] = reason ? `${REFUSED} They said: ${reason}` : REFUSED;
  } else if (choice === ALLOW_FOR_CHAT && options.remember && !hasChanged) {
    for (const { name } of answered) always.add(name);
    settled = open.filter((call) => answered.some(({ name }) => name === call.name));
  }
  if (isSkip || (isAllow && !hasChanged)) {
    open = open.filter((call) => !settled.includes(call));
  }

  const isAllowed = ({ id }: TurnCall): boolean =>
    !Object.hasOwn(reject, id) && !open.some((call) => call.id === id);
  const allow = asking.calls.filter(isAllowed).map(({ id }) => id);
  if (!open.length) {
    const data = always.size > kept.always.length ? { always: [...always] } : undefined;
    return { allow, reject, data };
  }

  const shown = options.each ? open.slice(0, 1) : open;
  const data: Kept = {
    always: [...always],
    shown: shown.map(({ fingerprint }) => fingerprint),
    allowed: calls.filter(isAllowed).map(({ fingerprint }) => fingerprint),
    ids: shown.map(({ id }) => id),
  };
  const pause = {
    message: writeQuestion(shown, open.length - shown.length),
    choices: options.remember ? [ALLOW, ALLOW_FOR_CHAT, SKIP] : [ALLOW, SKIP],
    [TAKES_REASON]: true,
  };
  const notice = vscode.l10n.t('This has changed since you were asked, so nothing has run yet.');
  return { allow, reject, data, pause, say: hasChanged ? `*${notice}*` : undefined };
}

function writeQuestion(calls: readonly Described[], waiting: number): string {
  const question =
    calls.length === 1
      ? vscode.l10n.t('Allow this tool call?')
      : vscode.l10n.t('Allow these {0} tool calls?', calls.length);
  const more = waiting ? ` ${vscode.l10n.t('({0} more after it)', waiting)}` : '';
  const [allow, skip] = [ALLOW, SKIP].map((choice) => `**${translateChoice(choice)}**`);
  return [
    `**${question}**${more}`,
    ...calls.map(({ name, title, input, description }) => {
      const code = codeSpan(visibleLine(name));
      return showAsMarkdown(
        input,
        description,
        title ? `${escapeMarkdown(title)} (${code})` : code,
      );
    }),
    vscode.l10n.t('Reply {0} to go ahead, or {1} to go on without.', allow!, skip!),
  ].join('\n\n');
}
