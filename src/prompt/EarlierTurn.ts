import type * as vscode from 'vscode';
import { notShown } from '../attachments/readDocument';
import { callTokens, IMAGE_TOKENS, MESSAGE_TOKENS } from '../providers/costs';
import { earlierTurnBefore } from '../record/earlierTurns';
import type { ToldRound } from '../record/history';
import { utf8Length } from '../text/bytes';
import { omitted } from '../text/cut';
import { AttachmentSections, cutAttachments } from './AttachmentSections';
import { BYTES_PER_TOKEN, Cost, exactTokens, exactUpTo, tokensOf } from './Cost';
import { cutRounds } from './cutRounds';
import { figuresOf } from './figures';
import { attachmentsOf, type AttachmentReader } from '../attachments/readAttachment';
import type { Section, SectionInfo } from './Section';
import type { SectionRenderer } from './SectionRenderer';
import { CUT_DOWN, EARLIER_ATTACHMENTS, HUGE } from './shares';
import { questionText } from './wording';

export type Entries = vscode.ChatContext['history'];

/** About the size of some rounds, with what is no text reckoned as the text that costs as much. */
export function bytesOf(rounds: readonly ToldRound[]): number {
  let [bytes, tokens] = [0, 0];
  for (const { text, calls, feedback = [] } of rounds) {
    bytes += utf8Length(text);
    tokens += MESSAGE_TOKENS;
    for (const note of feedback) bytes += utf8Length(note);
    for (const { id, input, result, images } of calls) {
      bytes += utf8Length(input) + utf8Length(result);
      tokens += MESSAGE_TOKENS + callTokens(id) + (images?.length ?? 0) * IMAGE_TOKENS;
    }
  }
  return bytes + tokens * BYTES_PER_TOKEN;
}

/** Some sections, and the costs that bound them together. */
export interface Form {
  sections: Section[];
  costs: Cost[];
}

/** A question with its attachments and its response. It is rendered only when it is to be sent. */
export class EarlierTurn {
  readonly bytes: number;
  /** It may have to be cut, so it is counted by itself. */
  readonly isLarge: boolean;
  /** Its part of the last count that took it in. */
  counted?: number;
  private rendered?: Promise<Section>;
  private measured?: Form;
  private cuts?: Map<number, Form>;

  private constructor(
    /** How many entries of the history come before it. */
    readonly start: number,
    private readonly rounds: readonly ToldRound[],
    private readonly attachments: readonly AttachmentSections[],
    private readonly renderer: SectionRenderer,
  ) {
    const attached = tokensOf(attachments.map(({ whole }) => whole));
    this.bytes = bytesOf(rounds) + attached;
    const span = renderer.window / 2;
    this.isLarge = this.bytes > span * HUGE || attached > span * EARLIER_ATTACHMENTS;
  }

  /** @param shown The keys of the attachments of later turns. This turn's are added. */
  static async read(
    entries: Entries,
    end: number,
    shown: Set<unknown>,
    reader: AttachmentReader,
    renderer: SectionRenderer,
  ): Promise<EarlierTurn> {
    const { start, request, rounds: told } = earlierTurnBefore(entries, end);
    const rounds = told.map((round, nth) => renderer.ids.name(round, start, nth));
    const attachments: AttachmentSections[] = [];
    if (request) {
      const notes: string[] = [];
      for (const [i, one] of attachmentsOf(request.references).entries()) {
        // Files are read as they are now, so a second copy would add nothing.
        if (shown.has(one.key)) notes.push(notShown(one.label, 'it is attached again below'));
        else {
          const place = { kind: 'history', turn: start, nth: i } as const;
          attachments.push(await AttachmentSections.render(one, place, reader, renderer));
        }
        shown.add(one.key);
      }
      rounds.unshift({ text: '', calls: [], feedback: [...notes, questionText(request)] });
    }
    return new EarlierTurn(start, rounds, attachments, renderer);
  }

  /** Some neighbouring turns, oldest first, in as few renders and counts as they can take. */
  static async together(turns: readonly EarlierTurn[], renderer: SectionRenderer): Promise<Form> {
    const sections: Section[] = [];
    for (let from = 0, to; from < turns.length; from = to) {
      for (to = from + 1; turns[to]?.attachments.length === 0;) to++;
      const run = turns.slice(from, to);
      for (const { whole } of run[0]!.attachments) sections.push(whole);
      const rounds = run.flatMap((turn) => turn.rounds);
      const rest = run.length === 1 ? run[0]!.rest() : renderer.rounds(run[0]!.info, rounds);
      sections.push(await rest);
    }
    return { sections, costs: [Cost.joined(sections)] };
  }

  private get info(): SectionInfo {
    return { kind: 'history', label: `History from entry ${this.start + 1}` };
  }

  /** All but its attachments. */
  private rest(): Promise<Section> {
    return (this.rendered ??= this.renderer.rounds(this.info, this.rounds));
  }

  /** All of it, counted unless it is plainly larger than the window. */
  async whole(): Promise<Form> {
    if (this.measured) return this.measured;
    const sections = [...this.attachments.map(({ whole }) => whole), await this.rest()];
    const costs = [...sections.slice(0, -1), Cost.joined(sections.slice(-1))];
    await exactUpTo(costs, this.renderer.window, this.renderer.count);
    return (this.measured = { sections, costs });
  }

  /**
   * A form that doesn't hide the turns before it. Large attachments are cut first, and the rest
   * only if it is still huge.
   *
   * @param span The tokens that the shares are taken of.
   */
  async cutDown(span: number): Promise<Form> {
    const form = this.cuts?.get(span) ?? (await this.cut(span));
    (this.cuts ??= new Map()).set(span, form);
    return form;
  }

  private async cut(span: number): Promise<Form> {
    const { count } = this.renderer;
    const whole = await this.whole();
    const rest = whole.costs.at(-1)!;
    await exactUpTo([rest], span, count);
    const share = Math.floor(Math.max(span * EARLIER_ATTACHMENTS, span * CUT_DOWN - rest.tokens));
    const attached = await cutAttachments(this.attachments, share, this.renderer);
    if (tokensOf(attached) + rest.tokens <= span * HUGE) {
      return { sections: [...attached, whole.sections.at(-1)!], costs: [...attached, rest] };
    }
    const section = await this.cutRounds(Math.floor(span * CUT_DOWN) - tokensOf(attached));
    if (!section) return whole;
    await exactTokens([section], count);
    return { sections: [...attached, section], costs: [...attached, section] };
  }

  private async cutRounds(budget: number): Promise<Section | undefined> {
    const { renderer } = this;
    const [first, ...later] = this.rounds;
    const cut = 'cut, as this one turn would take over half the room for history';
    // With very many rounds even their markers are too much: keep the question and the last ones.
    for (let keep = later.length; keep >= 0; keep = keep ? Math.floor(keep / 2) : -1) {
      const gone = later.length - keep;
      const gap = gone ? [{ text: '', calls: [], feedback: [omitted(gone, 'round')] }] : [];
      const some = [first!, ...gap, ...later.slice(gone)];
      const section = await renderer.within(budget, async (aim) => {
        const rounds = await cutRounds(some, aim, renderer);
        const { figures, hasMore } = figuresOf(some, rounds);
        const message =
          (first!.feedback?.length ?? 0) + first!.calls.length + Number(!first!.feedback);
        const amount = { sent: keep, of: later.length, unit: 'round' } as const;
        const all = gone ? [{ message, what: 'text', amount } as const, ...figures] : figures;
        return renderer.rounds({ ...this.info, cut, figures: all, hasMore }, rounds);
      });
      if (section) return section;
    }
    return undefined;
  }
}
