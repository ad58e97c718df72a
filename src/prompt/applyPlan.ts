import { cutToBudget } from '../util/cut';
import { tokensByLength } from '../util/tokens';
import { cutsText, renderAttachments } from './blocks/Attachment';
import { hasLongResult } from './blocks/cutRounds';
import { compareLengths } from './blocks/figures';
import type { RequestBlocks } from './blocks/BlockCache';
import { renderRoundsNote } from './blocks/Round';
import type { RenderedElement } from './participant';
import { LEFT_OUT, sumTokens, type Block } from './planner/planAttachments';
import type { Plan } from './planner/planPrompt';
import { present, type Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';

/** Whether a plan leaves out some of a result or an attachment, which `read_more` could then read. */
export function leavesMoreToRead(blocks: RequestBlocks, plan: Plan): boolean {
  return (
    cutsText(blocks.instructions, plan.instructions) ||
    cutsText(blocks.attachments, plan.attachments) ||
    plan.history.turns.some((one, index) => blocks.history.turns[index]!.isCutBy(one)) ||
    blocks.rounds.some(({ round, tokens }, index) => {
      const allowance = plan.rounds[index]!;
      if (allowance === LEFT_OUT) return plan.hasRoundsNote;
      return (allowance === 'brief' || allowance < tokens) && hasLongResult([round]);
    })
  );
}

/** The blocks that a plan decides on, in the forms that it gives them. */
export interface AppliedPlan {
  /** The guidance, the standing instructions and the summary. */
  pinned: Section[];
  history: Section[];
  element?: RenderedElement;
  attachments: Section[];
  rounds: Section[];
  floor: number;
  historyStart: number;
  lastTurnTokens: number;
  leftOutAttachments: number;
  leftOutRounds: readonly Block[];
}

/** Renders each block in the form that the plan allows it. The cuts are made side by side. */
export async function applyPlan(blocks: RequestBlocks, plan: Plan): Promise<AppliedPlan> {
  const { renderer, history, guidance, element } = blocks;
  const first = plan.rounds.lastIndexOf(LEFT_OUT) + 1;
  const [instructions, summary, turns, attachments, rounds] = await Promise.all([
    renderAttachments(blocks.instructions, plan.instructions, renderer),
    blocks.summary && cutSummary(blocks.summary, plan.summary, renderer),
    resolveAll(plan.history.turns.map((one, index) => history.turns[index]!.render(one))),
    renderAttachments(blocks.attachments, plan.attachments, renderer),
    resolveAll(blocks.rounds.slice(first).map((one, i) => one.render(plan.rounds[first + i]!))),
  ]);

  const earlier = plan.history.hasNote ? [history.note] : [];
  for (const sections of turns.toReversed()) earlier.push(...sections);
  const leftOutRounds = blocks.rounds.slice(0, first);
  if (plan.hasRoundsNote) rounds.unshift(renderRoundsNote(leftOutRounds, renderer));
  return {
    pinned: present(
      plan.guidance === LEFT_OUT ? undefined : guidance,
      ...instructions.sections,
      summary,
    ),
    history: earlier,
    element: element === 'pending' ? undefined : element,
    attachments: attachments.sections,
    rounds,
    floor: history.floor,
    historyStart: plan.history.start,
    lastTurnTokens: sumTokens(turns[0] ?? []),
    leftOutAttachments: instructions.leftOut + attachments.leftOut,
    leftOutRounds,
  };
}

/** Nearly all blocks are ready at once, and a promise for each would cost more than all the rest. */
const resolveAll = <T>(items: (T | Promise<T>)[]): T[] | Promise<T[]> =>
  items.some((item) => item instanceof Promise) ? Promise.all(items) : (items as T[]);

async function cutSummary(
  whole: Section,
  allowance: number,
  renderer: SectionRenderer,
): Promise<Section | undefined> {
  if (whole.tokens > allowance) await whole.count(renderer.count);
  return renderer.cutToFit(whole, allowance, async (size) => {
    const short = await cutToBudget(whole.text, size, tokensByLength);
    const amount = compareLengths(whole.text, short);
    const figures = [{ message: 0, what: 'text', amount } as const];
    return renderer.text({ ...whole.info, cut: 'cut to its share of the window', figures }, short);
  });
}
