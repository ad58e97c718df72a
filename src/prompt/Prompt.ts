import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { MESSAGE_TOKENS } from '../providers/costs';
import type { ToldCall } from '../record/history';
import type { CountTokens } from '../util/fit';
import type { AppliedPlan } from './applyPlan';
import type { RequestBlocks } from './blocks/BlockCache';
import { Cost, countCostsIfOver, countCosts } from './Cost';
import { copyMessages } from './messages';
import { sumTokens } from './planner/planAttachments';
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

/** The prompt of one request, fitted to the window. */
export class Prompt {
  /** In the order that they are sent. */
  readonly sections: Section[];
  /** The entries of the history before `end` are not sent. No summary covers `turns` of them. */
  readonly leftOut: { end: number; turns: number };
  readonly window: number;
  readonly count: CountTokens;
  /** Has seen the render of the participant's element, if tracing is on. */
  readonly tracer?: ITracer;

  constructor(
    private readonly blocks: RequestBlocks,
    private readonly sent: AppliedPlan,
  ) {
    const { tools, persona, toolSets, question, closing, history, renderer } = blocks;
    this.sections = [tools].concat(
      sent.pinned,
      sent.history,
      present(persona, sent.element?.section),
      sent.attachments,
      present(toolSets, question),
      sent.rounds,
      present(closing),
    );
    const end = sent.historyStart;
    this.leftOut = { end, turns: history.turnsBetween(sent.floor, end) };
    ({ window: this.window, count: this.count } = renderer);
    this.tracer = sent.element?.tracer;
  }

  get missing(): Missing[] {
    const { history, guidance } = this.blocks;
    const { floor, historyStart, leftOutAttachments, leftOutRounds, pinned } = this.sent;
    const turns = (from: number, to: number, why: string): Missing => ({
      what: 'turn',
      amount: history.turnsBetween(from, to),
      why,
      tokens: () => history.tokensBetween(from, to),
    });
    const why = 'the window has no room';
    const missing: Missing[] = [
      turns(0, floor, 'a summary stands for them'),
      turns(floor, historyStart, 'the window filled up, and room was cleared for several requests'),
      { what: 'attachment', amount: leftOutAttachments, why },
      { what: 'round', amount: leftOutRounds.length, why, tokens: () => sumTokens(leftOutRounds) },
      { what: 'guidance', amount: guidance && !pinned.includes(guidance) ? 1 : 0, why },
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
    const { pinned, attachments, element } = this.sent;
    return [...pinned, ...attachments, element?.section].flatMap(
      (one) => one?.info.references ?? [],
    );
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
    const perCall = MESSAGE_TOKENS + blocks.renderer.traits.extraCallTokens;
    response.fixed = 2 * MESSAGE_TOKENS + calls.length * perCall;
    response.addText(text);
    response.addText(CLOSING.atLimit);
    for (const { id, name, input } of calls) response.addCall(id, name, input);

    const tools = nextTools ? toolsSection(nextTools) : blocks.tools;
    const { persona, toolSets, question } = blocks;
    const staying = present(tools, persona, toolSets, question, response, ...sent.pinned);
    const taken = await countCostsIfOver(staying, window * SHARES.negligible, count);
    const room = window - taken - (sent.element ? await sent.element.least() : 0);
    const history = Math.min(sumTokens(sent.history), window * SHARES.history);
    const spared =
      sumTokens(sent.attachments) + sumTokens(sent.rounds) + Math.max(history, sent.lastTurnTokens);
    return Math.floor(Math.max(0, room - spared, room * SHARES.contested));
  }
}
