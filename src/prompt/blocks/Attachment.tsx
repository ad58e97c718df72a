import { UserMessage } from '@vscode/prompt-tsx';
import { renderRaw } from '../../elements/renderRaw';
import { Tag } from '../../elements/Tag';
import { takesPdfs } from '../../providers/capabilities';
import { omitUndefined, type RecordedAttachment } from '../../record/format';
import { compact } from '../../util/collections';
import { cutMiddle, omitted } from '../../util/cut';
import { MAX_CHARS_PER_TOKEN, shareFairly } from '../../util/fit';
import { CHARS_PER_TOKEN } from '../../util/tokens';
import type { ReadAttachment } from '../attachments/AttachmentReader';
import { notShown } from '../attachments/content';
import { isLocation, isUri } from '../attachments/uris';
import type { AttachmentPlan } from '../planner/planAttachments';
import { LEFT_OUT, SHARES, WHOLE } from '../planner/shares';
import { countSections, type Section } from '../Section';
import type { SectionRenderer } from '../SectionRenderer';
import { NO_ROOM, STANDING } from '../wording';

/** Why an attachment of each kind is cut. The user's standing instructions count as guidance. */
const CUT = {
  guidance: 'cut, as it would take over half the room in the window',
  attachment: 'cut, as the window has no room for all of it',
  history: "cut to the share of the window that an earlier turn's attachments get",
};
const NO_IMAGES = 'it is an image, which cannot be sent to this model';
const TREE_CUT = "cut to the share of the window that a folder's tree gets";

/** The names in a tree have fewer characters for each token than prose has. */
const TREE_CHARS_PER_TOKEN = 3;
/** About the size of the tag and the marker around a cut text. */
const FRAME_SIZE = 24;
/** A cut may fall this far short of its allowance, so that most take only one count. */
const TOLERANCE = 0.12;

type Kind = keyof typeof CUT;
const tagOf = (kind: Kind): string => (kind === 'guidance' ? 'instructions' : 'attachment');

/** Something that the user attached, as a message. The kinds are in `attachments/references.ts`. */
export class Attachment {
  whole!: Section;
  /** The id by which `read_more` reads it, if it is a text. */
  readonly id?: string;

  private constructor(
    private readonly attached: ReadAttachment,
    readonly kind: Kind,
    name: string,
    private readonly renderer: SectionRenderer,
  ) {
    const { text } = attached.content;
    if (text !== undefined) this.id = renderer.ids.claimAt(name, name, text);
  }

  /** @param turn The index of the history at which their turn starts. */
  static async renderAll(
    all: readonly ReadAttachment[],
    kind: Kind,
    turn: number,
    renderer: SectionRenderer,
  ): Promise<Attachment[]> {
    const { window } = renderer;
    const attachments: Attachment[] = [];
    for (const [index, attached] of all.entries()) {
      const name = `${tagOf(kind)}_${turn}_${index + 1}`;
      const one = new Attachment(attached, kind, name, renderer);
      one.whole = attached.content.isTree
        ? await one.show(window * SHARES.folderTree * TREE_CHARS_PER_TOKEN, TREE_CUT)
        : await one.show(window * MAX_CHARS_PER_TOKEN, CUT[kind]);
      attachments.push(one);
    }
    return attachments;
  }

  get tokens(): number {
    return this.whole.tokens;
  }

  /** `undefined` if there is not even room for a note. */
  async render(allowance: number): Promise<Section | undefined> {
    if (allowance === LEFT_OUT) return undefined;
    const cut = (size: number): Promise<Section> =>
      this.show((size - FRAME_SIZE) * CHARS_PER_TOKEN, CUT[this.kind], false);
    return this.renderer.cutToFit(this.whole, allowance, cut, TOLERANCE);
  }

  /** @param section The form in which it is sent, if it is. */
  toRecord(section?: Section): RecordedAttachment {
    const { stored, content } = this.attached;
    const { problem, cut, amount } = section?.info ?? { problem: NO_ROOM };
    const refusal = content.image && this.renderer.request.refusesImages ? NO_IMAGES : undefined;
    const reason = content.problem ?? problem ?? refusal;
    const sent = !section ? 'leftOut' : reason ? 'note' : cut ? 'cut' : 'whole';
    return omitUndefined({ ...stored, sent, reason, amount });
  }

  private async show(length: number, why: string, takesMedia = true): Promise<Section> {
    const { renderer, kind } = this;
    const { label, description, value, content, warning = '' } = this.attached;
    const maxLength = Math.max(0, Math.floor(length));
    // VS Code's description of an instructions file tells the model to fetch it.
    let intro = kind === 'guidance' ? STANDING : '';
    if (!intro && description) intro = `${cutMiddle(description, maxLength >> 1)}\n`;

    const hint = this.id ? renderer.hintFor(this.id) : undefined;
    const room = maxLength - intro.length - warning.length;
    let shown = room > 0 && content.show(room, hint, takesPdfs(renderer.request.model));
    if (!shown || (shown.media && !takesMedia)) {
      const text = compact(notShown(label, NO_ROOM), hint?.(1)).join(' ');
      shown = { text, cut: true, problem: NO_ROOM };
    }

    const { problem } = shown;
    const text = intro + (problem ? '' : warning) + shown.text;
    const { messages } = await renderRaw(
      <UserMessage>
        <Tag name={chooseTag(tagOf(kind), text)}>{text}</Tag>
        {shown.media}
      </UserMessage>,
    );
    const isReferenced = !problem && kind !== 'history' && (isUri(value) || isLocation(value));
    const cut = shown.cut && { cut: why, amount: shown.amount };
    const references = isReferenced ? [value] : [];
    return renderer.convert({ kind, label, problem, references, ...cut }, messages);
  }
}

/** Counting is slow, so it is skipped for attachments that are too long to be sent whole anyway. */
export function worthCounting(attachments: readonly Attachment[], window: number): Section[] {
  const wholes = attachments.map(({ whole }) => whole);
  const needs = wholes.map(({ lowerBound }) => lowerBound);
  const shares = shareFairly(needs, window);
  return wholes.filter(
    ({ info }, index) => shares[index] === needs[index] && (!info.cut || info.cut === TREE_CUT),
  );
}

/** Some attachments as their plan has them, with a note that counts any for which it has no room. */
export async function renderAttachments(
  attachments: readonly Attachment[],
  { each, total }: AttachmentPlan,
  renderer: SectionRenderer,
): Promise<{ sections: Section[]; each: (Section | undefined)[] }> {
  const rendered = await Promise.all(attachments.map((one, i) => one.render(each[i] ?? WHOLE)));
  const sections = compact(...rendered);
  const leftOut = attachments.length - sections.length;
  if (leftOut) {
    const info = { kind: attachments[0]!.kind, label: 'A note on attachments' };
    const note = renderer.text(info, omitted(leftOut, 'attachment'));
    if ((await countSections([...sections, note], renderer.count)) <= total) sections.push(note);
  }
  return { sections, each: rendered };
}

/** Whether a plan leaves something of these attachments for `read_more` to read. */
export const cutsText = (attachments: readonly Attachment[], { each }: AttachmentPlan): boolean =>
  attachments.some(
    ({ id, whole }, i) => id && (whole.info.cut || whole.tokens > (each[i] ?? WHOLE)),
  );

/** A tag that the text cannot close, so that the text needs no escaping and stays as it is. */
function chooseTag(base: string, text: string): string {
  const closers = text.matchAll(new RegExp(`</\\s*(${base}(-\\d+)?)`, 'gi'));
  const closed = new Set(Array.from(closers, ([, name]) => name!.toLowerCase()));
  let name = base;
  for (let n = 2; closed.has(name); n++) name = `${base}-${n}`;
  return name;
}
