import type * as vscode from 'vscode';
import { MESSAGE_TOKENS } from '../../providers/costs';
import { readTurnBefore } from '../../record/earlierTurns';
import { isRequestTurn } from '../../record/history';
import { estimateTokens } from '../../util/tokens';
import { Cost, countCosts } from '../Cost';
import { sumTokens } from '../planner/planAttachments';
import { leastTokens, roundness, type HistoryBlocks } from '../planner/planHistory';
import type { Section } from '../Section';
import type { SectionRenderer } from '../SectionRenderer';
import { TURNS_LEFT_OUT } from '../wording';
import { worthCounting } from './Attachment';
import { EarlierTurn } from './EarlierTurn';

/** Neighbouring turns, newest first, that take one count together. A large turn is a group alone. */
type Group = EarlierTurn[];

/** A group has about this many bytes for each token of the window, so a dozen fill it. */
const GROUP_SIZE = 1 / 3;
/** A low guess for text that is not counted yet, so that little is read and counted in vain. */
const BYTES_PER_TOKEN = 3;

const listSections = (turns: readonly EarlierTurn[]): Section[] =>
  turns.flatMap(({ sections }) => sections);

/** The earlier turns of a chat. Each is read once, and only as far back as the window could reach. */
export class History implements HistoryBlocks {
  /** Newest first. */
  readonly turns: EarlierTurn[] = [];
  floor = 0;
  readonly end: number;
  readonly note: Section;
  private readonly groups: Group[] = [];
  private readonly counted = new Set<Group>();
  private readonly attachedLater: Set<unknown>;
  private unreadTurns: number;
  private questions?: { from: number; to: number; amount: number };

  constructor(
    private readonly entries: vscode.ChatContext['history'],
    attachedNow: readonly { key: unknown }[],
    private readonly renderer: SectionRenderer,
  ) {
    this.end = entries.length;
    this.unreadTurns = this.turnsBetween(0, this.end);
    this.note = renderer.text({ kind: 'history', label: 'A note on history' }, TURNS_LEFT_OUT);
    this.attachedLater = new Set(attachedNow.map(({ key }) => key));
  }

  /** Reads the turns that a summary up to `end` leaves. It comes from a record, which can say anything. */
  async readAfter(end = 0): Promise<void> {
    this.floor = Math.max(0, Math.min(Math.floor(end) || 0, this.end));
    await this.read();
    await this.countFrom(this.floor);
  }

  /** Counts what has been read, side by side, and reads on for as long as that leaves room. */
  async count(): Promise<void> {
    for (let open; (open = this.groups.filter((group) => !this.counted.has(group))).length;) {
      await Promise.all(open.map((group) => this.countGroup(group)));
      await this.read();
    }
  }

  /**
   * Within a group that was counted, each turn has only a share of the sum. This makes the sum exact
   * for the turns from `start` on, and tells whether that took a count.
   */
  async countFrom(start: number): Promise<boolean> {
    const index = this.groups.findIndex((group) => group.at(-1)!.start < start);
    const older = this.groups[index];
    if (!older || older[0]!.start < start || !this.counted.has(older)) return false;

    const total = sumTokens(listSections(older));
    const amount = older.findIndex((turn) => turn.start < start);
    const newer = older.splice(0, amount);
    this.groups.splice(index, 0, newer);
    await this.countGroup(newer);
    Cost.divide(total - sumTokens(listSections(newer)), listSections(older));
    return true;
  }

  /** How many questions there are between two indexes. It reads no response. */
  turnsBetween(from: number, to: number): number {
    if (this.questions?.from !== from || this.questions.to !== to) {
      let amount = 0;
      for (let i = from; i < to; i++) if (i === from || isRequestTurn(this.entries[i]!)) amount++;
      this.questions = { from, to, amount };
    }
    return this.questions.amount;
  }

  /** About the tokens between two indexes, without attachments. It reads every turn there. */
  tokensBetween(from: number, to: number): number {
    let tokens = 0;
    for (let end = to; end > from;) {
      const { start, request, rounds } = readTurnBefore(this.entries, end);
      const texts = rounds.flatMap(({ text, calls }) => [
        text,
        ...calls.map(({ input, result }) => input + result),
      ]);
      for (const text of [request?.prompt ?? '', ...texts]) {
        tokens += MESSAGE_TOKENS + estimateTokens(text);
      }
      end = start;
    }
    return tokens;
  }

  /** How many of the oldest entries have not been read. */
  private get unread(): number {
    return this.turns.at(-1)?.start ?? this.end;
  }

  /** Reads turns until they look as if they fill the window. */
  private async read(): Promise<void> {
    if (this.unread <= this.floor) return;
    let tokens = this.groups.reduce((sum, group) => sum + this.guessTokens(group), 0);
    while (this.unread > this.floor && tokens <= this.renderer.window) {
      for (const group of await this.readGroup()) tokens += this.guessTokens(group);
    }
  }

  /**
   * Reads one group, and the large turn that ends it if one does. Whether a group ends on a turn
   * depends on that turn alone, so the next turn of the chat finds the same groups in the cache.
   */
  private async readGroup(): Promise<Group[]> {
    const { entries, attachedLater, renderer, floor } = this;
    const [small, large]: [Group, Group] = [[], []];
    for (let bytes = 0; this.unread > floor && bytes < renderer.window;) {
      const turn = await EarlierTurn.read(
        entries,
        this.unread,
        this.unreadTurns,
        attachedLater,
        renderer,
      );
      this.unreadTurns -= this.turnsBetween(turn.start, this.unread);
      this.turns.push(turn);
      (turn.isLarge ? large : small).push(turn);
      const size = sumTokens(turn.sections);
      bytes += size;
      if (turn.isLarge || roundness(turn.start) * size >= renderer.window * GROUP_SIZE) break;
    }
    const groups = [small, large].filter(({ length }) => length);
    this.groups.push(...groups);
    return groups;
  }

  private guessTokens(group: Group): number {
    const tokens = group.reduce((sum, turn) => sum + leastTokens(turn, this.renderer.window), 0);
    return this.counted.has(group) ? tokens : tokens / BYTES_PER_TOKEN;
  }

  private async countGroup(group: Group): Promise<void> {
    const { count, window } = this.renderer;
    const [turn] = group as [EarlierTurn];
    if (turn.isLarge) {
      const own = turn.conversation.lowerBound <= window ? [turn.conversation] : [];
      await countCosts([...own, ...worthCounting(turn.attachments, window)], count);
    } else await Cost.countTogether(listSections(group), count);
    this.counted.add(group);
  }
}
