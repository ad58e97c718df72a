// A call as the user must see it to approve it: all of it as visible text, or saying what is not.
import { charBoundary } from '../text/cut';
import { shareFairly } from '../text/fit';

/** What shows nothing, reorders text or breaks a line. JSON has escaped the ASCII controls. */
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]|[^\P{Zs} ]/gu;

/** A value as JSON on one line, in which every character can be seen. */
export const visible = (value: unknown): string =>
  JSON.stringify(value).replace(INVISIBLE, (char) =>
    char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

/** A field's start says too little below this. */
const MIN_FIELD_CHARS = 50;
/** For the words on what is hidden. */
const MARKER_CHARS = 30;

/** A line for each field, within `limit` characters. Short fields leave their room to long ones. */
export function inputLines(input: object, limit: number, maxLines: number): string[] {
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
    return `${line.slice(0, end)}… (${line.length - end} more characters)`;
  });
  const hidden = all.length - lines.length;
  return hidden ? [...shown, `… (${hidden} more fields)`] : shown;
}

/** Markdown that shows a line as it is. Unlike a code block it wraps, so no part is off the screen. */
export function codeSpan(line: string): string {
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const ticks = '`'.repeat(longest + 1);
  return longest ? `${ticks} ${line} ${ticks}` : ticks + line + ticks;
}
