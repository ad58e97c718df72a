import type { Figure, Section } from '../../prompt/Section';
import type { TracedRequest } from './TracedRequest';
import { number, plural } from './html';

/** More sections than this, cut for one reason, are told in one line. */
const MAX_LINES = 3;

/** Such as "2,109 of 60,000 lines sent". */
export function describeAmounts(figures: readonly Figure[]): string {
  const sums = new Map<string, [number, number]>();
  for (const { amount } of figures) {
    if (!amount) continue;
    const [sent, of] = sums.get(amount.unit) ?? [0, 0];
    sums.set(amount.unit, [sent + amount.sent, of + amount.of]);
  }
  const all = [...sums].map(([unit, [sent, of]]) => `${number(sent)} of ${plural(of, unit)}`);
  return all.length ? `${all.join(' and ')} sent` : '';
}

/** What a request lacks, and what it holds only in part: how much, and why. */
export function describeCuts(
  { missing, sections, earlierTurns }: TracedRequest,
  getTokens: (section: Section) => number,
): string[] {
  const lines = missing.map((one) => {
    const { what, amount, why } = one;
    const things = {
      turn: `${number(amount)} of ${plural(Math.max(amount, earlierTurns), 'earlier turn')}`,
      round: `${plural(amount, 'early round')} of this turn`,
      attachment: plural(amount, what),
      guidance: 'The guidance',
    }[what];
    return `${things} left out${one.tokens ? ` (about ${plural(one.tokens(), 'token')})` : ''}, as ${why}`;
  });

  const cut = sections.filter(({ info }) => info.cut);
  for (const reason of new Set(cut.map(({ info }) => info.cut))) {
    const alike = cut.filter(({ info }) => info.cut === reason);
    for (const group of alike.length > MAX_LINES ? [alike] : alike.map((one) => [one])) {
      const more = group.length > 1 ? ` and ${group.length - 1} more` : '';
      const amounts = describeAmounts(group.flatMap(({ info }) => info.figures ?? []));
      const tokens = plural(
        group.reduce((sum, one) => sum + getTokens(one), 0),
        'token',
      );
      lines.push(
        `${group[0]!.info.label}${more}: ${amounts && `${amounts}, in ${tokens}; `}${reason}`,
      );
    }
  }
  return lines;
}
