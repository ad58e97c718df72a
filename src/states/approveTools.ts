// Asks a person about calls, and allows them. `turn/approval.ts` says how that lets a call run.
import vscode = require('vscode');
import {
  describeEarlierRuns,
  fingerprint,
  formatCall,
  isTooLongForChat,
  showAsMarkdown,
  toShownCall,
  type ShownCall,
} from '../tools/showCall';
import { getCallTraits, type CallDescription } from '../tools/traits';
import { ABOUT_CALLS, ALLOW, ALLOW_FOR_CHAT, SHOW, SKIP, translateChoice } from './choices';
import { openInEditor } from '../util/dialog';
import { isObject } from '../util/json';
import { escapeMarkdown } from '../util/markdown';
import { BOOLEAN, checkOptions, FUNCTION } from '../util/rules';
import { STORE_SOURCE } from '../util/store/Store';
import {
  APPROVAL_STORE,
  defineState,
  type CustomState,
  type Decision,
  type StateInput,
  type TurnCall,
} from './defineState';

/** `true` approves, `false` or a reason refuses, and an object approves with other input. */
type Answer =
  | boolean
  | string
  | {
      /** What to run the call with. It is checked like the model's. */
      input: object;
    };
/** Asks about one call. */
type Ask = (call: TurnCall, input: StateInput) => Answer | PromiseLike<Answer>;
/** Says what to show with one call. */
type Describe = (
  call: TurnCall,
) => CallDescription | undefined | PromiseLike<CallDescription | undefined>;

/** The options of {@link approveTools}. */
interface ApproveToolsOptions {
  /**
   * The names of the tools that need approval, or a test of each call. A call whose tool says
   * `needsApproval` needs it in any case, so `[]` leaves it to the tools. Default: all calls,
   * except those for which the tool's own `needsApproval` is false. A name that no tool has gets
   * a warning, and a tool with nearly that name is asked about. Another extension's tool that has
   * its own confirmation is then asked about twice.
   */
  tools?: readonly string[] | ((call: TurnCall) => boolean);
  /**
   * `chat` pauses the turn, and asks in the chat, where `Skip: a reason` gives the model that reason.
   * A function asks about one call: `true` approves it, `{ input }` approves it with that input, and
   * a string refuses it with that reason. By default, and where no chat can wait, the turn stays open
   * and asks in a dialog, or in the chat view on the call's card.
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
   * The extension's context, or a `Memento`. Without it, a participant cannot tell an Allow after a
   * reload from a Retry, and asks once more. Only random ids and how each run ended are stored.
   */
  store?: vscode.ExtensionContext | vscode.Memento;
  /** The name of the state. Default: `approveTools`. */
  name?: string;
}

/** What the state keeps in the record. */
interface Data {
  /** The tools that are allowed for this chat. */
  always: string[];
  /** The ids of the calls in the open question. */
  ids: string[];
  /** The fingerprints of those calls, as they were shown. */
  shown: number[];
  /** The fingerprints of the calls of this round that were allowed before it. */
  allowed: number[];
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
  checkOptions('approveTools', options, {
    tools: [
      (it) => typeof it === 'function' || Array.isArray(it),
      'an array of names, or a function',
    ],
    ask: [(it) => it === 'chat' || typeof it === 'function', '"chat", or a function'],
    describe: FUNCTION,
    remember: BOOLEAN,
    each: BOOLEAN,
    store: STORE_SOURCE,
  });
  const { tools = (call) => call.needsApproval !== false, ask, name = 'approveTools' } = options;
  const needsApproval = (call: TurnCall): boolean =>
    (typeof tools === 'function' ? tools(call) : tools.includes(call.name)) ||
    (!!call.needsApproval && !call.allowed);

  const state = defineState({
    name,
    before: 'invokeTools',
    // These run only if this state allows them, whatever other states do.
    approves: tools,
    when: (turn) => turn.pendingCalls.some(needsApproval),
    run(input) {
      // A call that cannot run is no question for the user. It gets no `allow`, so it cannot run later either.
      const calls = input.turn.pendingCalls.filter((call) => !call.problem && needsApproval(call));
      return typeof ask === 'function'
        ? askAuthor(calls, input, ask)
        : askUser(calls, input, options);
    },
  });
  return Object.assign(state, { [APPROVAL_STORE]: options.store });
}

async function askAuthor(calls: TurnCall[], input: StateInput, ask: Ask): Promise<Decision> {
  const allow: string[] = [];
  const reject: Record<string, string> = {};
  let edit: Record<string, object> | undefined;
  for (const call of calls) {
    if (input.signal.aborted) break;
    const answer: unknown = await ask(call, input);
    const edited = isObject(answer) && isObject(answer.input) && answer.input;
    if (edited) edit = { ...edit, [call.id]: edited };
    if (answer === true || edited) allow.push(call.id);
    else reject[call.id] = (typeof answer === 'string' && answer) || REFUSED;
  }
  return { allow, reject, edit };
}

/** Applies the user's reply, if there is one, and asks about the calls that are still open. */
async function askUser(all: TurnCall[], input: StateInput, options: ApproveToolsOptions) {
  const { choice, turn } = input;
  const isInChat = options.ask === 'chat' && input.canPause;
  const isOneByOne = options.each || !isInChat;
  const data = readData(turn.data, options);
  // "Allow for this chat" is not for a call that has run, or may have.
  const isCovered = ({ name, earlierRuns }: TurnCall | ShownCall): boolean =>
    data.always.includes(name) && !earlierRuns;
  const calls = await Promise.all(
    all.filter((call) => !isCovered(call)).map((call) => describeCall(call, input, options)),
  );
  const wasAllowed = (call: ShownCall): boolean =>
    choice !== undefined &&
    data.allowed.includes(fingerprint(call)) &&
    all.some(({ id, allowed }) => id === call.id && allowed);

  let open = calls.filter((call) => !wasAllowed(call));
  const asked = isOneByOne ? open.filter(({ id }) => data.ids.includes(id!)) : open;
  const isAllow = choice === ALLOW || choice === ALLOW_FOR_CHAT;
  // The options or the workspace may have changed meanwhile, and Allow holds for what was shown.
  const isOutdated = isAllow && !asked.every((call) => data.shown.includes(fingerprint(call)));
  const remembers = choice === ALLOW_FOR_CHAT && options.remember && !isOutdated;
  if (remembers) data.always = [...new Set([...data.always, ...asked.map(({ name }) => name)])];
  const skipped = choice?.startsWith(SKIP) ? asked : [];
  const settled = isAllow && !isOutdated ? asked : skipped;
  open = open.filter((call) => !settled.includes(call) && !isCovered(call));
  for (const { name, input, description } of choice === SHOW ? asked : []) {
    const { text, language } = formatCall(input, description);
    await openInEditor(name, text, language);
  }

  const reason = choice?.slice(`${SKIP}:`.length).trim();
  const refusal = reason ? `${REFUSED} They said: ${reason}` : REFUSED;
  const isAllowed = ({ id }: { id?: string }): boolean =>
    ![...open, ...skipped].some((call) => call.id === id);
  const notices = isOutdated
    ? [vscode.l10n.t('This has changed since you were asked, so please look again.')]
    : skipped.flatMap(({ name, earlierRuns: runs }) =>
        runs ? describeEarlierRuns(runs, name) : [],
      );
  const decision = {
    allow: all.filter(isAllowed).map(({ id }) => id),
    reject: Object.fromEntries(skipped.map(({ id }) => [id!, refusal])),
    say: notices.length ? `*${escapeMarkdown(notices.join(' '))}*` : undefined,
  };
  if (!open.length) return { ...decision, data: remembers ? { always: data.always } : undefined };

  const shown = isOneByOne ? open.slice(0, 1) : open;
  const more = isInChat && shown.some(isTooLongForChat) ? [SHOW] : [];
  const pause = {
    message: writeQuestion(shown, open.length - shown.length),
    choices: [...more, ALLOW, ...(options.remember ? [ALLOW_FOR_CHAT] : []), SKIP],
    [ABOUT_CALLS]: { calls: shown, asksNow: !isInChat },
  };
  data.ids = shown.map(({ id }) => id!);
  data.shown = shown.map(fingerprint);
  data.allowed = calls.filter(isAllowed).map(fingerprint);
  return { ...decision, data, pause };
}

function readData(data: unknown, { remember }: ApproveToolsOptions): Data {
  const list = <T>(key: keyof Data): T[] =>
    isObject(data) && Array.isArray(data[key]) ? (data[key] as T[]) : [];
  const always = remember ? list<string>('always') : [];
  return { always, shown: list('shown'), allowed: list('allowed'), ids: list('ids') };
}

async function describeCall(call: TurnCall, { turn }: StateInput, options: ApproveToolsOptions) {
  const tool = turn.tools.find(({ name }) => name === call.name);
  const traits = tool && (await getCallTraits(tool, structuredClone(call.input)));
  return toShownCall({ ...call, description: await options.describe?.(call) }, traits);
}

function writeQuestion(calls: readonly ShownCall[], waiting: number): string {
  const question =
    calls.length === 1
      ? vscode.l10n.t('Allow this tool call?')
      : vscode.l10n.t('Allow these {0} tool calls?', calls.length);
  const more = waiting ? ` ${vscode.l10n.t('({0} more after it)', waiting)}` : '';
  const [allow, skip] = [translateChoice(ALLOW), translateChoice(SKIP)];
  const howToReply = [
    vscode.l10n.t('Reply {0} to go ahead, or {1} to go on without.', `**${allow}**`, `**${skip}**`),
    vscode.l10n.t('To say why, reply "{0}: your reason".', skip),
  ];
  const shown = calls.map((call) => showAsMarkdown(call));
  return [`**${question}**${more}`, ...shown, howToReply.join(' ')].join('\n\n');
}
