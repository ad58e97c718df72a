import { Document, Image, UserMessage, type PromptPieceChild } from '@vscode/prompt-tsx';
import { Excerpt, growExcerpts } from '../elements/excerpt';
import { isLocation, isUri, notShown, oneLine } from '../elements/readDocument';
import { imageTokens } from '../elements/imageTokens';
import { Tag } from '../elements/Tag';
import { fitTree, textOfRuns, toRuns } from '../elements/treeFit';
import { toDataUrl } from '../record/image';
import { utf8Length } from '../text/bytes';
import { cutToBudget } from '../text/cut';
import { shareFairly, type CountTokens } from '../text/fit';
import type { Attachment, AttachmentReader, Content } from './readAttachment';
import { exactTokens, type Section, type SectionKind } from './Section';
import type { SectionRenderer } from './SectionRenderer';

/** The share of the window that a folder's tree may take: a tree has no natural end. */
const TREE_SHARE = 1 / 8;
/** For the message and its tag. */
const FRAME_TOKENS = 36;
const MORE_ENTRIES = '[… more entries omitted …]\n';

interface Shown {
  text: string;
  image?: PromptPieceChild;
  /** Some of the content is in it, and it is not just a note. */
  sent?: boolean;
  cut?: boolean;
}

/** An attachment as a message, whole or cut. */
export class AttachmentSections {
  whole!: Section;
  private lastCut?: { budget: number; section: Section };

  private constructor(
    private readonly attachment: Attachment,
    private readonly content: Content,
    private readonly kind: SectionKind,
    private readonly renderer: SectionRenderer,
  ) {}

  static async render(
    attachment: Attachment,
    kind: SectionKind,
    reader: AttachmentReader,
    renderer: SectionRenderer,
  ): Promise<AttachmentSections> {
    const content = await reader.read(attachment, renderer.window * TREE_SHARE, renderer.count);
    const sections = new AttachmentSections(attachment, content, kind, renderer);
    sections.whole = await sections.form(renderer.window);
    return sections;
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
    const { label, description, value } = this.attachment;
    const { count } = this.renderer;
    const intro = description ? `${await cutToBudget(description, budget / 2, count)}\n` : '';
    const room = budget - FRAME_TOKENS - Math.min(utf8Length(intro), budget / 2);
    const shown = (await show(this.content, label, room, this.renderer)) ?? {
      text: notShown(label, 'there is no room for it'),
      cut: true,
    };
    const text = intro + shown.text;
    const referenced = shown.sent && this.kind === 'attachment';
    return this.renderer.render(
      {
        kind: this.kind,
        label,
        cut: shown.cut ? 'cut, as the window has no room for all of it' : undefined,
        references: referenced && (isUri(value) || isLocation(value)) ? [value] : [],
      },
      <UserMessage>
        <Tag name={tagFor(text)}>{text}</Tag>
        {shown.image}
      </UserMessage>,
    );
  }
}

/** Cuts attachments, the largest first, so that together they fit a budget. */
export async function cutAttachments(
  attachments: readonly AttachmentSections[],
  budget: number,
  count: CountTokens,
): Promise<Section[]> {
  const wholes = attachments.map(({ whole }) => whole);
  await exactTokens(wholes, count);
  const shares = shareFairly(
    wholes.map(({ tokens }) => tokens),
    budget,
  );
  const sections = await Promise.all(attachments.map((one, i) => one.cut(shares[i]!)));
  return sections.filter((section) => section !== undefined);
}

async function show(
  content: Content,
  label: string,
  budget: number,
  { count, traits }: SectionRenderer,
): Promise<Shown | undefined> {
  switch (content.kind) {
    case 'missing':
      return { text: notShown(label, content.problem) };
    case 'text': {
      const text = await cutToBudget(content.text, budget, count);
      return { text, cut: text !== content.text };
    }
    case 'file': {
      const excerpt = new Excerpt(label, content.lines, { markEnd: true, note: content.note });
      await growExcerpts([excerpt], budget, count);
      return excerpt.shown && { text: excerpt.toString(), sent: true, cut: !excerpt.isWhole };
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
      if (!traits.takesPdfs || !traits.takesImages) {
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
function tagFor(text: string): string {
  const closers = text.matchAll(/<\/\s*(attachment(-\d+)?)/gi);
  const closed = new Set(Array.from(closers, ([, name]) => name!.toLowerCase()));
  let name = 'attachment';
  for (let n = 2; closed.has(name); n++) name = `attachment-${n}`;
  return name;
}
