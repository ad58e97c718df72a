import type * as vscode from 'vscode';
import { notShown } from '../attachments/content';
import { getAttachments } from '../attachments/references';
import { readTurnBefore } from '../../record/earlierTurns';
import type { ToldRound } from '../../record/history';
import { abbreviate, omitted } from '../../util/cut';
import { sumTokens } from '../planner/planAttachments';
import {
  earlierTurnTokens,
  leastTokens,
  type EarlierTurnBlock,
  type EarlierTurnPlan,
} from '../planner/planHistory';
import { present, type Section } from '../Section';
import type { SectionRenderer } from '../SectionRenderer';
import { ATTACHED_AGAIN, questionText } from '../wording';
import { Attachment, cutsText, renderAttachments } from './Attachment';
import { cutRounds, hasLongResult } from './cutRounds';
import { findCuts } from './figures';

const CUT = 'cut, as this one turn would take over half the room for history';

/** An earlier question, with its attachments and its response. */
export class EarlierTurn implements EarlierTurnBlock {
  /** All but the attachments. */
  readonly conversation: Section;
  /** All of it, whole. */
  readonly sections: readonly Section[];
  /** A plan might cut it, so its parts are counted one by one. */
  readonly isLarge: boolean;

  private constructor(
    readonly start: number,
    label: string,
    private readonly rounds: readonly ToldRound[],
    readonly attachments: readonly Attachment[],
    private readonly renderer: SectionRenderer,
  ) {
    this.conversation = renderer.rounds({ kind: 'history', label }, rounds);
    this.sections = [...attachments.map(({ whole }) => whole), this.conversation];
    this.isLarge = leastTokens(this, renderer.window) < earlierTurnTokens(this);
  }

  /**
   * Reads the turn that ends before the index `end`.
   *
   * @param number Its place in the chat, from 1.
   * @param attachedLater The keys of the attachments of later turns. This turn's are added.
   */
  static async read(
    entries: vscode.ChatContext['history'],
    end: number,
    number: number,
    attachedLater: Set<unknown>,
    renderer: SectionRenderer,
  ): Promise<EarlierTurn> {
    const { start, request, rounds: storedRounds } = readTurnBefore(entries, end);
    const rounds = storedRounds.map((round, nth) => renderer.ids.nameRound(round, start, nth));
    const label = `Earlier turn ${number}${request ? `: "${abbreviate(request.prompt)}"` : ''}`;
    if (!request) return new EarlierTurn(start, label, rounds, [], renderer);

    // Files are read as they are now, so a second copy would add nothing.
    const references = getAttachments(request.references);
    const own = references.filter(({ key }) => !attachedLater.has(key));
    const notes = references
      .filter(({ key }) => attachedLater.has(key))
      .map(({ label }) => notShown(label, ATTACHED_AGAIN));
    for (const { key } of own) attachedLater.add(key);
    rounds.unshift({ text: '', calls: [], feedback: [...notes, questionText(request)] });
    const place = { kind: 'history', turn: start } as const;
    const attachments = own.length ? await Attachment.readAll(own, place, renderer) : [];
    return new EarlierTurn(start, label, rounds, attachments, renderer);
  }

  get tokens(): number {
    return this.conversation.tokens;
  }

  /** Whether a plan leaves something of this turn for `read_more` to read. */
  isCutBy({ allowance, attachments }: EarlierTurnPlan): boolean {
    const cutsResults = allowance < this.tokens && hasLongResult(this.rounds);
    return cutsResults || cutsText(this.attachments, attachments);
  }

  render(plan: EarlierTurnPlan): readonly Section[] | Promise<Section[]> {
    return earlierTurnTokens(this, plan) < sumTokens(this.sections)
      ? this.cut(plan)
      : this.sections;
  }

  private async cut({ allowance, attachments }: EarlierTurnPlan): Promise<Section[]> {
    const { renderer, conversation } = this;
    const [attached, cut] = await Promise.all([
      renderAttachments(this.attachments, attachments, renderer),
      renderer.cutToFit(conversation, allowance, (size) => this.cutConversation(size)),
    ]);
    return present(...attached.sections, cut);
  }

  /** With very many rounds even their markers are too much, so only the question and the last stay. */
  private async cutConversation(size: number): Promise<Section> {
    const { renderer } = this;
    const [first, ...later] = this.rounds as [ToldRound, ...ToldRound[]];
    for (let kept = later.length; ; kept = Math.floor(kept / 2)) {
      const gone = later.length - kept;
      const gap = gone ? [{ text: '', calls: [], feedback: [omitted(gone, 'round')] }] : [];
      const some = [first, ...gap, ...later.slice(gone)];
      const rounds = await cutRounds(some, size, renderer.hintFor);

      const figures = findCuts(some, rounds);
      const message = (first.feedback?.length ?? 1) + first.calls.length;
      const amount = { sent: kept, of: later.length, unit: 'round' } as const;
      if (gone) figures.unshift({ message, what: 'text', amount });
      const section = renderer.rounds({ ...this.conversation.info, cut: CUT, figures }, rounds);
      if (section.size <= size * 1.05 || !kept) return section;
    }
  }
}
