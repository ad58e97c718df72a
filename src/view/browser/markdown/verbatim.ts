// Models write TeX and Windows paths outside code, where markdown would take their backslashes and
// asterisks for its own. These rules keep both as they were written. Text that was escaped on purpose,
// such as `file\(s\)` or `C:\\my\_app`, has none of the signs that they look for.
import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';

/** As in Pandoc, no space lies just inside the dollars and no digit follows, unlike "$5 and $6". */
const DOLLARS = /(?<![\w$])(\$\$[^$`]{1,2000}\$\$|\$(?!\s)[^$`\n]{1,500}(?<![\s\\])\$(?![\w(]))/y;
const PARENTHESES = /(?<!\w)\\\(([^`]{1,500}?)\\\)/y;
const BRACKETS = /\\\[([^`]{1,2000}?)(?<!\\)\\\]/y;
/** A command, a power or an index. */
const TEX = /(?<!\\)\\[a-z]|[\w)}]\^|[^\\]_\{/i;
/** An operator that is not escaped, a short name, or a space at each end. */
const FORMULA = /(?<!\\)[=+*<>_({-]|^[a-z]\w?$|^ .* $/i;

/** A drive, with folders that may have spaces, or a word with a backslash that escapes nothing. */
const PATH_SO_FAR = /\b[a-z]:(\\[^\\\s]+( [^\\\s]+){0,2})*$|(?<!\\)\\[\p{L}\d]\S*$/iu;
const PATH_AHEAD = /^\S*?(?<!\\)\\[\p{L}\d]/u;
/** The next name of a path. An underscore or asterisk at its end may close emphasis instead. */
const PATH_STEP = /\\+(?![[\]()`<>|])(\*(?=\.))?([\w.$~-]*[a-z\d])?/iy;
const MAX_PATH = 260;

function matchHere(pattern: RegExp, { src, pos, posMax }: StateInline) {
  pattern.lastIndex = pos;
  const match = pattern.exec(src);
  return match && pattern.lastIndex <= posMax ? match : undefined;
}

function findTex(state: StateInline): string | undefined {
  const [inParentheses, formula = ''] = matchHere(PARENTHESES, state) ?? [];
  if (TEX.test(formula) || (FORMULA.test(formula) && !formula.includes('&nbsp;'))) {
    return inParentheses;
  }
  const [inBrackets, display = ''] = matchHere(BRACKETS, state) ?? [];
  return TEX.test(display) ? inBrackets : matchHere(DOLLARS, state)?.[0];
}

function findPathStep(state: StateInline): string | undefined {
  const { src, pos } = state;
  const step = matchHere(PATH_STEP, state)?.[0];
  if (!step) return undefined;
  const isPath =
    PATH_AHEAD.test(src.slice(pos, pos + MAX_PATH)) ||
    (!step.startsWith('\\\\') && PATH_SO_FAR.test(src.slice(Math.max(0, pos - MAX_PATH), pos)));
  return isPath ? step : undefined;
}

/** A formula on lines of its own, which could otherwise start a list or underline a heading. */
function displayedTex(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const read = (line: number) =>
    state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]).trimEnd();
  const closing = { $$: '$$', '\\[': '\\]' }[read(start).slice(0, 2)];
  if (!closing) return false;
  let last = start;
  const rest = () => read(last).slice(last === start ? 2 : 0);
  while (!rest().includes(closing)) if (++last >= end || state.isEmpty(last)) return false;
  if (rest().indexOf(closing) !== rest().length - 2) return false;
  const content = state.getLines(start, last + 1, state.blkIndent, false);
  if (last === start && !TEX.test(content) && !content.includes(' = ')) return false;
  if (silent) return true;
  state.line = last + 1;
  Object.assign(state.push('tex', 'p', 0), { content, map: [start, state.line] });
  return true;
}

/** An inline rule that makes one token of the text that `find` gives. */
const keep =
  (type: string, tag: string, find: (state: StateInline) => string | undefined) =>
  (state: StateInline, silent: boolean) => {
    const text = find(state);
    if (!text) return false;
    if (!silent) state.push(type, tag, 0).content = text;
    state.pos += text.length;
    return true;
  };

export function verbatim({ block, inline }: MarkdownIt): void {
  block.ruler.after('fence', 'tex', displayedTex, { alt: ['paragraph'] });
  inline.ruler.before('escape', 'tex', keep('tex', 'span', findTex));
  inline.ruler.before('escape', 'path', keep('text_special', '', findPathStep));
  // The only way to break a line in a table's cell. Anywhere else it is drawn as text.
  const findBreak = (state: StateInline) => matchHere(/<br ?\/?>/iy, state)?.[0];
  inline.ruler.before('escape', 'br', keep('br', 'br', findBreak));
}
