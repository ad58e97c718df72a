// A call as a person must see it to approve it: all of it, in visible characters.
import vscode = require('vscode');
import type { RunStatus } from '../record/format';
import { charBoundary } from '../util/cut';
import { showDialog } from '../util/dialog';
import { hash } from '../util/hash';
import { escapeMarkdown, fenceFor } from '../util/markdown';
import type { CallDescription, CallTraits } from './traits';

/** A call as a person is asked about it. */
export interface ShownCall {
  id?: string;
  name: string;
  input: object;
  title?: string;
  description?: CallDescription;
  earlierRuns?: readonly RunStatus[];
}

export async function toShownCall(call: ShownCall, traits?: CallTraits): Promise<ShownCall> {
  const { id, name, input, earlierRuns } = call;
  const description = call.description ?? (await traits?.describe());
  if (typeof description === 'object' && typeof description?.code !== 'string') {
    throw new TypeError('"describe" must give a string, or { language, code }.');
  }
  return { id, name, input, earlierRuns, title: traits?.title, description };
}

/** What an Allow is for. It differs once the call, or what it was shown to do, is another. */
export const fingerprint = ({ id, name, input, description }: ShownCall): number =>
  hash(JSON.stringify([id, name, input, ...(description ? [description] : [])]));

/** What shows nothing, reorders text or breaks a line. JSON has escaped the ASCII controls. */
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]|[^\P{Zs} ]/gu;
/** A code block doesn't wrap, so a long gap could push the rest of a line out of sight. */
const LONG_GAP = /[ \t]{33,}|\t[ \t]{8,}/g;

const spellOut = (char: string): string =>
  char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** A value as JSON on one line, in which every character can be seen. */
export const visible = (value: unknown): string =>
  JSON.stringify(value).replace(INVISIBLE, spellOut);

const visibleLine = (text: string): string =>
  visible(text)
    .slice(1, -1)
    .replace(/\\(["\\])/g, '$1');

const visibleCode = (code: string): string =>
  code
    .replace(/\r\n/g, '\n')
    .trimEnd()
    .replace(LONG_GAP, (gap) => ` ${vscode.l10n.t('… ({0} spaces)', gap.length)} `)
    .replace(INVISIBLE, (char) => (char === '\n' || char === '\t' ? char : spellOut(char)));

/** A call's description, and the fields of its input that the description doesn't show. */
function layOut({ input, description }: Pick<ShownCall, 'input' | 'description'>) {
  const { code, language = '' } = (typeof description === 'object' && description) || {};
  const fields = Object.entries(input);
  // The model chooses the values, so it could repeat a path inside a text. Only the longest is left out.
  const sizes = fields.map(([, value]) =>
    code && isShownBy(code, value) ? value.trim().length : -1,
  );
  const isLeftOut = (index: number): boolean =>
    sizes[index]! >= 0 && sizes.every((size, other) => other === index || size < sizes[index]!);
  return {
    text: typeof description === 'string' ? visibleLine(description) : '',
    code: code ? visibleCode(code) : '',
    language: /^[\w+#.-]+$/.test(language) ? language : '',
    fields: fields.filter((_, index) => !isLeftOut(index)),
  };
}

/** The code has this value as whole lines, or is a diff that has each of its lines. */
function isShownBy(code: string, value: unknown): value is string {
  if (typeof value !== 'string') return false;
  if (`\n${code.trim()}\n`.includes(`\n${value.trim()}\n`)) return true;
  const lines = value.trimEnd().split('\n');
  const shown = new Set(code.split('\n').map((line) => line.slice(1)));
  return lines.length > 1 && lines.every((line) => shown.has(line));
}

/** All of a call, for an editor or a card. */
export function formatCall(
  input: object,
  description?: CallDescription,
): { language: string; text: string } {
  const { text, code, language, fields } = layOut({ input, description });
  const hasLines = (value: unknown): value is string =>
    typeof value === 'string' && value.includes('\n');
  if (!description && !Object.values(input).some(hasLines)) {
    const lines = JSON.stringify(input, undefined, 2).split('\n');
    return {
      language: 'json',
      text: lines.map((one) => one.replace(INVISIBLE, spellOut)).join('\n'),
    };
  }
  const listed = fields.map(([key, value]) =>
    hasLines(value)
      ? `${visible(key)}:\n${visibleCode(value).replace(/^/gm, '  ')}`
      : `${visible(key)}: ${visible(value)}`,
  );
  const parts = [text, code, listed.join('\n')].filter(Boolean);
  return { language: language || 'plaintext', text: parts.join('\n\n') };
}

/** More would push the buttons of a dialog off the screen. */
const DIALOG = { chars: 1500, lines: 30 };
const CHAT = { chars: 50_000, lines: 50_000 };
const MIN_FIELD_CHARS = 80;

/** The parts of a call, whole if they are within the limits. Otherwise each says what it lacks. */
function fit(call: ShownCall, { chars, lines }: typeof DIALOG) {
  const { text, code, language, fields: entries } = layOut(call);
  const fields = entries.map(([key, value]) => `${visible(key)}: ${visible(value)}`);
  const whole = [text, code, ...fields].filter(Boolean).join('\n');
  const isCut = whole.length > chars || whole.split('\n').length > lines;
  if (!isCut) return { text, code, language, fields, isCut };

  const cut = (part: string, share: number): string => {
    const kept = part.split('\n', Math.ceil(lines * share)).join('\n');
    const end = charBoundary(kept, Math.floor(Math.max(MIN_FIELD_CHARS, chars * share)));
    const hidden = part.length - Math.min(end, kept.length);
    return hidden ? kept.slice(0, end) + vscode.l10n.t('… ({0} more characters)', hidden) : part;
  };
  // One long field must not hide the others, such as the path after a file's text.
  const share = code ? 1 / 3 : 2 / 3;
  const short = fields.map((field) => cut(field, Math.max(1 / lines, share / fields.length)));
  const listed = fields.length ? cut(short.join('\n'), share + 1 / 6).split('\n') : [];
  return { text: cut(text, 1 / 6), code: cut(code, 2 / 3), language, fields: listed, isCut };
}

export const isTooLongForChat = (call: ShownCall): boolean => fit(call, CHAT).isCut;

/** What a code block shows of a line in the Chat view at its default width. */
const VISIBLE_COLUMNS = 25;

/** A call as markdown, in which nothing from the model can be a link, an image or a heading. */
export function showAsMarkdown(call: ShownCall, withName = true): string {
  const { text, code, language, fields } = fit(call, CHAT);
  const name = codeSpan(visibleLine(call.name));
  const heading = withName && (call.title ? `${escapeMarkdown(call.title)} (${name})` : name);
  const fence = fenceFor(code);
  // VS Code neither wraps a code block nor shows that it scrolls, so a clipped line can look whole.
  const widths = code.split('\n').map((line) => line.replaceAll('\t', '    ').length);
  const longest = widths.reduce((a, b) => Math.max(a, b));
  return [
    [heading, escapeMarkdown(text)].filter(Boolean).join(': '),
    call.earlierRuns && `**${escapeMarkdown(warnOfRuns(call))}**`,
    code && `${fence}${language}\n${code}\n${fence}`,
    longest > VISIBLE_COLUMNS &&
      `*${vscode.l10n.t('The longest line has {0} characters, and may run past the edge.', longest)}*`,
    fields.map((line) => `- ${codeSpan(line)}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Markdown that shows a line as it is. Unlike a code block it wraps, so no part is off the screen. */
function codeSpan(line: string): string {
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const ticks = '`'.repeat(longest + 1);
  return longest ? `${ticks} ${line} ${ticks}` : ticks + line + ticks;
}

/** Asks about one call in a dialog. Gives the button that was pressed, or `undefined` for Cancel. */
export function confirmInDialog(
  call: ShownCall,
  buttons = [vscode.l10n.t('Allow')],
): Promise<string | undefined> {
  const { text, code, fields, isCut } = fit(call, DIALOG);
  const warning = call.earlierRuns && warnOfRuns(call);
  const more = isCut && vscode.l10n.t('This is only a part. Show in Editor has all of it.');
  return showDialog({
    message: vscode.l10n.t('Run the tool {0}?', visible(call.title ?? call.name)),
    detail: [warning, more, text, code, ...fields].filter(Boolean).join('\n'),
    document: { name: call.name, ...formatCall(call.input, call.description) },
    buttons,
  });
}

const warnOfRuns = ({ earlierRuns }: ShownCall): string =>
  `${describeEarlierRuns(earlierRuns!)} ${vscode.l10n.t('If you allow it, it runs now.')}`;

/** Tells a person that a call has run, or may have. */
export function describeEarlierRuns(runs: readonly RunStatus[], name?: string): string {
  const call = name ?? vscode.l10n.t('This call');
  const ended = runs.filter((run) => run !== 'unknown');
  if (!ended.length) return vscode.l10n.t('{0} may have run already.', call);
  if (ended.length < runs.length) {
    return vscode.l10n.t('{0} has already run, and may have run again.', call);
  }
  if (runs.length > 1) return vscode.l10n.t('{0} has already run {1} times.', call, runs.length);
  return runs[0] === 'ok'
    ? vscode.l10n.t('{0} has already run once.', call)
    : vscode.l10n.t('{0} has already run once, and failed.', call);
}
