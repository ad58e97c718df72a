import { shareFairly } from '../../util/fit';
import { LEFT_OUT, sumTokens, WHOLE, type Block } from './shares';

export interface AttachmentPlan {
  /** The allowance of each attachment. It is empty if all are whole. */
  each: readonly number[];
  /** The allowance of them all, with the note that counts those that are left out. */
  total: number;
}

export const ALL_WHOLE: AttachmentPlan = { each: [], total: WHOLE };

/** With less than this, an attachment has hardly room for its name. */
const MIN_ATTACHMENT_TOKENS = 100;
const NOTE_TOKENS = 40;

/** Cuts the largest attachments first. If there is no room even to name them all, the last ones go. */
export function planAttachments(attachments: readonly Block[], room: number): AttachmentPlan {
  if (!attachments.length || sumTokens(attachments) <= room) return ALL_WHOLE;
  const total = Math.max(0, Math.floor(room));

  const needs: number[] = [];
  let least = NOTE_TOKENS;
  for (const { tokens } of attachments) {
    least += Math.min(tokens, MIN_ATTACHMENT_TOKENS);
    if (least > total && needs.length) break;
    needs.push(tokens);
  }
  const note = needs.length < attachments.length ? NOTE_TOKENS : 0;
  const shares = shareFairly(needs, total - note);
  return { each: attachments.map((_, index) => shares[index] ?? LEFT_OUT), total };
}

export const attachmentTokens = (attachments: readonly Block[], plan: AttachmentPlan): number =>
  Math.min(sumTokens(attachments), plan.total);
