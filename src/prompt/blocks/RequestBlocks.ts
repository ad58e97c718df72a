import type { RenderedElement } from '../participant';
import { sumTokens } from '../planner/planAttachments';
import type { Blocks } from '../planner/planPrompt';
import { present, type Section } from '../Section';
import type { SectionRenderer } from '../SectionRenderer';
import type { Attachment } from './Attachment';
import type { History } from './History';
import type { Round } from './Round';

/** Everything that one request could hold, each part rendered whole, in the order that it is sent. */
export interface RequestBlocks {
  renderer: SectionRenderer;
  tools: Section;
  guidance?: Section;
  instructions: readonly Attachment[];
  summary?: { section: Section; text: string };
  historyNote: Section;
  history: History;
  /** The summary stands for the entries of the history before this index. */
  floor: number;
  /** The participant's prompt, as a string or as an element. */
  persona?: Section;
  element?: RenderedElement | 'pending';
  attachments: readonly Attachment[];
  toolSets?: Section;
  question: Section;
  /** The longest note that could stand for rounds which are left out. */
  roundsNote: Section;
  rounds: readonly Round[];
  closing?: Section;
  /** The tokens that repairs will add to the request. */
  overhead: number;
}

export const requiredSections = (blocks: RequestBlocks): Section[] =>
  present(blocks.tools, blocks.persona, blocks.toolSets, blocks.question, blocks.closing);

/** The blocks as the planner sees them. */
export function toCosts(blocks: RequestBlocks): Blocks {
  const { element, history, floor } = blocks;
  return {
    required: sumTokens(requiredSections(blocks)) + blocks.overhead,
    guidance: blocks.guidance?.tokens ?? 0,
    instructions: blocks.instructions,
    summary: blocks.summary?.section.tokens ?? 0,
    history: { turns: history.turns, floor, end: history.length, note: blocks.historyNote.tokens },
    element: element === 'pending' ? element : (element?.section.tokens ?? 0),
    attachments: blocks.attachments,
    rounds: blocks.rounds,
    roundsNote: blocks.roundsNote.tokens,
  };
}
