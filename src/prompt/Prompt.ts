import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { MESSAGE_TOKENS } from '../providers/costs';
import type { RecordedAttachment } from '../record/format';
import type { PromptCall } from '../record/rounds';
import { compact } from '../util/collections';
import { cutToBudget } from '../util/cut';
import type { CountTokens } from '../util/fit';
import { tokensByLength } from '../util/tokens';
import { renderAttachments } from './blocks/Attachment';
import { renderLeftOutRounds } from './blocks/Round';
import { copyMessages } from './messages';
import { blockTokens } from './planner/planHistory';
import type { Blocks, Plan } from './planner/planPrompt';
import { LEFT_OUT, SHARES, sumTokens } from './planner/shares';
import { countSections, Section, type SectionInfo } from './Section';
import type { SectionRenderer } from './SectionRenderer';
import { CLOSING } from './wording';

/** The prompt of one request, fitted to the window. */
export class Prompt {
  readonly tools: readonly vscode.LanguageModelChatTool[];
  /** The entries of the history before `end` are not sent. No summary covers `turns` of them. */
  readonly leftOut: { end: number; turns: number };
  /** How many things the request lacks altogether. A section that is only cut says so itself. */
  readonly missing: Record<'summarized' | 'turns' | 'attachments' | 'rounds' | 'guidance', number>;
  readonly window: number;
  readonly count: CountTokens;
  /** prompt-tsx's trace of the participant's element, if tracing is on. */
  readonly tracer?: ITracer;

  /** Renders each block in the form that the plan allows it. The cuts are made side by side. */
  static async render(blocks: Blocks, plan: Plan): Promise<Prompt> {
    const { renderer, history, element } = blocks;
    const first = plan.rounds.lastIndexOf(LEFT_OUT) + 1;
    const [instructions, summary, turns, attachments, rounds] = await Promise.all([
      renderAttachments(blocks.instructions, plan.instructions, renderer),
      blocks.summary && cutSummary(blocks.summary, plan.summary, renderer),
      resolveAll(plan.history.turns.map((one, index) => history.turns[index]!.render(one))),
      renderAttachments(blocks.attachments, plan.attachments, renderer),
      resolveAll(blocks.rounds.slice(first).map((one, i) => one.render(plan.rounds[first + i]!))),
    ]);
    const sections = compact(
      renderer.tools(blocks.tools),
      plan.guidance === LEFT_OUT ? undefined : blocks.guidance,
      ...instructions.sections,
      summary,
      plan.history.hasNote ? history.note : undefined,
      ...turns.toReversed().flat(),
      blocks.promptText,
      element?.section,
      ...attachments.sections,
      ...blocks.question,
      plan.hasRoundsNote ? renderLeftOutRounds(blocks.rounds.slice(0, first), renderer) : undefined,
      ...rounds,
      blocks.closing,
    );
    const recorded = blocks.attachments.map((one, i) => one.toRecord(attachments.each[i]));
    return new Prompt(sections, recorded, blocks, plan);
  }

  private constructor(
    /** In the order that they are sent. */
    readonly sections: readonly Section[],
    /** What the model gets of each of this turn's attachments. */
    readonly attachments: RecordedAttachment[],
    private readonly blocks: Blocks,
    private readonly plan: Plan,
  ) {
    const { history } = blocks;
    const end = plan.history.start;
    this.tools = blocks.tools;
    this.leftOut = { end, turns: history.turnsBetween(history.floor, end) };
    this.missing = {
      summarized: history.turnsBetween(0, history.floor),
      turns: this.leftOut.turns,
      attachments: attachments.filter(({ sent }) => sent === 'leftOut').length,
      rounds: plan.rounds.lastIndexOf(LEFT_OUT) + 1,
      guidance: blocks.guidance && plan.guidance === LEFT_OUT ? 1 : 0,
    };
    ({ window: this.window, count: this.count } = blocks.renderer);
    this.tracer = blocks.element?.tracer;
  }

  /** About what the request costs, without asking the model. */
  get estimatedTokens(): number {
    return Math.round(this.sections.reduce((sum, { estimate }) => sum + estimate, 0));
  }

  countTokens(): Promise<number> {
    return countSections(this.sections, this.count);
  }

  /** New objects each time, as a repair, a provider or a wrapper may change them. */
  messages(): vscode.LanguageModelChatMessage[] {
    return copyMessages(this.sections);
  }

  references(): (vscode.Uri | vscode.Location)[] {
    return this.sections.flatMap(({ info }) => info.references ?? []);
  }

  /**
   * The tokens that the results of a response to this prompt may have together: what is free beside
   * history's share, the attachments and the earlier rounds, or at least half of the room that the
   * results compete for with those.
   *
   * @param nextTools The tools of the next request, if they are not those of this one.
   */
  async roomForResults(
    text: string,
    calls: readonly Pick<PromptCall, 'id' | 'name' | 'input'>[],
    nextTools = this.tools,
  ): Promise<number> {
    const { window, count, blocks } = this;
    const { renderer, promptText, question, element, history } = blocks;
    const response = new Section({ kind: 'round', label: 'The response' });
    const perCall = MESSAGE_TOKENS + (renderer.request.extraCallTokens ?? 0);
    response.fixed = 2 * MESSAGE_TOKENS + calls.length * perCall;
    response.texts.add(text, CLOSING.atLimit);
    for (const { id, name, input } of calls) response.addCall(id, name, input);

    const sent = (...kinds: SectionInfo['kind'][]): Section[] =>
      this.sections.filter(({ info }) => kinds.includes(info.kind));
    const required = compact(renderer.tools(nextTools), promptText, response, ...question);
    const staying = [...required, ...sent('guidance', 'summary')];
    const taken = await countSections(staying, count, window * SHARES.negligible);
    const room = window - taken - ((await element?.least()) ?? 0);

    const [lastPlan] = this.plan.history.turns;
    const lastTurn = lastPlan ? blockTokens(history.turns[0]!, lastPlan) : 0;
    const share = Math.min(sumTokens(sent('history')), window * SHARES.history);
    const spared = sumTokens(sent('attachment', 'round')) + Math.max(share, lastTurn);
    return Math.floor(Math.max(0, room - spared, room * SHARES.contested));
  }
}

/** `Promise.all` makes a promise for each of hundreds of blocks, though few are ever cut. */
const resolveAll = <T>(items: (T | Promise<T>)[]): T[] | Promise<T[]> =>
  items.some((item) => item instanceof Promise) ? Promise.all(items) : (items as T[]);

function cutSummary(summary: Section, allowance: number, renderer: SectionRenderer) {
  const { value } = summary.messages[0]!.content[0] as vscode.LanguageModelTextPart;
  const info = { ...summary.info, cut: 'cut to its share of the window' };
  return renderer.cutToFit(summary, allowance, async (size) =>
    renderer.text(info, await cutToBudget(value, size, tokensByLength)),
  );
}
