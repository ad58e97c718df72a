import type * as vscode from 'vscode';
import { IMAGE_TOKENS, MESSAGE_TOKENS } from '../../providers/costs';
import { readTurnBefore, type EarlierTurn } from '../../record/earlierTurns';
import { isRequestTurn } from '../../record/history';
import type { PromptRound } from '../../record/rounds';
import { compact } from '../../util/collections';
import { abbreviate, omitted } from '../../util/cut';
import { estimateTokens } from '../../util/tokens';
import type { AttachmentReader, ReadAttachment, Reference } from '../attachments/AttachmentReader';
import { notShown } from '../attachments/content';
import { getAttachments } from '../attachments/references';
import { alignment, blockTokens, leastTokens, type HistoryBlockPlan } from '../planner/planHistory';
import { SHARES, sumTokens } from '../planner/shares';
import { countSections, type Section } from '../Section';
import type { SectionRenderer } from '../SectionRenderer';
import { ATTACHED_AGAIN, questionText, TURNS_LEFT_OUT } from '../wording';
import { Attachment, cutsText, renderAttachments, worthCounting } from './Attachment';
import { cutRounds, hasLongResult } from './cutRounds';

/** For text that is not counted yet. It overestimates, so that few turns are read and then dropped. */
const BYTES_PER_TOKEN = 3;

interface Context {
  reader: AttachmentReader;
  /** Those of this turn. */
  attachments: readonly ReadAttachment[];
  /** Where the last request began its history. A block begins there too. */
  start?: number;
}

/** The earlier turns of a chat. Each is read once, and only as far back as the window could reach. */
export class History {
  /** Newest first. */
  readonly turns: HistoryBlock[] = [];
  /** A summary stands for the entries before this index. */
  floor = 0;
  readonly end: number;
  /** Tells the model that turns are left out. */
  readonly note: Section;
  /** How many of the blocks are counted. */
  private counted = 0;
  /** By key, the hash of each attachment that a later turn shows. */
  private readonly shownLater = new Map<unknown, string | undefined>();
  /** For each index of the history, how many questions come before it. */
  private readonly questions = [0];

  constructor(
    private readonly entries: vscode.ChatContext['history'],
    private readonly context: Context,
    private readonly renderer: SectionRenderer,
  ) {
    this.end = entries.length;
    this.note = renderer.text({ kind: 'history', label: 'A note on history' }, TURNS_LEFT_OUT);
    for (const { key, content } of context.attachments) this.shownLater.set(key, content.hash);
    entries.forEach((entry, index) =>
      this.questions.push(this.questions[index]! + Number(!index || isRequestTurn(entry))),
    );
  }

  /** Reads the turns after a summary. Its `end` comes from a record, which may be damaged. */
  async readAfter(end = 0): Promise<void> {
    this.floor = Math.max(0, Math.min(Math.floor(end) || 0, this.end));
    await this.read();
  }

  /** Counts what has been read, side by side, and reads on if that leaves room. */
  async count(): Promise<void> {
    const { count, window } = this.renderer;
    while (this.counted < this.turns.length) {
      const sections = this.turns
        .slice(this.counted)
        .flatMap((one) => [one.conversation, ...worthCounting(one.attachments, window)]);
      const couldBeWhole = sections.filter(({ lowerBound }) => lowerBound <= window);
      await countSections([this.note, ...couldBeWhole], count);
      this.counted = this.turns.length;
      await this.read();
    }
  }

  turnsBetween(from: number, to: number): number {
    return this.questions[to]! - this.questions[from]!;
  }

  /** Reads blocks until they look as if they fill the window. */
  private async read(): Promise<void> {
    const { window } = this.renderer;
    let [tokens, end] = [0, this.end];
    for (let index = 0; end > this.floor && tokens <= window; index++) {
      const block = (this.turns[index] ??= await this.readBlock(end));
      tokens += leastTokens(block, window) / (index < this.counted ? 1 : BYTES_PER_TOKEN);
      end = block.start;
    }
  }

  /**
   * The block that ends before the index `end`. Short turns share a block, so that a long chat takes
   * few counts. The newest turn is a block alone, and so is one that a plan might cut.
   */
  private async readBlock(end: number): Promise<HistoryBlock> {
    const { entries, renderer, context } = this;
    const blockSize = renderer.window * SHARES.historyBlock;
    const rounds: PromptRound[] = [];
    let [start, size, question] = [end, 0, ''];
    let shown: Reference[] = [];

    for (let isFull = false; !isFull;) {
      const turn = readTurnBefore(entries, start);
      const references = getAttachments(turn.request?.references, turn.attachments);
      const own = references.filter((one) => !this.isShownLater(one));
      const tokens = estimateTurn(turn);
      const isAlone = start === this.end || tokens > blockSize || own.length > 0;
      if (isAlone && start < end) break;

      const notes = references
        .filter((one) => !own.includes(one))
        .map(({ label }) => notShown(label, ATTACHED_AGAIN));
      const feedback = turn.request && [...notes, questionText(turn.request)];
      rounds.unshift(
        ...(feedback ? [{ text: '', calls: [], feedback }] : []),
        ...turn.rounds.map((round, nth) => renderer.ids.nameRound(round, turn.start, nth)),
      );
      [start, size, shown, question] = [turn.start, size + tokens, own, turn.request?.prompt ?? ''];
      // Whether a block begins at a turn depends on that turn alone. So the chat's next turn has the
      // same blocks, and finds their counts in the cache.
      const begins = alignment(start) * tokens >= blockSize || start === context.start;
      isFull = isAlone || begins || start <= this.floor || size > 3 * blockSize;
    }

    const read = await Promise.all(shown.map((one) => context.reader.readEarlier(one)));
    for (const { key, content } of read) this.shownLater.set(key, content.hash);
    const attachments = await Attachment.renderAll(read, 'history', start, renderer);
    const [first, last] = [this.turnsBetween(0, start) + 1, this.turnsBetween(0, end)];
    const label =
      first < last
        ? `Earlier turns ${first} to ${last}`
        : `Earlier turn ${first}${question && `: "${abbreviate(question)}"`}`;
    return new HistoryBlock(start, last - first + 1, label, rounds, attachments, renderer);
  }

  /** A file is shown once. An editor's text is the same only if its hash says so. */
  private isShownLater({ key, source, recorded }: Reference): boolean {
    if (!this.shownLater.has(key)) return false;
    if (source !== 'editor' && recorded?.text === undefined) return true;
    return !!recorded?.hash && recorded.hash === this.shownLater.get(key);
  }
}

/** An earlier turn, or several short ones, which are never cut. `tokens` is without attachments. */
class HistoryBlock {
  /** All but the attachments. */
  readonly conversation: Section;
  /** All of it, whole. */
  private readonly sections: readonly Section[];

  /** @param start The index of its first entry in the chat's history. */
  constructor(
    readonly start: number,
    readonly questions: number,
    label: string,
    private readonly rounds: readonly PromptRound[],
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
    return compact(...attached.sections, cut);
  }

  /** With very many rounds even their markers are too much, so only the question and the last stay. */
  private async cutConversation(size: number): Promise<Section> {
    const { renderer } = this;
    const [first, ...later] = this.rounds as [PromptRound, ...PromptRound[]];
    for (let kept = later.length; ; kept = Math.floor(kept / 2)) {
      const gone = later.length - kept;
      const gap = gone ? [{ text: '', calls: [], feedback: [omitted(gone, 'round')] }] : [];
      const rounds = await cutRounds([first, ...gap, ...later.slice(gone)], size, renderer.hintFor);
      const cut = 'cut, as this one turn would take over half the room for history';
      const section = renderer.rounds({ ...this.conversation.info, cut }, rounds);
      if (section.size <= size * 1.05 || !kept) return section;
    }
  }
}

/** About what a turn costs without its attachments. */
function estimateTurn({ request, rounds }: EarlierTurn): number {
  let tokens = MESSAGE_TOKENS + estimateTokens(request?.prompt ?? '');
  for (const { text, calls } of rounds) {
    tokens += MESSAGE_TOKENS + estimateTokens(text);
    for (const { input, result, images = [] } of calls) {
      tokens += MESSAGE_TOKENS + estimateTokens(input) + estimateTokens(result);
      tokens += images.length * IMAGE_TOKENS;
    }
  }
  return tokens;
}
