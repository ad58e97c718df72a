import { cutToBudget } from '../text/cut';
import { tokensByLength } from '../text/tokens';
import { cutsText, renderAttachments } from './blocks/Attachment';
import { hasLongResult } from './blocks/cutRounds';
import { compareLengths } from './blocks/figures';
import type { RequestBlocks } from './blocks/RequestBlocks';
import { renderRoundsNote } from './blocks/Round';
import { LEFT_OUT, sumTokens } from './planner/planAttachments';
import type { Plan } from './planner/planPrompt';
import { Prompt, type Missing } from './Prompt';
import { present, type Section } from './Section';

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

/** Renders each block in the form that the plan allows it. The cuts are made side by side. */
export async function applyPlan(blocks: RequestBlocks, plan: Plan): Promise<Prompt> {
  const { renderer, history, floor, persona, toolSets, question } = blocks;
  const first = plan.rounds.lastIndexOf(LEFT_OUT) + 1;
  const leftOutRounds = blocks.rounds.slice(0, first);
  const [instructions, summary, earlierTurns, attachments, rounds] = await Promise.all([
    renderAttachments(blocks.instructions, plan.instructions, renderer),
    renderSummary(blocks, plan.summary),
    resolveAll(plan.history.turns.map((one, index) => history.turns[index]!.render(one))),
    renderAttachments(blocks.attachments, plan.attachments, renderer),
    resolveAll(blocks.rounds.slice(first).map((one, i) => one.render(plan.rounds[first + i]!))),
  ]);

  const guidance = plan.guidance === LEFT_OUT ? undefined : blocks.guidance;
  const pinned = present(guidance, ...instructions.sections, summary);
  const earlier = plan.history.hasNote ? [blocks.historyNote] : [];
  for (const sections of earlierTurns.toReversed()) earlier.push(...sections);
  const element = blocks.element === 'pending' ? undefined : blocks.element;
  const roundsNote = plan.hasRoundsNote ? renderRoundsNote(leftOutRounds, renderer) : undefined;
  const { start } = plan.history;

  const missing = (): Missing[] => {
    const why = 'the window has no room';
    const turns = (from: number, to: number, reason: string): Missing => ({
      what: 'turn',
      amount: history.turnsBetween(from, to),
      why: reason,
      tokens: () => history.tokensBetween(from, to),
    });
    return [
      turns(0, floor, 'a summary stands for them'),
      turns(floor, start, 'the window filled up, and room was cleared for several requests'),
      { what: 'attachment', amount: instructions.leftOut + attachments.leftOut, why },
      { what: 'round', amount: first, why, tokens: () => sumTokens(leftOutRounds) },
      { what: 'guidance', amount: guidance === blocks.guidance ? 0 : 1, why },
    ];
  };
  const parts = {
    sections: [blocks.tools].concat(
      pinned,
      earlier,
      present(persona, element?.section),
      attachments.sections,
      present(toolSets, question, roundsNote),
      rounds,
      present(blocks.closing),
    ),
    staying: present(...pinned, persona, toolSets, question),
    tokens: {
      thisTurn: sumTokens(attachments.sections) + sumTokens(rounds) + (roundsNote?.tokens ?? 0),
      history: sumTokens(earlier),
      newestTurn: sumTokens(earlierTurns[0] ?? []),
    },
    element,
    overhead: blocks.overhead,
    leftOut: { end: start, turns: history.turnsBetween(floor, start) },
    missing,
  };
  return new Prompt(parts, renderer);
}

/** Nearly all blocks are ready at once, and a promise for each would cost more than all the rest. */
const resolveAll = <T>(items: (T | Promise<T>)[]): T[] | Promise<T[]> =>
  items.some((item) => item instanceof Promise) ? Promise.all(items) : (items as T[]);

async function renderSummary(
  { summary, renderer }: RequestBlocks,
  allowance: number,
): Promise<Section | undefined> {
  if (!summary) return undefined;
  const { section, text } = summary;
  if (section.tokens > allowance) await section.count(renderer.count);
  return renderer.cutToFit(section, allowance, async (size) => {
    const short = await cutToBudget(text, size, tokensByLength);
    const figures = [{ message: 0, what: 'text', amount: compareLengths(text, short) } as const];
    return renderer.text(
      { ...section.info, cut: 'cut to its share of the window', figures },
      short,
    );
  });
}
