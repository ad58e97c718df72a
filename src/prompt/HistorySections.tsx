import type * as vscode from 'vscode';
import { notShown } from '../elements/readDocument';
import { RoundMessages } from '../elements/RoundMessages';
import { isRequestTurn, isResponseTurn, roundsOfResponse, type ToldRound } from '../record/history';
import { AttachmentSections, cutAttachments } from './AttachmentSections';
import { cutDownSize, isHuge } from './huge';
import { attachmentsOf, type Attachment, type AttachmentReader } from './readAttachment';
import { cutRounds } from './cutRounds';
import { tokensOf, type Section, type SectionInfo } from './Section';
import type { Tally } from './Tally';
import type { SectionRenderer } from './SectionRenderer';
import { questionText } from './wording';

/** A question with its attachments and its response. */
interface EarlierTurn {
  whole: Section[];
  /** Renders a form that takes a quarter of the window. */
  cutDown(): Promise<Section[] | undefined>;
  cut?: Promise<Section[] | undefined>;
  /** How many entries of the history come before it. */
  start: number;
}

export interface TakenHistory {
  /** Oldest first. */
  sections: Section[];
  /** The sections of the newest turn. */
  latest: Section[];
  /** How many requests and responses were left out. */
  dropped: number;
}

/** Earlier turns, rendered once each, newest first, and only as far back as they are asked for. */
export class HistorySections {
  private readonly turns: EarlierTurn[] = [];
  private readonly shown: Set<unknown>;

  constructor(
    private readonly entries: vscode.ChatContext['history'],
    attachedNow: readonly Attachment[],
    private readonly reader: AttachmentReader,
    private readonly renderer: SectionRenderer,
  ) {
    this.shown = new Set(attachedNow.map(({ key }) => key));
  }

  get none(): TakenHistory {
    return { sections: [], latest: [], dropped: this.entries.length };
  }

  async latest(): Promise<Section[]> {
    return (this.turns[0] ?? (await this.renderNext()))?.whole ?? [];
  }

  /** Adds the newest turns to a tally, whole, for as long as they fit the window. */
  async take(tally: Tally): Promise<TakenHistory> {
    const { window } = this.renderer;
    const taken: Section[][] = [];
    for (let turn; (turn = this.turns[taken.length] ?? (await this.renderNext()));) {
      let form: Section[] | undefined = turn.whole;
      if (!tally.addWithin(form, window) && !(await tally.countAndAdd(form, window))) {
        // A turn that could never fit would otherwise hide itself, and all before it, for good.
        form = isHuge(tokensOf(form), window) ? await (turn.cut ??= turn.cutDown()) : undefined;
        if (!form || !(await tally.countAndAdd(form, window))) break;
      }
      taken.push(form);
    }
    return {
      sections: taken.toReversed().flat(),
      latest: taken[0] ?? [],
      dropped: this.turns[taken.length - 1]?.start ?? this.entries.length,
    };
  }

  private async renderNext(): Promise<EarlierTurn | undefined> {
    const { entries, renderer } = this;
    const end = this.turns.at(-1)?.start ?? entries.length;
    if (!end) return undefined;
    let start = end - 1;
    while (start > 0 && !isRequestTurn(entries[start]!)) start--;

    const [first] = entries.slice(start, end).filter(isRequestTurn);
    const rounds: ToldRound[] = entries
      .slice(start, end)
      .filter(isResponseTurn)
      .flatMap(roundsOfResponse);
    const attachments: AttachmentSections[] = [];
    if (first) {
      const notes: string[] = [];
      for (const one of attachmentsOf(first.references)) {
        // Files are read as they are now, so a second copy would add nothing.
        if (this.shown.has(one.key)) notes.push(notShown(one.label, 'it is attached again below'));
        else {
          attachments.push(await AttachmentSections.render(one, 'history', this.reader, renderer));
        }
        this.shown.add(one.key);
      }
      rounds.unshift({ text: '', calls: [], feedback: [...notes, questionText(first)] });
    }

    const info: SectionInfo = { kind: 'history', label: `History entry ${start + 1}` };
    const turn: EarlierTurn = {
      start,
      whole: [
        ...attachments.map((a) => a.whole),
        await renderer.render(info, <RoundMessages rounds={rounds} />),
      ],
      cutDown: () => this.cutDown(info, rounds, attachments),
    };
    this.turns.push(turn);
    return turn;
  }

  private async cutDown(
    info: SectionInfo,
    rounds: ToldRound[],
    attachments: AttachmentSections[],
  ): Promise<Section[] | undefined> {
    const { renderer } = this;
    const budget = cutDownSize(renderer.window);
    const attached = await cutAttachments(attachments, budget / 2, renderer.count);
    const cut = 'cut, as this one turn is larger than half the window';
    const fit = (some: ToldRound[]): Promise<Section | undefined> =>
      renderer.within(budget - tokensOf(attached), async (aim) =>
        renderer.render(
          { ...info, cut },
          <RoundMessages rounds={await cutRounds(some, aim, renderer.count)} />,
        ),
      );
    // With very many rounds even their markers are too much: keep the question and the last ones.
    for (let keep = rounds.length - 1; keep >= 0; keep = keep ? Math.floor(keep / 2) : -1) {
      const section = await fit([rounds[0]!, ...rounds.slice(rounds.length - keep)]);
      if (section) return [...attached, section];
    }
    return undefined;
  }
}
