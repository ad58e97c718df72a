import { worthCounting } from './blocks/Attachment';
import type { RequestBlocks } from './blocks/BlockCache';
import { countCosts } from './Cost';
import { extendPlan, planPrompt, type Plan, type PreviousPlan } from './planner/planPrompt';
import { PromptTooLargeError } from './PromptTooLargeError';
import { present, type Section } from './Section';

/**
 * Runs the planner on costs that are exact enough for its decision. Nothing is counted while the
 * upper bounds show that the previous request can simply grow.
 */
export async function countAndPlan(blocks: RequestBlocks, previous: PreviousPlan): Promise<Plan> {
  const { history, renderer } = blocks;
  const { window, count } = renderer;
  const extended = extendPlan(blocks, window, previous);
  if (extended) return extended;

  await Promise.all([history.count(), countCosts(findUncounted(blocks), count)]);
  for (;;) {
    const plan = planPrompt(blocks, window, previous);
    // The planner may have looked at forms of rounds that are new, or have split a group of turns.
    const uncounted = findUncounted(blocks);
    const [splitGroup] = await Promise.all([
      plan && history.countFrom(plan.history.start),
      countCosts(uncounted, count),
    ]);
    if (splitGroup || uncounted.length) continue;
    if (plan) return plan;

    const newest = blocks.rounds.at(-1);
    const least = newest && { info: newest.whole.info, tokens: newest.least };
    throw new PromptTooLargeError(present(...blocks.required, least), window);
  }
}

function findUncounted(blocks: RequestBlocks): Section[] {
  const { guidance, summary, history, rounds, roundsNote } = blocks;
  const { window } = blocks.renderer;
  const optional = present(guidance, summary).concat(
    history.end ? history.note : [],
    rounds.length > 1 ? roundsNote : [],
    worthCounting(blocks.instructions, window),
    worthCounting(blocks.attachments, window),
    rounds.filter(({ isCounted }) => !isCounted).flatMap(({ forms }) => forms),
  );
  return blocks.required
    .concat(optional.filter(({ lowerBound }) => lowerBound <= window))
    .filter(({ isCounted }) => !isCounted);
}
