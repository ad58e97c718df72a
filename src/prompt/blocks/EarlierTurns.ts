import type { ToldRound } from '../../record/history';
import { omitted } from '../../util/cut';
import { sumTokens } from '../planner/planAttachments';
import { blockTokens, type HistoryBlock, type HistoryBlockPlan } from '../planner/planHistory';
import { present, type Section } from '../Section';
import type { SectionRenderer } from '../SectionRenderer';
import { cutsText, renderAttachments, type Attachment } from './Attachment';
import { cutRounds, findCuts, hasLongResult } from './cutRounds';

const CUT = 'cut, as this one turn would take over half the room for history';

/** An earlier question with its attachments and its response, or several short ones. */
export class EarlierTurns implements HistoryBlock {
  /** All but the attachments. */
  readonly conversation: Section;
  /** All of it, whole. */
  private readonly sections: readonly Section[];

  constructor(
    readonly start: number,
    readonly questions: number,
    label: string,
    private readonly rounds: readonly ToldRound[],
    readonly attachments: readonly Attachment[],
    private readonly renderer: SectionRenderer,
  ) {
    this.conversation = renderer.rounds({ kind: 'history', label }, rounds);
    this.sections = [...attachments.map(({ whole }) => whole), this.conversation];
  }

  get tokens(): number {
    return this.conversation.tokens;
  }

  /** Whether a plan leaves something of this turn for `read_more` to read. */
  isCutBy({ allowance, attachments }: HistoryBlockPlan): boolean {
    const cutsResults = allowance < this.tokens && hasLongResult(this.rounds);
    return cutsResults || cutsText(this.attachments, attachments);
  }

  render(plan: HistoryBlockPlan): readonly Section[] | Promise<Section[]> {
    return blockTokens(this, plan) < sumTokens(this.sections) ? this.cut(plan) : this.sections;
  }

  private async cut({ allowance, attachments }: HistoryBlockPlan): Promise<Section[]> {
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
