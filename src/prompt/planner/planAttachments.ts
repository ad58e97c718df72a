import { shareFairly } from '../../util/fit';

/** A part of the prompt, as the planner sees it. */
export interface Block {
  /** What it costs whole. */
  readonly tokens: number;
}

/** A plan gives each block an allowance: the most tokens that it may take. These are the extremes. */
export const WHOLE = Infinity;
export const LEFT_OUT = 0;

export function sumTokens(blocks: readonly Block[]): number {
  let sum = 0;
  for (const { tokens } of blocks) sum += tokens;
  return sum;
}

export interface AttachmentsPlan {
  /** The allowance of each attachment. It is empty if all are whole. */
  each: readonly number[];
  /** The allowance of them all, with the note that counts those that are left out. */
  total: number;
}

export const ALL_WHOLE: AttachmentsPlan = { each: [], total: WHOLE };

/** With less than this, an attachment has hardly room for its name. */
const MIN_ATTACHMENT_TOKENS = 100;
const NOTE_TOKENS = 40;

/** Cuts the largest attachments first. If there is no room even to name them all, the last ones go. */
export function planAttachments(attachments: readonly Block[], room: number): AttachmentsPlan {
  if (!attachments.length || sumTokens(attachments) <= room) return ALL_WHOLE;
  const total = Math.max(0, Math.floor(room));

  const needs: number[] = [];
  let least = NOTE_TOKENS;
  for (const { tokens } of attachments) {
    least += Math.min(tokens, MIN_ATTACHMENT_TOKENS);
    if (least > total && needs.length) break;
    needs.push(tokens);
  }
  const shares = shareFairly(
    needs,
    needs.length < attachments.length ? total - NOTE_TOKENS : total,
  );
  return { each: attachments.map((_, index) => shares[index] ?? LEFT_OUT), total };
}

export const attachmentTokens = (attachments: readonly Block[], plan: AttachmentsPlan): number =>
  Math.min(sumTokens(attachments), plan.total);
