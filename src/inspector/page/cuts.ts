import type { Section } from '../../prompt/Section';
import { fullLength, keptLength } from '../../util/cut';
import type { TracedRequest } from './TracedRequest';
import { number, plural } from './html';

/** Such as "2,109 of 60,000 lines sent", if a message of this section with this text is cut. */
export function describeAmount({ info }: Section, text: string): string | undefined {
  if (!info.cut) return undefined;
  const { sent = keptLength(text), of = fullLength(text), unit = 'character' } = info.amount ?? {};
  return sent < of ? `${number(sent)} of ${plural(of, unit)} sent` : undefined;
}

/** What a request lacks, and what it holds only in part. */
export function describeCuts({ missing, sections, earlierTurns }: TracedRequest): string[] {
  const { summarized, turns, attachments, rounds, guidance } = missing;
  const ofAll = `of ${plural(earlierTurns, 'earlier turn')} left out, as`;
  const noRoom = 'left out, as the window has no room';
  return [
    summarized && `${number(summarized)} ${ofAll} a summary stands for them`,
    turns && `${number(turns)} ${ofAll} the window filled up`,
    attachments && `${plural(attachments, 'attachment')} ${noRoom}`,
    rounds && `${plural(rounds, 'early round')} of this turn ${noRoom}`,
    guidance && `The guidance ${noRoom}`,
    ...sections.map(({ info }) => info.cut && `${info.label}: ${info.cut}`),
  ].flatMap((line) => line || []);
}
