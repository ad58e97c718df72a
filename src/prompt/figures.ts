import type { ToldRound } from '../record/history';
import { isBlank } from '../text/markdown';
import type { Figure, SectionInfo } from './Section';

/** A marker, with the white space and the hint that came with it. */
const MARKER = /\s?\[… \d+ characters? omitted …\]( \[Read on: [^\]]*\])?\s?/;

/** How much of a text its cut form has. */
export const charactersOf = (whole: string, cut: string): Figure['amount'] => ({
  sent: Math.min(cut.replace(MARKER, '').length, whole.length),
  of: whole.length,
  unit: 'character',
});

/** Where some rounds are shorter than the whole ones that they were made from. */
export function figuresOf(
  whole: readonly ToldRound[],
  cut: readonly ToldRound[],
): Required<Pick<SectionInfo, 'figures' | 'hasMore'>> {
  const figures: Figure[] = [];
  let message = 0;
  let hasMore = false;
  const compare = (what: Figure['what'], all: string, some: string): void => {
    if (all === some) return;
    figures.push({ message, what, amount: charactersOf(all, some) });
    hasMore ||= what === 'result';
  };

  for (const [i, { text, calls, feedback = [] }] of cut.entries()) {
    const before = whole[i]!;
    compare('text', before.text, text);
    calls.forEach(({ input }, n) => compare('input', before.calls[n]!.input, input));
    // What is blank makes no message.
    if (calls.length || !isBlank(text)) message++;
    for (const [n, { result, images }] of calls.entries()) {
      const { result: all, images: { length: of } = [] } = before.calls[n]!;
      if (!result.startsWith(all)) compare('result', all, result);
      if (of && !images) {
        figures.push({ message, what: 'result', amount: { sent: 0, of, unit: 'image' } });
      }
      message++;
    }
    for (const [n, note] of feedback.entries()) {
      compare('text', before.feedback![n]!, note);
      if (!isBlank(note)) message++;
    }
  }
  return { figures, hasMore };
}
