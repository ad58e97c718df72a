// How a prompt is fitted to the model's window. `fit` takes four steps:
//
//   1. collect  Each part of the request becomes a block, which is rendered whole, once in a turn.
//   2. count    A block's bytes are an upper bound on its tokens. They are counted only if that is too many.
//   3. plan     planner/planPrompt.ts gives each block an allowance of tokens, from the costs alone.
//   4. render   Prompt.ts cuts each block that costs more than its allowance, and puts them in order.
import type * as vscode from 'vscode';
import { readTurnBefore } from '../record/earlierTurns';
import { omitUndefined, type RecordedAttachment } from '../record/format';
import { compact, getOrCreate } from '../util/collections';
import type { CountTokens } from '../util/fit';
import { AttachmentReader, type ReadAttachment } from './attachments/AttachmentReader';
import { getAttachments, getInstructionFiles } from './attachments/references';
import { Attachment, cutsText, worthCounting } from './blocks/Attachment';
import { History } from './blocks/History';
import { renderRoundsNote, Round } from './blocks/Round';
import type { CallIds } from './CallIds';
import { renderParticipant, type ElementOptions, type PromptElementAndProps } from './participant';
import {
  extendPlan,
  planPrompt,
  type Blocks,
  type Plan,
  type PreviousPlan,
} from './planner/planPrompt';
import { LEFT_OUT, SHARES, sumTokens } from './planner/shares';
import { Prompt } from './Prompt';
import { PromptTooLargeError } from './PromptTooLargeError';
import { countSections, toolsSection } from './Section';
import { SectionRenderer, type RequestInput } from './SectionRenderer';
import { TokenCounter, type CounterOptions } from './TokenCounter';
import { closingText, GUIDANCE, questionText, SUMMARY, toolSetsText } from './wording';

/** What stays the same through a turn. */
interface PromptSource extends CounterOptions, ElementOptions {
  request: Pick<vscode.ChatRequest, 'prompt' | 'command' | 'references'>;
  history: vscode.ChatContext['history'];
  prompt?: string | PromptElementAndProps;
  instructions?: string | false;
  ids: CallIds;
  /** The index of the first entry of `history` that the turn before sent in its last request. */
  historyStart?: number;
  /** Present if the turn goes on from a record, which says what was attached when it began. */
  resumed?: { attachments?: readonly RecordedAttachment[] };
}

type Reused = 'renderer' | 'instructions' | 'attachments' | 'history' | 'roundsNote' | 'rounds';

/** Builds the requests of one turn. */
export class TurnPrompt {
  private readonly reader: AttachmentReader;
  private readonly counters = new Map<vscode.LanguageModelChat, TokenCounter>();
  /** The blocks that the next request can use again, unless its model or window is another. */
  private cached?: Pick<Blocks, Reused>;
  /** The plan of the last request. The next one keeps to it if it can, so that both start the same. */
  private previous: PreviousPlan = {};

  constructor(private readonly source: PromptSource) {
    this.reader = new AttachmentReader(source);
    // The start comes from a stored record, which may be damaged.
    const { historyStart: start = NaN, history } = source;
    if (Number.isInteger(start) && start >= 0 && start <= history.length) {
      this.previous = { history: { start } };
    }
  }

  /** The next request, fitted to its window. @throws PromptTooLargeError */
  async fit(request: RequestInput): Promise<Prompt> {
    const { prompt } = this.source;
    let blocks = await this.collect(request);
    if (typeof prompt === 'object') {
      // An element may grow to fill its room, so it is rendered once the rest has been measured.
      const [measured, { elementLimits }] = await this.plan(blocks, request);
      const element = await renderParticipant(prompt, elementLimits!, blocks.renderer, this.source);
      blocks = { ...measured, element, awaitsElement: false };
    }
    const [planned, plan] = await this.plan(blocks, request);
    this.previous = plan;
    return Prompt.render(planned, plan);
  }

  private async collect(request: RequestInput): Promise<Blocks> {
    const { prompt, history, request: asked } = this.source;
    const { window, summary, ask, toolSets } = request;
    if (!this.cached?.renderer.tryReuse(request)) this.cached = await this.renderBlocks(request);
    const { cached } = this;
    const { renderer, rounds: known } = cached;
    // History comes first, so that its calls keep their ids if this turn's calls have the same.
    await cached.history.readAfter(summary?.end);

    cached.rounds = request.rounds.map((round, nth) =>
      known[nth]?.given === round ? known[nth] : new Round(round, history.length, nth, renderer),
    );
    const changed = known.findIndex((round, nth) => round !== cached.rounds[nth]);
    if (changed >= 0) this.previous = forgetRounds(this.previous, changed);

    const text = renderer.optionalText;
    return this.withTools(request.tools, {
      ...cached,
      window,
      summary: text('summary', 'The summary of earlier turns', summary && SUMMARY + summary.text),
      promptText: text('prompt', "The participant's prompt", typeof prompt === 'string' && prompt),
      awaitsElement: typeof prompt === 'object',
      question: compact(
        text('question', 'The referenced tools', toolSetsText(toolSets)),
        text('question', 'The question', questionText(asked)),
      ),
      closing: text('closing', 'The closing message', closingText(request.rounds, ask)),
    });
  }

  private async renderBlocks(request: RequestInput): Promise<Pick<Blocks, Reused>> {
    const { source, reader } = this;
    const renderer = new SectionRenderer(request, this.countFor(request.model), source.ids);
    const files = getInstructionFiles(source.request.references);
    const [instructions, attachments] = await Promise.all([
      Promise.all(files.map((one) => reader.readNew(one))),
      this.readAttachments(),
    ]);
    // The last plan was for another model or window, so only its start of history still applies.
    const start = this.previous.history?.start;
    this.previous = start === undefined ? {} : { history: { start } };
    const turn = source.history.length;
    return {
      renderer,
      instructions: await Attachment.renderAll(instructions, 'guidance', turn, renderer),
      attachments: await Attachment.renderAll(attachments, 'attachment', turn, renderer),
      history: new History(source.history, { reader, attachments, start }, renderer),
      // The planner needs the cost of this note before it knows the number in it.
      roundsNote: renderRoundsNote(999_999, renderer),
      rounds: [],
    };
  }

  private withTools(tools: Blocks['tools'], blocks: Omit<Blocks, 'tools' | 'required'>): Blocks {
    const { renderer, promptText, question, closing } = blocks;
    const text = tools.length > 0 && (this.source.instructions ?? GUIDANCE);
    const guidance = renderer.optionalText('guidance', 'Guidance', text);
    const required = compact(renderer.tools(tools), promptText, ...question, closing);
    return { ...blocks, tools, guidance, required };
  }

  /** From the first cut on, requests offer `read_more`, unless they fit only without it. */
  private async plan(blocks: Blocks, request: RequestInput): Promise<[Blocks, Plan]> {
    const { readMore } = request;
    // A provider refuses calls in a request that has no tools.
    const isOnlyTool =
      !request.tools.length &&
      blocks.rounds.some(({ round }) => round.calls.some(({ name }) => name === readMore?.name));
    const isNeeded = readMore?.isNeeded || isOnlyTool;
    let plan = isNeeded ? undefined : await countAndPlan(blocks, this.previous);
    if (readMore && (isNeeded || (plan && leavesMoreToRead(blocks, plan)))) {
      const offering = this.withTools(await readMore.getTools(), blocks);
      const offered = await countAndPlan(offering, this.previous);
      if (offered) return [offering, offered];
      if (isOnlyTool) throw new PromptTooLargeError(offering);
      plan ??= await countAndPlan(blocks, this.previous);
    }
    if (!plan) throw new PromptTooLargeError(blocks);
    return [blocks, plan];
  }

  private readAttachments(): Promise<ReadAttachment[]> {
    const { reader } = this;
    const { request, resumed } = this.source;
    const all = getAttachments(request.references, resumed?.attachments);
    return Promise.all(all.map((one) => (resumed ? reader.readEarlier(one) : reader.readNew(one))));
  }

  /** What the record keeps of the attachments of a turn that has made no request yet. */
  async recordUnsentAttachments(): Promise<RecordedAttachment[]> {
    return (await this.readAttachments()).map(({ stored, content }) =>
      omitUndefined({ ...stored, sent: 'leftOut' as const, reason: content.problem }),
    );
  }

  countFor(model: vscode.LanguageModelChat): CountTokens {
    return getOrCreate(this.counters, model, () => new TokenCounter(model, this.source)).count;
  }

  /** What some tool definitions cost. It may be an upper bound while that is under `limit`. */
  toolTokens(tools: Blocks['tools'], model: vscode.LanguageModelChat, limit: number) {
    return countSections([toolsSection(tools)], this.countFor(model), limit);
  }

  /** All of a result or an attachment, by the id in its marker or of its call. */
  async wholeText(id: string): Promise<string | undefined> {
    const text = this.source.ids.wholeText(id);
    // A summary or a later call can name a call of a turn that is no longer sent.
    for (let end = this.source.history.length; text === undefined && end > 0;) {
      const { start, rounds } = readTurnBefore(this.source.history, end);
      const call = rounds.flatMap(({ calls }) => calls).find((one) => one.id === id);
      if (call) return call.result;
      end = start;
    }
    return text;
  }
}

/** An uncounted block costs its bytes, which is safe. So it is counted only if that could make room. */
async function countAndPlan(blocks: Blocks, previous: PreviousPlan): Promise<Plan | undefined> {
  const { window, required, guidance, summary, element, history, rounds, attachments } = blocks;
  const { count } = blocks.renderer;
  // While the last request can simply grow, nothing is counted.
  const byBytes = extendPlan(blocks, previous);
  if (byBytes) return byBytes;

  const pinned = [...compact(guidance, summary), ...worthCounting(blocks.instructions, window)];
  const others = [...worthCounting(attachments, window), ...rounds.map(({ whole }) => whole)];
  const couldBeWhole = [...pinned, ...others].filter(({ lowerBound }) => lowerBound <= window);
  await Promise.all([history.count(), countSections([...required, ...couldBeWhole], count)]);
  const byCounts = extendPlan(blocks, previous);
  if (byCounts) return byCounts;

  // The shorter forms of rounds are counted only if this turn wants more room than history gives up.
  const free = window - sumTokens(compact(...required, ...pinned, element?.section));
  const isTight = sumTokens(attachments) + sumTokens(rounds) > free * SHARES.contested;
  const older = isTight && !blocks.awaitsElement ? rounds.slice(0, -1) : [];
  const newest = isTight || blocks.awaitsElement ? rounds.at(-1) : undefined;
  const note = older.length ? blocks.roundsNote : undefined;
  await countSections([...older.map((one) => one.lines), ...compact(newest?.markers, note)], count);
  return planPrompt(blocks, previous);
}

/** Whether a plan leaves out some of a result or an attachment, which `read_more` could then read. */
const leavesMoreToRead = (blocks: Blocks, plan: Plan): boolean =>
  cutsText(blocks.instructions, plan.instructions) ||
  cutsText(blocks.attachments, plan.attachments) ||
  plan.history.turns.some((one, index) => blocks.history.turns[index]!.isCutBy(one)) ||
  plan.rounds.some((allowance, index) =>
    allowance === LEFT_OUT ? plan.hasRoundsNote : blocks.rounds[index]!.isCutBy(allowance),
  );

/** A previous plan without what it says of the rounds from the nth on, for when those have changed. */
function forgetRounds(previous: PreviousPlan, nth: number): PreviousPlan {
  const rounds = previous.rounds?.slice(0, nth) ?? [];
  // A plan must not leave out the newest round, so such a plan is forgotten altogether.
  const stays = rounds.length > 0 && rounds.at(-1) !== LEFT_OUT;
  return stays ? { ...previous, rounds } : { ...previous, rounds: [], hasRoundsNote: false };
}
