/** A fenced block, a code span, an escaped character, or a mark for bold. */
const MARKUP =
  /^(`{3,})[^`\n]*\n([^]*?)\n\1$|(`+)([^`\n](?:.*?[^`\n])??)\3(?!`)|\\([^\w\s])|\*\*/gm;

/** Markdown for a place that shows plain text. What is inside code stays exactly as it is. */
export const toPlainText = (markdown: string): string =>
  markdown.replace(
    MARKUP,
    (_all, _fence, block?: string, _ticks?: string, span?: string, escaped?: string) =>
      block ?? span ?? escaped ?? '',
  );
