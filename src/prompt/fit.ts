import { cutAttachments, type AttachmentSections } from './AttachmentSections';
import { exactTokens, exactUpTo, fits, tokensOf } from './Cost';
import type { HistorySections, TakenHistory } from './HistorySections';
import type { HistoryFrom } from './historyStart';
import type { ElementLimits, RenderedElement } from './participant';
import { PromptTooLargeError } from './PromptTooLargeError';
import type { RoundSections } from './RoundSections';
import { present, type Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';
import { COMEBACK, EVEN_SPLIT, HISTORY_RESERVE, SLIGHT, summaryBudget, TOEHOLD } from './shares';
import { squeeze, type ThisTurn } from './squeeze';

/** Everything that a request could hold. */
export interface Candidates {
  renderer: SectionRenderer;
  /** The tool definitions, a string prompt, the question and the closing message. */
  fixed: Section[];
  guidance?: Section;
  instructions: readonly AttachmentSections[];
  summary?: (budget: number) => Promise<Section | undefined>;
  renderElement?: (limits: ElementLimits) => Promise<RenderedElement | undefined>;
  attachments: readonly AttachmentSections[];
  rounds: readonly RoundSections[];
  history: HistorySections;
  from: HistoryFrom;
}

/** What gives way only in a window that has hardly room for anything else. */
interface Pinned {
  guidance?: Section;
  instructions: Section[];
  summary?: Section;
}

/** What a request does hold, beside the fixed sections. */
export interface Chosen extends Pinned {
  element?: RenderedElement;
  thisTurn: ThisTurn;
  history: TakenHistory;
}

export const pinnedSections = ({ guidance, instructions, summary }: Pinned): Section[] =>
  present(guidance, ...instructions, summary);

export const turnSections = ({ attachments, dropped, rounds }: ThisTurn): Section[] =>
  attachments.concat(present(dropped?.note), rounds);

/**
 * Chooses what fits the window. For as long as it can, that is the last request with the new rounds
 * added. Then history gives way down to its reserve, and then this turn's own content.
 */
export async function fit(all: Candidates, last: Chosen | undefined): Promise<Chosen> {
  const { renderer, fixed, from } = all;
  const { window, count } = renderer;
  const dropped = last?.thisTurn.dropped;
  const thisTurn: ThisTurn = {
    attachments: last?.thisTurn.attachments ?? all.attachments.map(({ whole }) => whole),
    dropped,
    rounds: all.rounds.slice(dropped?.rounds).map(({ sent }) => sent),
  };
  const own = turnSections(thisTurn);
  const isSame = last?.history.floor === from.floor && last.history.start === from.start;
  const unchanged = isSame ? last.history : await all.history.all(from);
  const fitsWith = (others: Section[], history: TakenHistory): Promise<boolean> =>
    fits(history.costs.concat(fixed, others, own), window, count);

  if (unchanged && !all.renderElement) {
    const pinned = {
      guidance: all.guidance,
      instructions: all.instructions.map(({ whole }) => whole),
      summary: await all.summary?.(summaryBudget(window)),
    };
    if (await fitsWith(pinnedSections(pinned), unchanged)) {
      return { ...pinned, thisTurn, history: unchanged };
    }
  }

  const { pinned, room, least } = await pin(all);
  const wanted = await exactUpTo(own, window, count);
  // A new summary takes its room from this turn: the history after it was there before it.
  const reserveIn = (left: number): number =>
    Math.min(window * HISTORY_RESERVE, (left + (pinned.summary?.tokens ?? 0)) * EVEN_SPLIT, left);
  const { element, spared } = await fitElement(all, room, wanted - least, reserveIn(room));
  const kept = { ...pinned, element };
  const others = present(...pinnedSections(pinned), element?.section);
  for (const history of element ? present(unchanged, spared) : []) {
    if (await fitsWith(others, history)) return { ...kept, thisTurn, history };
  }

  const free = window - tokensOf([...fixed, ...others]);
  const reserve = reserveIn(free - least);
  let history = await all.history.take(from, Math.max(free - wanted, reserve), reserve);
  const left = free - tokensOf(history.costs);
  if (wanted <= left) return { ...kept, thisTurn, history };

  const squeezed = await squeeze(all.attachments, all.rounds, left, renderer);
  // Cutting one huge result can free far more room than was needed, and history may have that.
  const used = tokensOf(turnSections(squeezed));
  if (left - used > window * COMEBACK) {
    history = await all.history.take({ ...from, start: history.start }, free - used, reserve);
  }
  return { ...kept, thisTurn: squeezed, history };
}

interface Room {
  pinned: Pinned;
  /** The least that the newest round takes. */
  least: number;
  /** The tokens left beside these two and the fixed sections. */
  room: number;
}

async function pin(all: Candidates): Promise<Room> {
  const { renderer, fixed, guidance, rounds } = all;
  const { window, count } = renderer;
  const free = window - (await exactTokens(fixed, count));
  const newest = rounds.at(-1);
  const isSlight = newest && (await exactTokens([newest.whole], count)) <= free * SLIGHT;
  const least = newest ? [isSlight ? newest.whole : await newest.least()] : [];
  let room = free - tokensOf(least);
  if (room < 0) throw new PromptTooLargeError([...fixed, ...least], window);

  // In a very small window the turn's own content is worth more, so each takes at most half.
  const most = (): number => Math.floor(room * EVEN_SPLIT);
  const pinned: Pinned = { instructions: await cutAttachments(all.instructions, most(), renderer) };
  room -= tokensOf(pinned.instructions);
  if (guidance && (await exactTokens([guidance], count)) <= most()) pinned.guidance = guidance;
  room -= pinned.guidance?.tokens ?? 0;
  pinned.summary = await all.summary?.(Math.min(summaryBudget(window), most()));
  room -= await exactTokens(present(pinned.summary), count);
  return { pinned, room, least: tokensOf(least) };
}

/** Elements that fill their budget overshoot it by the line breaks between their parts. */
const ELEMENT_SLACK = 16;

/** Renders the participant's element. If it fills its budget, `spared` is the history beside it. */
async function fitElement(
  { renderElement, history, from }: Candidates,
  room: number,
  wanted: number,
  reserve: number,
): Promise<{ element?: RenderedElement; spared?: TakenHistory }> {
  if (!renderElement) return {};
  const latest = await history.latest(from.floor);
  const limit = latest > reserve ? Math.min(reserve + latest, room * EVEN_SPLIT) : reserve;
  const spared = await history.take(from, Math.max(limit, reserve), reserve);
  const slack = Math.min(ELEMENT_SLACK, room * SLIGHT);
  const budget = Math.floor(
    Math.max(room - wanted - tokensOf(spared.costs) - slack, room * TOEHOLD),
  );
  const pruned = Math.floor(room - Math.min(wanted, room * EVEN_SPLIT));
  const element = await renderElement({ budget, whole: room, pruned });
  const isFull = (element?.section.tokens ?? 0) >= budget * (1 - SLIGHT);
  return { element, spared: isFull ? spared : undefined };
}
