import {
  attachmentTokens,
  LEFT_OUT,
  planAttachments,
  sumTokens,
  WHOLE,
  type AttachmentsPlan,
  type Block,
} from './planAttachments';
import { briefRoundsBudget, SHARES, tokensToClear } from './shares';

/** A response of the model in this turn, with the results of its calls. */
export interface RoundBlock extends Block {
  /** What it costs with each text shortened to a line. */
  readonly brief: number;
  /** What it costs with a marker in place of each text. */
  readonly least: number;
}

/** What this turn adds to its question. */
export interface TurnBlocks {
  attachments: readonly Block[];
  /** Oldest first. */
  rounds: readonly RoundBlock[];
  /** The longest note that could tell the model that rounds are left out. */
  roundsNote: Block;
}

export type RoundAllowance = number | 'brief';

export interface TurnPlan {
  attachments: AttachmentsPlan;
  rounds: readonly RoundAllowance[];
  hasRoundsNote: boolean;
}

export function turnTokens(blocks: TurnBlocks, plan: TurnPlan): number {
  let tokens = attachmentTokens(blocks.attachments, plan.attachments);
  blocks.rounds.forEach((round, index) => (tokens += roundTokens(round, plan.rounds[index]!)));
  return tokens + (plan.hasRoundsNote ? blocks.roundsNote.tokens : 0);
}

const roundTokens = (round: RoundBlock, allowance: RoundAllowance): number =>
  allowance === 'brief' ? round.brief : Math.min(round.tokens, allowance);

/** Attachments keep their earlier cut unless this many times as much room is now theirs. */
const WORTH_A_NEW_CUT = 1.25;

/**
 * Fits this turn's attachments and rounds into `room`. Older results shrink to a line and
 * attachments are cut, and only then are whole rounds left out.
 */
export function planRounds(
  blocks: TurnBlocks,
  window: number,
  room: number,
  previous: AttachmentsPlan,
): TurnPlan {
  const older = blocks.rounds.slice(0, -1);
  const newest = blocks.rounds.at(-1);
  const wanted = sumTokens(older) + sumTokens(blocks.attachments);

  let newestAllowance = WHOLE;
  if (newest && newest.tokens > room) {
    // A round that cannot be whole anyway leaves some room for what came before it.
    const spared = Math.min(wanted, room * SHARES.guaranteed);
    newestAllowance = Math.max(newest.least, Math.floor(room - spared));
    room -= newestAllowance;
  } else if (newest) {
    room -= newest.tokens;
    // More gives way than has to, so that the next rounds only add to this request.
    const typical = sumTokens(blocks.rounds) / blocks.rounds.length;
    const cleared = tokensToClear(window, typical, SHARES.maxClearedRounds);
    if (wanted > room) room -= Math.min(cleared, room * SHARES.contested);
  }

  const briefs = Math.min(sumBriefs(older), briefRoundsBudget(window));
  const share = Math.min(Math.max(room - sumTokens(older), room * SHARES.contested), room - briefs);
  const keepsCut = previous.total <= share && share <= previous.total * WORTH_A_NEW_CUT;
  const attachments = keepsCut ? previous : planAttachments(blocks.attachments, share);
  room -= attachmentTokens(blocks.attachments, attachments);

  const { rounds, hasRoundsNote } = planOlderRounds(older, blocks.roundsNote.tokens, window, room);
  return { attachments, rounds: newest ? [...rounds, newestAllowance] : [], hasRoundsNote };
}

const sumBriefs = (rounds: readonly RoundBlock[]): number =>
  rounds.reduce((sum, { brief }) => sum + brief, 0);

/** Leaves out the oldest rounds if even their lines are too much, and keeps the newest ones whole. */
function planOlderRounds(
  older: readonly RoundBlock[],
  note: number,
  window: number,
  room: number,
): Omit<TurnPlan, 'attachments'> {
  const rounds: RoundAllowance[] = older.map(() => 'brief');
  let [briefs, whole] = [sumBriefs(older), sumTokens(older)];
  let first = 0;
  const isOver = (): boolean =>
    briefs + (first ? note : 0) > room || (briefs > briefRoundsBudget(window) && whole > room);
  for (; first < older.length && isOver(); first++) {
    briefs -= older[first]!.brief;
    whole -= older[first]!.tokens;
    rounds[first] = LEFT_OUT;
  }

  const hasRoundsNote = first > 0 && note <= room;
  let spare = room - briefs - (hasRoundsNote ? note : 0);
  const cutSize = Math.floor(window * SHARES.oversizedCut);
  for (let index = older.length - 1; index >= first; index--) {
    const { tokens, brief } = older[index]!;
    if (tokens - brief <= spare) rounds[index] = WHOLE;
    else if (tokens > window * SHARES.oversized && brief < cutSize && cutSize < spare) {
      rounds[index] = cutSize;
    }
    spare -= roundTokens(older[index]!, rounds[index]!) - brief;
  }
  return { rounds, hasRoundsNote };
}
