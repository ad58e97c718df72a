import type { ToldRound } from '../../record/history';
import { fullLength, keptLength } from '../../util/cut';
import { isBlank } from '../../util/markdown';
import type { Figure } from '../Section';

/** How much of a text its cut form has. The text may itself have been cut, for storage. */
export const compareLengths = (whole: string, cut: string): Figure['amount'] => ({
  sent: Math.min(keptLength(cut), whole.length),
  of: fullLength(whole),
  unit: 'character',
});

/** Where some rounds are shorter than the whole ones that they were made from. */
export function findCuts(whole: readonly ToldRound[], cut: readonly ToldRound[]): Figure[] {
  const figures: Figure[] = [];
  let message = 0;
  const compare = (what: Figure['what'], all: string, some: string): void => {
    if (all !== some) figures.push({ message, what, amount: compareLengths(all, some) });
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
  return figures;
}
