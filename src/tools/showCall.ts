// A call as the user must see it to approve it: all of it as visible text, or saying what is not.
import vscode = require('vscode');
import { charBoundary } from '../util/cut';
import { shareFairly } from '../util/fit';
import { escapeMarkdown, fenceFor } from '../util/markdown';
import type { CallDescription } from './traits';

/** What shows nothing, reorders text or breaks a line. JSON has escaped the ASCII controls. */
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]|[^\P{Zs} ]/gu;

const spellOut = (char: string): string =>
  char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** A value as JSON on one line, in which every character can be seen. */
export const visible = (value: unknown): string =>
  JSON.stringify(value).replace(INVISIBLE, spellOut);

/** Text on one line, in which every character can be seen. */
export const visibleLine = (text: string): string =>
  visible(text)
    .slice(1, -1)
    .replace(/\\(["\\])/g, '$1');

interface Limits {
  chars: number;
  lines: number;
}

/** More would push the buttons of a dialog off the screen. */
const DIALOG: Limits = { chars: 1500, lines: 30 };
const CHAT: Limits = { chars: 4000, lines: 100 };
/** Beside code, which is what the person should read. */
const BESIDE_CODE: Limits = { chars: 600, lines: 10 };

/** A call as the plain text of a modal dialog. */
export function showInDialog(input: object, description?: CallDescription): string {
  const { text, code, fields } = layOut(input, description, DIALOG);
  return [...(text ? [text] : []), ...(code ? [code] : []), ...fields].join('\n');
}

/**
 * A call as markdown, in which nothing from the model can be a link, an image or a heading.
 *
 * @param heading Markdown that goes before the description, such as the tool's name.
 */
export function showAsMarkdown(input: object, description?: CallDescription, heading = ''): string {
  const { text, code, fields } = layOut(input, description, CHAT);
  const language = typeof description === 'object' && /^[\w+#.-]+$/.exec(description.language);
  const fence = fenceFor(code ?? '');
  return [
    [heading, text && escapeMarkdown(text)].filter(Boolean).join(': '),
    code && `${fence}${language || ''}\n${code}\n${fence}`,
    code && warnOfLongLines(code),
    fields.map((line) => `- ${codeSpan(line)}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** What a code block shows of a line in the Chat view at its default width. */
const VISIBLE_COLUMNS = 25;

/** VS Code neither wraps a code block nor shows that it scrolls, so a clipped line can look whole. */
function warnOfLongLines(code: string): string | undefined {
  const longest = Math.max(...code.split('\n').map((line) => line.replaceAll('\t', '    ').length));
  if (longest <= VISIBLE_COLUMNS) return undefined;
  return `*${vscode.l10n.t('The longest line has {0} characters, and may run past the edge.', longest)}*`;
}

function layOut(
  input: object,
  description: CallDescription | undefined,
  limits: Limits,
): { text?: string; code?: string; fields: string[] } {
  if (!description || typeof description === 'string') {
    return { text: description && visibleLine(description), fields: listFields(input, limits) };
  }
  const { code } = description;
  if (typeof code !== 'string') {
    throw new TypeError('"describe" must give a string, or { language, code }.');
  }
  const others = Object.entries(input).filter(([, value]) => !isShownBy(code, value));
  return {
    code: visibleCode(code, limits),
    fields: listFields(Object.fromEntries(others), BESIDE_CODE),
  };
}

/** The code is this value, or is a diff that has each of its lines. */
function isShownBy(code: string, value: unknown): boolean {
  if (typeof value !== 'string') return false;
  if (value.trim() === code.trim()) return true;
  const lines = value.trimEnd().split('\n');
  const shown = new Set(code.split('\n').map((line) => line.slice(1)));
  return lines.length > 1 && lines.every((line) => shown.has(line));
}

/** A code block doesn't wrap, so a long gap could push the rest of a line out of sight. */
const LONG_GAP = /[ \t]{33,}|\t[ \t]{8,}/g;

function visibleCode(code: string, { chars, lines }: Limits): string {
  const whole = code
    .replace(/\r\n/g, '\n')
    .trimEnd()
    .replace(LONG_GAP, (gap) => ` ${vscode.l10n.t('… ({0} spaces)', gap.length)} `)
    .replace(INVISIBLE, (char) => (char === '\n' || char === '\t' ? char : spellOut(char)));
  const end = Math.min(charBoundary(whole, chars), whole.split('\n', lines).join('\n').length);
  return end < whole.length ? `${whole.slice(0, end)}\n${sayHidden(whole.length - end)}` : whole;
}

const sayHidden = (chars: number): string => vscode.l10n.t('… ({0} more characters)', chars);

/** A field's start says too little below this. */
const MIN_FIELD_CHARS = 50;
/** For the words on what is hidden. */
const MARKER_CHARS = 30;

/** A line for each field, within `limit` characters. Short fields leave their room to long ones. */
function listFields(input: object, { chars: limit, lines: maxLines }: Limits): string[] {
  const all = Object.entries(input).map(([key, value]) => `${visible(key)}: ${visible(value)}`);
  let room = limit - MARKER_CHARS;
  const lines = all.filter((line, index) => {
    room -= Math.min(line.length, MIN_FIELD_CHARS + MARKER_CHARS) + 1;
    return room >= 0 && index < maxLines;
  });
  const shares = shareFairly(
    lines.map(({ length }) => length),
    limit - MARKER_CHARS - lines.length,
  );
  const shown = lines.map((line, index) => {
    if (shares[index]! >= line.length) return line;
    const end = charBoundary(line, shares[index]! - MARKER_CHARS);
    return line.slice(0, end) + sayHidden(line.length - end);
  });
  const hidden = all.length - lines.length;
  return hidden ? [...shown, vscode.l10n.t('… ({0} more fields)', hidden)] : shown;
}

/** Markdown that shows a line as it is. Unlike a code block it wraps, so no part is off the screen. */
export function codeSpan(line: string): string {
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const ticks = '`'.repeat(longest + 1);
  return longest ? `${ticks} ${line} ${ticks}` : ticks + line + ticks;
}
