import type { CountTokens } from '../text/fit';
import { cutAttachments, type AttachmentSections } from './AttachmentSections';
import type { HistorySections, TakenHistory } from './HistorySections';
import { cutDownSize, isHuge } from './huge';
import type { ElementLimits, RenderedElement } from './participant';
import type { RoundSections } from './RoundSections';
import { exactTokens, tokensOf, type Section } from './Section';
import { Tally } from './Tally';

/** Everything that a request could hold. */
export interface Candidates {
  window: number;
  count: CountTokens;
  /** The tool definitions, a string prompt, the question and the closing message. */
  fixed: Section[];
  guidance?: Section;
  renderElement?: (limits: ElementLimits) => Promise<RenderedElement | undefined>;
  attachments: readonly AttachmentSections[];
  rounds: readonly RoundSections[];
  history: HistorySections;
}

/** What a request does hold, beside the fixed sections. */
export interface Chosen {
  guidance?: Section;
  element?: RenderedElement;
  attachments: Section[];
  rounds: Section[];
  history: TakenHistory;
}

/** What must stay in a request doesn't fit the model's window. */
class PromptTooLargeError extends Error {
  override readonly name = 'PromptTooLargeError';

  constructor(sections: readonly Section[], window: number) {
    const parts = sections
      .filter(({ tokens }) => tokens)
      .map(({ info, tokens }) => `${info.label}: ${tokens}`);
    super(
      `This request needs ${tokensOf(sections)} tokens, but the model takes ${window} ` +
        `(${parts.join('; ')}). Shorten the question, or choose a model with a larger window.`,
    );
  }
}

/**
 * Chooses what fits the window. History goes first, by whole turns. Then older results shrink to a
 * line and attachments are cut, and only then do whole rounds go.
 */
export async function fit(all: Candidates): Promise<Chosen> {
  const { window, count, fixed } = all;
  const attachments = all.attachments.map(({ whole }) => whole);
  const rounds = all.rounds.map(({ whole }) => whole);

  let kept: Pick<Chosen, 'guidance' | 'element'> = { guidance: all.guidance };
  if (all.renderElement) kept = await fitElement(all, [...attachments, ...rounds]);

  const tally = new Tally(count, fixed.concat(sectionsOf(kept), attachments, rounds));
  if (await tally.fits(window)) {
    return { ...kept, attachments, rounds, history: await all.history.take(tally) };
  }

  if (!all.renderElement) kept = { guidance: (await roomLeft(all)).guidance };
  const room = window - tokensOf([...fixed, ...sectionsOf(kept)]);
  const squeezed = await squeeze(all, room);

  // Cutting one huge result can free far more room than was needed, and history may have that.
  const spare = room - tokensOf(squeezed.attachments) - tokensOf(squeezed.rounds);
  const rest = new Tally(count);
  rest.tokens = window - spare;
  const history = spare > window / 8 ? await all.history.take(rest) : all.history.none;
  return { ...kept, ...squeezed, history };
}

const sectionsOf = ({ guidance, element }: Pick<Chosen, 'guidance' | 'element'>): Section[] =>
  [guidance, element?.section].filter((section) => section !== undefined);

interface Room {
  /** Tokens left beside the fixed sections, the guidance, and the least of the newest round. */
  room: number;
  least: number;
  guidance?: Section;
}

async function roomLeft({ window, count, fixed, guidance, rounds }: Candidates): Promise<Room> {
  const free = window - (await exactTokens(fixed, count));
  const newest = rounds.at(-1);
  const isSmall = newest && (await exactTokens([newest.whole], count)) <= free / 8;
  const least = newest ? [isSmall ? newest.whole : await newest.least()] : [];
  const room = free - tokensOf(least);
  if (room < 0) throw new PromptTooLargeError([...fixed, ...least], window);

  // In a very small window, the turn's own content is worth more than advice.
  const keep = guidance && (await exactTokens([guidance], count)) <= room / 2;
  const left = { room, least: tokensOf(least) };
  return keep ? { ...left, guidance, room: room - guidance.tokens } : left;
}

async function fitElement(
  all: Candidates,
  thisTurn: Section[],
): Promise<Pick<Chosen, 'guidance' | 'element'>> {
  const { room, least, guidance } = await roomLeft(all);
  const wanted = (await exactTokens(thisTurn, all.count)) - least;
  const latest = Math.min(await exactTokens(await all.history.latest(), all.count), room / 2);
  // Elements that fill their budget overshoot it by the line breaks between their parts.
  const slack = Math.min(16, room / 8);
  const budget = Math.floor(Math.max(room - wanted - latest - slack, room / 4));
  const pruned = Math.floor(room - Math.min(wanted, room / 2));
  return { guidance, element: await all.renderElement!({ budget, whole: room, pruned }) };
}

/** Fits this turn's own rounds and attachments, whose costs are exact by now, into `room`. */
async function squeeze(
  { window, count, attachments, rounds }: Candidates,
  room: number,
): Promise<Pick<Chosen, 'attachments' | 'rounds'>> {
  const older = rounds.slice(0, -1);
  const shrunk = older.findLastIndex(({ brief }) => brief) + 1;
  for (const round of older.slice(shrunk)) await round.shrink();
  const olderTokens = totals(older);
  const attachedWhole = tokensOf(attachments.map(({ whole }) => whole));

  // A round that cannot be whole anyway leaves some room for what came before it.
  const last = rounds.at(-1);
  const spared = Math.floor(Math.min(olderTokens.whole + attachedWhole, room / 4));
  const newest = last && (last.whole.tokens <= room ? last.whole : await last.cut(room - spared));
  room -= newest?.tokens ?? 0;

  const share = Math.min(Math.max(room - olderTokens.whole, room / 2), room - olderTokens.brief);
  const attached = await cutAttachments(attachments, Math.floor(share), count);
  const kept = await fitOlder(older, room - tokensOf(attached) - olderTokens.brief, window);
  if (newest) kept.push(newest);
  return { attachments: attached, rounds: kept };
}

function totals(rounds: readonly RoundSections[]): { whole: number; brief: number } {
  let [whole, brief] = [0, 0];
  for (const round of rounds) {
    whole += round.whole.tokens;
    brief += round.brief!.tokens;
  }
  return { whole, brief };
}

/**
 * Drops the oldest rounds if even their brief forms are too much, and else keeps the newest whole.
 *
 * @param spare The tokens left over when all are brief.
 */
async function fitOlder(
  rounds: readonly RoundSections[],
  spare: number,
  window: number,
): Promise<Section[]> {
  const kept = rounds.map(({ brief }) => brief!);
  let dropped = 0;
  while (spare < 0 && dropped < kept.length) spare += kept[dropped++]!.tokens;
  if (dropped) return kept.slice(dropped);
  for (let i = rounds.length - 1; i >= 0; i--) {
    let form = rounds[i]!.whole;
    // A huge round that cannot be whole is worth more than a line, while there is room.
    if (
      form.tokens - kept[i]!.tokens > spare &&
      isHuge(form.tokens, window) &&
      spare > window / 4
    ) {
      form = await rounds[i]!.cut(cutDownSize(window));
    }
    const extra = form.tokens - kept[i]!.tokens;
    if (extra > spare) continue;
    kept[i] = form;
    spare -= extra;
  }
  return kept;
}
