// Turns edits of a text into steps that a person can take, on whole lines.
import type * as TS from 'typescript';
import type { Step } from '../Migration';

export interface Edit {
  start: number;
  end: number;
  text: string;
}

const byPlace = (a: Edit, b: Edit): number => a.start - b.start || a.end - b.end;

/** Removes a statement, with its lines if it has them to itself. */
export function toRemoval(statement: TS.Node): Edit {
  const { text } = statement.getSourceFile();
  const [start, end] = [statement.getStart(), statement.end];
  const lineStart = text.slice(0, start).lastIndexOf('\n') + 1;
  const [rest] = /^[ \t]*\r?\n/.exec(text.slice(end)) ?? [];
  return rest && !text.slice(lineStart, start).trim()
    ? { start: lineStart, end: end + rest.length, text: '' }
    : { start, end, text: '' };
}

/** Applies edits that don't overlap, to the text from `start` to `end`. */
export function applyEdits(
  text: string,
  edits: readonly Edit[],
  start = 0,
  end = text.length,
): string {
  let result = '';
  let offset = start;
  for (const edit of edits.toSorted(byPlace)) {
    result += text.slice(offset, edit.start) + edit.text;
    offset = edit.end;
  }
  return result + text.slice(offset, end);
}

export function describeEdits(path: string, text: string, edits: readonly Edit[]): Step[] {
  const countLines = (offset: number) => text.slice(0, offset).split(/(?<=\n)/).length;
  return groupByLines(text, edits)
    .map((group) => {
      const { start, end } = group;
      const code = applyEdits(text, group.edits, start, end).replaceAll('\r', '').trimEnd();
      const [first, last] = [countLines(start + 1), countLines(end)];
      if (start === end) {
        return { text: `In ${path}, add ${start ? `after line ${last}` : 'at the top'}:`, code };
      }
      const lines = first === last ? `line ${first}` : `lines ${first} to ${last}`;
      return code
        ? { text: `In ${path}, replace ${lines} with:`, code }
        : { text: `In ${path}, delete ${lines}.` };
    })
    .reverse();
}

/** Widens each edit to whole lines, and joins those that then touch. */
function groupByLines(text: string, edits: readonly Edit[]) {
  const groups: { start: number; end: number; edits: Edit[] }[] = [];
  for (const edit of edits.toSorted(byPlace)) {
    const start = text.slice(0, edit.start).lastIndexOf('\n') + 1;
    const isWhole =
      edit.start === start && !/[^\n]$/.test(edit.text) && (text[edit.end - 1] ?? '\n') === '\n';
    const end = isWhole ? edit.end : text.indexOf('\n', edit.end) + 1 || text.length;
    const previous = groups.at(-1);
    if (previous && start <= previous.end) {
      previous.end = Math.max(previous.end, end);
      previous.edits.push(edit);
    } else {
      groups.push({ start, end, edits: [edit] });
    }
  }
  return groups;
}
