/** A renderer links a bare address by itself, and would keep any backslash in it. */
const ADDRESS = /\bhttps?:\/\/[\w.~:/?#@!$&+,;=%-]*[a-z\d/=]/gi;
const SPECIAL = /[\\`*[\]<>&~|$]|(?<![a-z\d])_|_(?![a-z\d])/gi;
const ADDRESS_OR_SPECIAL = new RegExp(`(${ADDRESS.source})|${SPECIAL.source}`, 'gi');
/** The place for a backslash in what would start a heading, a list or a rule. */
const BLOCK_START = /(?<=^ ?)(?=(#+|[+-]|-[- ]+-)( |$))|(?<=^ ?\d{1,9})(?=[.)]( |$))/;

/** Makes text from a user, a model or a tool show as it is, on one line, inside our markdown. */
export function escapeMarkdown(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  const escape = (match: string, address: string | undefined, at: number): string => {
    if (!address) return `\\${match}`;
    // A link would go on into an escape that follows with no space between.
    const [rest] = line.slice(at + address.length).split(' ', 1);
    return rest!.search(SPECIAL) < 0 ? address : `<${address}>`;
  };
  return line.replace(ADDRESS_OR_SPECIAL, escape).replace(BLOCK_START, '\\');
}

/** The line that opens a code block which this markdown leaves open, and a line that would close it. */
export function findOpenFence(markdown: string): { opening: string; closing: string } | undefined {
  let open: { opening: string; closing: string } | undefined;
  const fences = markdown.matchAll(/^([ \t>]*(?:(?:[-*+]|\d+[.)]) +)?)(`{3,}|~{3,})(.*)$/gm);
  for (const [line, prefix = '', fence = '', info = ''] of fences) {
    if (open) {
      if (isBlank(info) && fence.startsWith(open.closing.replace(/^[\s>]*/, ''))) open = undefined;
    } else if (!(fence[0] === '`' && info.includes('`'))) {
      open = { opening: line, closing: prefix.replace(/[^\s>]/g, ' ') + fence };
    }
  }
  return open;
}

/** A code fence that nothing in the text can close. */
export function fenceFor(text: string): string {
  // A large file may have millions of fences, so each search is for a longer one than the last.
  let fence = '```';
  for (let at = text.indexOf(fence); at >= 0;) {
    const longer = new RegExp(`\`{${fence.length},}`, 'g');
    longer.lastIndex = at;
    const run = longer.exec(text);
    if (!run) break;
    [fence, at] = [`${run[0]}\``, longer.lastIndex];
  }
  return fence;
}

export const isBlank = (text: string): boolean => !/\S/.test(text);

/** A fenced block, a code span, an escaped character, a mark for bold, or `appendText`'s space. */
const MARKUP =
  /^(`{3,})[^`\n]*\n([^]*?)\n\1$|(`+)([^`\n](?:.*?[^`\n])??)\3(?!`)|\\([^a-zA-Z\d\s])|\*\*|&nbsp;/gm;

/** Markdown for a place that shows plain text. What is inside code stays exactly as it is. */
export const toPlainText = (markdown: string): string =>
  markdown.replace(
    MARKUP,
    (all, _fence, block?: string, _ticks?: string, span?: string, escaped?: string) =>
      block ?? span ?? escaped ?? (all === '**' ? '' : ' '),
  );
