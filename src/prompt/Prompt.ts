import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { MESSAGE_TOKENS } from '../providers/costs';
import type { RecordedAttachment } from '../record/format';
import type { ToldCall } from '../record/history';
import { cutToBudget } from '../util/cut';
import type { CountTokens } from '../util/fit';
import { tokensByLength } from '../util/tokens';
import { renderAttachments } from './blocks/Attachment';
import type { RequestBlocks } from './blocks/BlockCache';
import { compareLengths } from './blocks/cutRounds';
import { renderLeftOutRounds } from './blocks/Round';
import { Cost, countCostsIfOver, countCosts } from './Cost';
import { copyMessages } from './messages';
import type { RenderedElement } from './participant';
import { LEFT_OUT, sumTokens } from './planner/planAttachments';
import type { Plan } from './planner/planPrompt';
import { SHARES } from './planner/shares';
import { present, toolsSection, type Section } from './Section';
import { CLOSING } from './wording';

/** Something that a request lacks altogether. A section that is only cut says so itself. */
export interface Missing {
  what: 'turn' | 'attachment' | 'round' | 'guidance';
  amount: number;
  why: string;
  /** About what it would have cost. For turns this reads them all, so ask only if somebody looks. */
  tokens?(): number;
}

/** The blocks that a plan decides on, in the forms that it gives them. */
interface Sent {
  /** The guidance, the standing instructions and the summary. */
  pinned: Section[];
  history: Section[];
  lastTurn: readonly Section[];
  attachments: Section[];
  recorded: RecordedAttachment[];
  rounds: Section[];
}

/** The prompt of one request, fitted to the window. */
export class Prompt {
  /** In the order that they are sent. */
  readonly sections: Section[];
  readonly tools: readonly vscode.LanguageModelChatTool[];
  /** What the model gets of each of this turn's attachments. */
  readonly attachments: RecordedAttachment[];
  /** The entries of the history before `end` are not sent. No summary covers `turns` of them. */
  readonly leftOut: { end: number; turns: number };
  readonly window: number;
  readonly count: CountTokens;
  /** Has seen the render of the participant's element, if tracing is on. */
  readonly tracer?: ITracer;
  private readonly element?: RenderedElement;
  private readonly floor: number;

  /** Renders each block in the form that the plan allows it. The cuts are made side by side. */
  static async render(blocks: RequestBlocks, plan: Plan): Promise<Prompt> {
    const { renderer, history } = blocks;
    const first = plan.rounds.lastIndexOf(LEFT_OUT) + 1;
    const [instructions, summary, turns, attachments, rounds] = await Promise.all([
      renderAttachments(blocks.instructions, plan.instructions, renderer),
      blocks.summary && cutSummary(blocks, plan.summary),
      resolveAll(plan.history.turns.map((one, index) => history.turns[index]!.render(one))),
      renderAttachments(blocks.attachments, plan.attachments, renderer),
      resolveAll(blocks.rounds.slice(first).map((one, i) => one.render(plan.rounds[first + i]!))),
    ]);
    if (plan.hasRoundsNote) {
      rounds.unshift(renderLeftOutRounds(blocks.rounds.slice(0, first), renderer));
    }
    const guidance = plan.guidance === LEFT_OUT ? undefined : blocks.guidance;
    return new Prompt(blocks, plan, {
      pinned: present(guidance, ...instructions.sections, summary),
      history: (plan.history.hasNote ? [history.note] : []).concat(...turns.toReversed()),
      lastTurn: turns[0] ?? [],
      attachments: attachments.sections,
      recorded: blocks.attachments.map((one, index) => one.toRecord(attachments.each[index])),
      rounds,
    });
  }

  private constructor(
    private readonly blocks: RequestBlocks,
    private readonly plan: Plan,
    private readonly sent: Sent,
  ) {
    const { tools, persona, element, toolSets, question, closing, history, renderer } = blocks;
    this.element = element === 'pending' ? undefined : element;
    this.sections = [tools.section].concat(
      sent.pinned,
      sent.history,
      present(persona, this.element?.section),
      sent.attachments,
      present(toolSets, question),
      sent.rounds,
      present(closing),
    );
    this.tools = tools.list;
    this.attachments = sent.recorded;
    this.floor = history.floor;
    const end = plan.history.start;
    this.leftOut = { end, turns: history.turnsBetween(history.floor, end) };
    ({ window: this.window, count: this.count } = renderer);
    this.tracer = this.element?.tracer;
  }

  get missing(): Missing[] {
    const { blocks, plan, floor } = this;
    const turns = (from: number, to: number, why: string): Missing => ({
      what: 'turn',
      amount: blocks.history.turnsBetween(from, to),
      why,
      tokens: () => blocks.history.tokensBetween(from, to),
    });
    const attachments = this.attachments.filter(({ sent }) => sent === 'leftOut');
    const rounds = blocks.rounds.filter((_, index) => plan.rounds[index] === LEFT_OUT);
    const why = 'the window has no room';
    const missing: Missing[] = [
      turns(0, floor, 'a summary stands for them'),
      turns(
        floor,
        this.leftOut.end,
        'the window filled up, and room was cleared for several requests',
      ),
      { what: 'attachment', amount: attachments.length, why },
      { what: 'round', amount: rounds.length, why, tokens: () => sumTokens(rounds) },
      { what: 'guidance', amount: blocks.guidance && plan.guidance === LEFT_OUT ? 1 : 0, why },
    ];
    return missing.filter(({ amount }) => amount);
  }

  /** About what the request costs, without asking the model. */
  get estimatedTokens(): number {
    return Math.round(this.sections.reduce((sum, { estimate }) => sum + estimate, 0));
  }

  countTokens(): Promise<number> {
    return countCosts(this.sections, this.count);
  }

  /** New objects each time, as a repair, a provider or a wrapper may change them. */
  messages(): vscode.LanguageModelChatMessage[] {
    return copyMessages(this.sections);
  }

  references(): (vscode.Uri | vscode.Location)[] {
    const { pinned, attachments } = this.sent;
    const sections = present(...pinned, ...attachments, this.element?.section);
    return sections.flatMap(({ info }) => info.references ?? []);
  }

  /**
   * The tokens that the results of a response to this prompt can share. It spares the history's share
   * and the earlier rounds while it can, and is at least half of what they could give up.
   *
   * @param nextTools The tools of the next request, if they are not those of this one.
   */
  async roomForResults(
    text: string,
    calls: readonly Pick<ToldCall, 'id' | 'name' | 'input'>[],
    nextTools?: readonly vscode.LanguageModelChatTool[],
  ): Promise<number> {
    const { window, count, blocks, sent } = this;
    const response = new Cost();
    const perCall = MESSAGE_TOKENS + (blocks.renderer.traits.extraCallTokens ?? 0);
    response.fixed = 2 * MESSAGE_TOKENS + calls.length * perCall;
    response.addText(text);
    response.addText(CLOSING.atLimit);
    for (const { id, name, input } of calls) response.addCall(id, name, input);

    const tools = nextTools ? toolsSection(nextTools) : blocks.tools.section;
    const { persona, toolSets, question } = blocks;
    const staying = present(tools, persona, toolSets, question, response, ...sent.pinned);
    const taken = await countCostsIfOver(staying, window * SHARES.negligible, count);
    const room = window - taken - (this.element ? await this.element.least() : 0);
    const history = Math.min(sumTokens(sent.history), window * SHARES.history);
    const ofTurn = sumTokens(sent.attachments) + sumTokens(sent.rounds);
    const spared = ofTurn + Math.max(history, sumTokens(sent.lastTurn));
    return Math.floor(Math.max(0, room - spared, room * SHARES.contested));
  }
}

/** Nearly all blocks are ready at once, and a promise for each would cost more than all the rest. */
const resolveAll = <T>(items: (T | Promise<T>)[]): T[] | Promise<T[]> =>
  items.some((item) => item instanceof Promise) ? Promise.all(items) : (items as T[]);

function cutSummary({ summary, renderer }: RequestBlocks, allowance: number) {
  const { text, info } = summary!;
  return renderer.cutToFit(summary!, allowance, async (size) => {
    const short = await cutToBudget(text, size, tokensByLength);
    const figures = [{ message: 0, what: 'text', amount: compareLengths(text, short) } as const];
    return renderer.text({ ...info, cut: 'cut to its share of the window', figures }, short);
  });
}
