import { Document, Image, UserMessage, type PromptPieceChild } from '@vscode/prompt-tsx';
import { Excerpt, growExcerpts } from '../attachments/excerpt';
import { isLocation, isUri, notShown, oneLine } from '../attachments/readDocument';
import { imageTokens } from '../elements/imageTokens';
import { Tag } from '../elements/Tag';
import { fitTree, textOfRuns, toRuns } from '../elements/treeFit';
import { toDataUrl } from '../record/image';
import { utf8Length } from '../text/bytes';
import { cutToBudget, omitted, type Hint } from '../text/cut';
import { shareFairly } from '../text/fit';
import { exactTokens, exactUpTo, tokensOf } from './Cost';
import { charactersOf } from './figures';
import type { Attachment, AttachmentReader, Content } from '../attachments/readAttachment';
import type { Figure, Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';
import { EVEN_SPLIT, TREE } from './shares';
import { STANDING } from './wording';

/** For the message and its tag. */
const FRAME_TOKENS = 36;
const MORE_ENTRIES = '[… more entries omitted …]\n';
/** Reads overlap, but a host can answer them all at once, and each is then decoded. */
const READS_AT_ONCE = 16;

/** The standing instructions go with the guidance. */
const ROLES = {
  guidance: { tag: 'instructions', cut: 'cut, as it would take over half the room in the window' },
  attachment: { tag: 'attachment', cut: 'cut, as the window has no room for all of it' },
  history: {
    tag: 'attachment',
    cut: "cut to the share of the window that an earlier turn's attachments get",
  },
};

interface Place {
  kind: keyof typeof ROLES;
  /** The index of the history at which its turn starts. */
  turn: number;
  nth: number;
}

interface Shown {
  text: string;
  image?: PromptPieceChild;
  /** Some of the content is in it, and it is not just a note. */
  sent?: boolean;
  cut?: boolean;
  amount?: Figure['amount'];
}

/** An attachment as a message, whole or cut. */
export class AttachmentSections {
  whole!: Section;
  private lastCut?: { budget: number; section: Section };
  /** Only a text can be read on. */
  private readonly id?: string;

  private constructor(
    private readonly attachment: Attachment,
    private readonly content: Content,
    readonly place: Place,
    private readonly renderer: SectionRenderer,
  ) {
    const id = `${ROLES[place.kind].tag}_${place.turn}_${place.nth + 1}`;
    if ('text' in content) this.id = renderer.ids.add(id, content.text);
  }

  static async render(
    attachment: Attachment,
    place: Place,
    reader: AttachmentReader,
    renderer: SectionRenderer,
  ): Promise<AttachmentSections> {
    const content = await reader.read(attachment, renderer.window * TREE, renderer.count);
    const sections = new AttachmentSections(attachment, content, place, renderer);
    sections.whole = await sections.form(renderer.window);
    return sections;
  }

  static async renderAll(
    attachments: readonly Attachment[],
    kind: Place['kind'],
    turn: number,
    reader: AttachmentReader,
    renderer: SectionRenderer,
  ): Promise<AttachmentSections[]> {
    const all: AttachmentSections[] = [];
    for (const [nth, one] of attachments.entries()) {
      if (nth % READS_AT_ONCE === 0) {
        const next = attachments.slice(nth, nth + READS_AT_ONCE);
        await Promise.all(
          next.map((it) => reader.read(it, renderer.window * TREE, renderer.count)),
        );
      }
      all.push(await AttachmentSections.render(one, { kind, turn, nth }, reader, renderer));
    }
    return all;
  }

  /** `undefined` if there is not even room for a note. */
  async cut(budget: number): Promise<Section | undefined> {
    if (this.whole.tokens <= budget) return this.whole;
    const last = this.lastCut;
    if (last && last.section.tokens <= budget && budget <= last.budget * 1.25) return last.section;
    // Slack lets this cut serve the next rounds too, so that their requests start the same way.
    const section = await this.renderer.within(budget, (aim) => this.form(aim * 0.95));
    this.lastCut = section && { budget, section };
    return section;
  }

  private async form(budget: number): Promise<Section> {
    const { renderer, content, id } = this;
    const { label, description, value } = this.attachment;
    const { kind } = this.place;
    const half = budget * EVEN_SPLIT;
    // VS Code's description of an instructions file tells the model to fetch it.
    let intro = kind === 'guidance' ? STANDING : '';
    if (!intro && description) intro = `${await cutToBudget(description, half, renderer.count)}\n`;
    const room = budget - FRAME_TOKENS - Math.min(utf8Length(intro), half);
    const hint = id ? renderer.hintFor(id) : undefined;
    const shown = (await show(content, label, room, renderer, hint)) ?? {
      text: notShown(label, 'there is no room for it') + (hint && room > 0 ? ` ${hint(1)}` : ''),
      cut: true,
    };
    const text = intro + shown.text;
    const referenced = shown.sent && kind !== 'history';
    const isTree = content.kind === 'folder' && budget === renderer.window;
    return renderer.render(
      {
        kind,
        label,
        ...(shown.cut && {
          cut: isTree
            ? "cut to the share of the window that a folder's tree gets"
            : ROLES[kind].cut,
          figures: [{ message: 0, what: 'attachment', amount: shown.amount }],
          hasMore: !!id,
        }),
        references: referenced && (isUri(value) || isLocation(value)) ? [value] : [],
      },
      <UserMessage>
        <Tag name={tagFor(ROLES[kind].tag, text)}>{text}</Tag>
        {shown.image}
      </UserMessage>,
    );
  }
}

/**
 * Cuts attachments, the largest first, so that together they fit a budget. If some have no room even
 * for their names, a note says how many.
 */
export async function cutAttachments(
  attachments: readonly AttachmentSections[],
  budget: number,
  renderer: SectionRenderer,
): Promise<Section[]> {
  const { count } = renderer;
  // What is plainly larger than its share is not counted whole. Shares only grow on the way.
  let left = budget;
  const wholes = attachments.map(({ whole }) => whole);
  for (const [served, whole] of wholes.toSorted((a, b) => a.tokens - b.tokens).entries()) {
    const share = left / (wholes.length - served);
    left -= Math.min(share, await exactUpTo([whole], share, count));
  }
  const shares = shareFairly(
    wholes.map(({ tokens }) => tokens),
    budget,
  );

  const sections: Section[] = [];
  for (const [i, one] of attachments.entries()) {
    const section = await one.cut(shares[i]!);
    if (section) sections.push(section);
  }
  await exactTokens(sections, count);
  for (let gone; (gone = attachments.length - sections.length); sections.pop()) {
    const info = { kind: attachments[0]!.place.kind, label: 'A note on attachments', isNote: true };
    const note = await renderer.text(info, omitted(gone, 'attachment'));
    if ((await exactTokens([note], count)) + tokensOf(sections) <= budget) {
      return [...sections, note];
    }
    if (!sections.length) break;
  }
  return sections;
}

async function show(
  content: Content,
  label: string,
  budget: number,
  { count, traits }: SectionRenderer,
  hint?: Hint,
): Promise<Shown | undefined> {
  switch (content.kind) {
    case 'missing':
      return { text: notShown(label, content.problem) };
    case 'text': {
      const text = await cutToBudget(content.text, budget, count, hint);
      return { text, cut: text !== content.text, amount: charactersOf(content.text, text) };
    }
    case 'file': {
      const excerpt = new Excerpt(label, content.lines, {
        markEnd: true,
        note: content.note,
        hint,
      });
      await growExcerpts([excerpt], budget, count);
      const amount = { sent: excerpt.linesShown, of: excerpt.lineCount, unit: 'line' } as const;
      return (
        excerpt.shown && { text: excerpt.toString(), sent: true, cut: !excerpt.isWhole, amount }
      );
    }
    case 'folder': {
      const heading = `# ${oneLine(label)}\n`;
      const room = budget - utf8Length(heading + MORE_ENTRIES);
      const fitted = await fitTree([content.tree.entries].values(), room, count);
      if (fitted.cut && !fitted.entries.length) return undefined;
      const cut = fitted.cut || content.tree.cut;
      const tree = textOfRuns(toRuns(fitted.entries)) + (cut ? MORE_ENTRIES : '');
      return { text: `${heading}\`\`\`\n${tree}\`\`\`\n`, sent: true, cut };
    }
    case 'pdf': {
      if (!traits.takesPdfs || traits.dialect.noImages) {
        return { text: notShown(label, 'it is a PDF, which cannot be sent to this model') };
      }
      if (budget < content.pdf.tokens) return undefined;
      const piece = <Document data={content.pdf.data} mediaType="application/pdf" />;
      return { text: `# ${oneLine(label)}\nThe PDF follows.`, image: piece, sent: true };
    }
    case 'image': {
      const { image } = content;
      const heading = `# ${oneLine(label)}\n`;
      if (typeof image === 'string') return { text: heading + image };
      if (budget < imageTokens(image.data)) return undefined;
      const piece = <Image src={toDataUrl(image)} mimeType={image.mimeType} />;
      return { text: `${heading}The image follows.`, image: piece, sent: true };
    }
  }
}

/** A tag that the text cannot close, so that the text needs no escaping and stays as it is. */
function tagFor(base: string, text: string): string {
  const closers = text.matchAll(new RegExp(`</\\s*(${base}(-\\d+)?)`, 'gi'));
  const closed = new Set(Array.from(closers, ([, name]) => name!.toLowerCase()));
  let name = base;
  for (let n = 2; closed.has(name); n++) name = `${base}-${n}`;
  return name;
}
