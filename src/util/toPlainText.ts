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
