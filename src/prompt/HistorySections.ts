import { earlierTurnBefore } from '../record/earlierTurns';
import { isRequestTurn } from '../record/history';
import { BYTES_PER_TOKEN, exactTokens, tokensOf } from './Cost';
import { bytesOf, EarlierTurn, type Entries, type Form } from './EarlierTurn';
import { needsMore, roundness, turnsToSend } from './historyStart';
import type { HistoryFrom, HistoryRoom, Reach } from './historyStart';
import type { Attachment, AttachmentReader } from '../attachments/readAttachment';
import type { Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';
import { HUGE, SLIGHT } from './shares';
import { LEFT_OUT } from './wording';

/** The history of one request, oldest first. */
export interface TakenHistory extends Form, Required<HistoryFrom> {
  /** About the tokens of the newest turn. */
  latest: number;
}

/** Turns are counted in blocks of about this many bytes for each token of the window. */
const BLOCK = 1 / 3;

/** Earlier turns, read once each, newest first, and only as far back as the window reaches. */
export class HistorySections {
  private readonly turns: EarlierTurn[] = [];
  private readonly blocks = new Map<string, Form>();
  private readonly shown: Set<unknown>;
  private leftOut?: { from: number; to: number; turns: number };
  /** What has been counted so far, by which the rest is guessed. */
  private readonly sample = { bytes: BYTES_PER_TOKEN, tokens: 1 };

  constructor(
    private readonly entries: Entries,
    attachedNow: readonly Attachment[],
    private readonly reader: AttachmentReader,
    private readonly renderer: SectionRenderer,
  ) {
    this.shown = new Set(attachedNow.map(({ key }) => key));
  }

  /** All turns, whole and not counted, unless some have been left out or they look too large. */
  async all({ floor, start = floor }: HistoryFrom): Promise<TakenHistory | undefined> {
    if (start > floor) return undefined;
    let [amount, bytes] = [0, 0];
    for (let turn; (turn = this.turns[amount] ?? (await this.readNext(floor))); amount++) {
      if (turn.start < floor) break;
      bytes += turn.bytes;
      if (bytes > this.renderer.window * BYTES_PER_TOKEN) return undefined;
    }
    const forms: Form[] = [];
    for (const block of this.blocksOf(amount)) forms.push(await this.formOf(block));
    return this.taken(forms, amount, floor);
  }

  /** The newest turns, within a limit. Their costs are exact. */
  async take(from: HistoryFrom, limit: number, reserve: number): Promise<TakenHistory> {
    const { window, count } = this.renderer;
    const room = { ...from, window, limit, reserve };
    const note = await this.renderer.text(
      { kind: 'history', label: 'A note on history' },
      LEFT_OUT,
    );

    // Turns are chosen by guesses, and each count improves those, until all that is chosen is counted.
    for (let most = Infinity; ;) {
      const reaches = await this.reaches(room);
      const isAll = (amount: number): boolean => reaches[amount]!.start <= from.floor;
      if (!isAll(reaches.length - 1) || reaches.at(-1)!.tokens > limit || most < Infinity) {
        await exactTokens([note], count);
      }
      const amount = Math.min(most, turnsToSend(room, reaches, note.tokens));
      const blocks = this.blocksOf(amount);
      const forms = await this.counted(blocks, room);
      if (!forms) continue;

      let spare = limit - tokensOf(forms.flatMap(({ costs }) => costs));
      const isTold = !isAll(amount) && (amount > 0 || note.tokens <= spare);
      if (isTold) spare -= note.tokens;
      if (spare < 0 && amount) {
        most = amount - 1;
        continue;
      }
      for (const [i, [turn]] of blocks.entries()) {
        const whole = turn!.isLarge ? await turn!.whole() : forms[i]!;
        const extra = tokensOf(whole.costs) - tokensOf(forms[i]!.costs);
        if (extra <= spare) [forms[i], spare] = [whole, spare - extra];
      }
      return this.taken(forms, amount, from.floor, isTold ? note : undefined);
    }
  }

  /** The tokens of the newest turn, if it is large. */
  async latest(floor: number): Promise<number> {
    const turn = this.turns[0] ?? (await this.readNext(floor));
    return turn?.isLarge ? tokensOf((await turn.whole()).costs) : 0;
  }

  /** How many questions there are between two indexes. It reads no response. */
  turnsBetween(from: number, to: number): number {
    const known = this.leftOut?.from === from && this.leftOut.to === to;
    if (known) return this.leftOut!.turns;
    let turns = 0;
    for (let i = from; i < to; i++) if (i === from || isRequestTurn(this.entries[i]!)) turns++;
    this.leftOut = { from, to, turns };
    return turns;
  }

  /** About the tokens between two indexes, without attachments. It reads every turn there. */
  tokensBetween(from: number, to: number): number {
    let bytes = 0;
    for (let end = to; end > from;) {
      const { start, request, rounds } = earlierTurnBefore(this.entries, end);
      bytes += bytesOf([{ text: request?.prompt ?? '', calls: [] }, ...rounds]);
      end = start;
    }
    return Math.round(this.guess(bytes));
  }

  private guess(bytes: number): number {
    return (bytes * this.sample.tokens) / this.sample.bytes;
  }

  private async readNext(floor: number): Promise<EarlierTurn | undefined> {
    const { entries, shown, reader, renderer } = this;
    const end = this.turns.at(-1)?.start ?? entries.length;
    if (end <= floor) return undefined;
    await renderer.pacer.pause();
    const turn = await EarlierTurn.read(entries, end, shown, reader, renderer);
    this.turns.push(turn);
    return turn;
  }

  private async reaches(room: HistoryRoom): Promise<Reach[]> {
    let reach: Reach = { start: this.entries.length, tokens: 0, isCounted: true };
    const reaches = [reach];
    while (needsMore(room, reaches)) {
      const turn = this.turns[reaches.length - 1] ?? (await this.readNext(room.floor))!;
      // A summary that ends inside a turn takes that turn with it.
      if (turn.start < room.floor) {
        reach.start = room.floor;
        break;
      }
      const counted = turn.isLarge
        ? tokensOf((await this.leastOf(turn, room)).costs)
        : turn.counted;
      const tokens = reach.tokens + (counted ?? this.guess(turn.bytes));
      const isCounted = reach.isCounted && counted !== undefined;
      reaches.push((reach = { start: turn.start, tokens, isCounted }));
    }
    return reaches;
  }

  /** The form of a large turn by which older turns get their chance. */
  private async leastOf(turn: EarlierTurn, { window, limit }: HistoryRoom): Promise<Form> {
    // Only two sizes, so that a cut stays the same from one request to the next.
    const span = limit >= window / 2 ? window : window / 2;
    const whole = await turn.whole();
    // A follow-up most often refers to the turn before it.
    const most = Math.max(Math.min(span * HUGE, limit * (1 - SLIGHT)), limit - window * SLIGHT);
    return turn === this.turns[0] && tokensOf(whole.costs) <= most ? whole : turn.cutDown(span);
  }

  /**
   * The newest turns in blocks, each of which takes one count. Whether a block begins with a turn
   * depends on that turn alone, so the next turn makes the same blocks, and finds their counts.
   */
  private blocksOf(amount: number): EarlierTurn[][] {
    const blocks: EarlierTurn[][] = [];
    let open: EarlierTurn[] | undefined;
    for (const turn of this.turns.slice(0, amount)) {
      if (!open || turn.isLarge) blocks.push((open = []));
      open.push(turn);
      const isFirst = roundness(turn.start) * turn.bytes >= this.renderer.window * BLOCK;
      if (isFirst || turn.isLarge) open = undefined;
    }
    return blocks;
  }

  private async formOf(block: readonly EarlierTurn[]): Promise<Form> {
    const key = `${block[0]!.start}/${block.length}`;
    let form = this.blocks.get(key);
    if (!form) {
      form = await EarlierTurn.together(block.toReversed(), this.renderer);
      this.blocks.set(key, form);
    }
    return form;
  }

  /** The forms of some blocks, or `undefined` if a count has just taught something new. */
  private async counted(
    blocks: readonly EarlierTurn[][],
    room: HistoryRoom,
  ): Promise<Form[] | undefined> {
    const forms: Form[] = [];
    for (const block of blocks) {
      if (block[0]!.isLarge) {
        forms.push(await this.leastOf(block[0]!, room));
        continue;
      }
      const form = await this.formOf(block);
      forms.push(form);
      if (!form.costs[0]!.loose && block.every(({ counted }) => counted !== undefined)) continue;
      const tokens = await exactTokens(form.costs, this.renderer.count);
      const bytes = block.reduce((sum, turn) => sum + turn.bytes, 0);
      for (const turn of block) turn.counted = (tokens * turn.bytes) / (bytes || 1);
      this.sample.bytes += bytes;
      this.sample.tokens += tokens;
      return undefined;
    }
    return forms;
  }

  private taken(forms: Form[], amount: number, floor: number, note?: Section): TakenHistory {
    const all = note ? [...forms, { sections: [note], costs: [note] }] : forms;
    const [newest] = amount ? this.turns : [];
    return {
      sections: all.toReversed().flatMap(({ sections }) => sections),
      costs: all.flatMap(({ costs }) => costs),
      floor,
      start: this.turns[amount - 1]?.start ?? this.entries.length,
      latest: newest?.isLarge ? tokensOf(forms[0]!.costs) : (newest?.bytes ?? 0),
    };
  }
}
