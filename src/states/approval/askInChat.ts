import vscode = require('vscode');
import {
  ALLOW,
  ALLOW_FOR_CHAT,
  SKIP,
  TAKES_REASON,
  translateChoice,
} from '../../turn/pause/choices';
import { hash } from '../../util/hash';
import { escapeMarkdown } from '../../util/markdown';
import { codeSpan, showAsMarkdown, visibleLine } from '../../tools/showCall';
import type { CallDescription } from '../../tools/traits';
import type { Decision, TurnCall } from '../defineState';
import { REFUSED, toConfirm, type Asking, type Kept } from './question';

interface Described extends TurnCall {
  title?: string;
  description?: CallDescription;
  fingerprint: number;
}

/** What the user's reply does to the calls that were open. */
interface Outcome {
  /** It has settled these: each is allowed, unless it is in `reject`. */
  settled: Described[];
  reject?: Record<string, string>;
  /** The tools that it allows for this chat. */
  remember?: string[];
  /** It was an Allow for something else than would now run. */
  isOutdated?: boolean;
}

/** Applies the user's reply, if there is one, and asks about the calls that are still open. */
export async function askInChat(asking: Asking): Promise<Decision> {
  const { options, kept } = asking;
  const isReply = asking.input.choice !== undefined;
  // Whatever was allowed before the pause still is, unless it has run and this follows a Retry.
  const holds = (call: TurnCall): boolean => !isReply || !!call.allowed;
  const calls = await Promise.all(
    asking.calls
      .filter((call) => !(kept.always.includes(call.name) && holds(call)))
      .map((call) => describeCall(call, asking)),
  );
  const wasOpen = calls.filter(
    (call) => !(isReply && kept.allowed.includes(call.fingerprint) && holds(call)),
  );

  const { settled, reject = {}, remember = [], isOutdated } = readReply(wasOpen, asking);
  const open = wasOpen.filter((call) => !settled.includes(call));
  const isAllowed = ({ id }: TurnCall): boolean =>
    !Object.hasOwn(reject, id) && !open.some((call) => call.id === id);
  const allow = asking.calls.filter(isAllowed).map(({ id }) => id);
  const always = [...new Set([...kept.always, ...remember])];
  if (!open.length) return { allow, reject, data: remember.length ? { always } : undefined };

  const shown = options.each ? open.slice(0, 1) : open;
  const data: Kept = {
    always,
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
  return { allow, reject, data, pause, say: isOutdated ? `*${notice}*` : undefined };
}

function readReply(open: Described[], { input: { choice }, options, kept }: Asking): Outcome {
  const asked = options.each ? open.filter(({ id }) => kept.ids.includes(id)) : open;
  if (choice?.startsWith(SKIP)) {
    const reason = choice.slice(`${SKIP}:`.length).trim();
    const refusal = reason ? `${REFUSED} They said: ${reason}` : REFUSED;
    return { settled: asked, reject: Object.fromEntries(asked.map(({ id }) => [id, refusal])) };
  }
  if (choice !== ALLOW && choice !== ALLOW_FOR_CHAT) return { settled: [] };
  // The options or the workspace may have changed meanwhile, and Allow holds for what was shown.
  if (!asked.every(({ fingerprint }) => kept.shown.includes(fingerprint))) {
    return { settled: [], isOutdated: true };
  }
  if (choice === ALLOW || !options.remember) return { settled: asked };
  const remember = asked.map(({ name }) => name);
  return { settled: open.filter(({ name }) => remember.includes(name)), remember };
}

async function describeCall(call: TurnCall, asking: Asking): Promise<Described> {
  const { title, describe } = await toConfirm(call, asking);
  const description = await describe();
  // A question that an earlier release asked has no description in its fingerprints.
  const isOld = asking.input.choice !== undefined && Array.isArray(asking.input.turn.data);
  const facts = [call.id, call.name, call.input, ...(description && !isOld ? [description] : [])];
  return { ...call, title, description, fingerprint: hash(JSON.stringify(facts)) };
}

function writeQuestion(calls: readonly Described[], waiting: number): string {
  const question =
    calls.length === 1
      ? vscode.l10n.t('Allow this tool call?')
      : vscode.l10n.t('Allow these {0} tool calls?', calls.length);
  const more = waiting ? ` ${vscode.l10n.t('({0} more after it)', waiting)}` : '';
  const [allow, skip] = [ALLOW, SKIP].map((choice) => `**${translateChoice(choice)}**`);
  const howToReply = vscode.l10n.t(
    'Reply {0} to go ahead, or {1} to go on without.',
    allow!,
    skip!,
  );
  const howToExplain = vscode.l10n.t(
    'To say why, reply "{0}: your reason".',
    translateChoice(SKIP),
  );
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
    `${howToReply} ${howToExplain}`,
  ].join('\n\n');
}
