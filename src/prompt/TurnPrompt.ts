// question, history, attachments, rounds ─collect─▶ blocks ─count─▶ costs ─planPrompt─▶ plan ─▶ Prompt
import type * as vscode from 'vscode';
import { readTurnBefore } from '../record/earlierTurns';
import { omitUndefined, type RecordedAttachment } from '../record/format';
import type { CountTokens } from '../util/fit';
import { AttachmentReader, type ReadAttachment } from './attachments/AttachmentReader';
import { getAttachments, getInstructionFiles } from './attachments/references';
import { cutsText, worthCounting } from './blocks/Attachment';
import { BlockCache, type RequestBlocks } from './blocks/BlockCache';
import { countCosts, countCostsIfOver } from './Cost';
import type { PromptSource, RequestInput } from './input';
import { renderParticipant } from './participant';
import { LEFT_OUT, sumTokens } from './planner/planAttachments';
import {
  extendPlan,
  forgetRounds,
  planPrompt,
  type Plan,
  type PreviousPlan,
} from './planner/planPrompt';
import { SHARES } from './planner/shares';
import { Prompt } from './Prompt';
import { PromptTooLargeError } from './PromptTooLargeError';
import { present, toolsSection } from './Section';
import { TokenCounter } from './TokenCounter';

/** Builds the requests of one turn. */
export class TurnPrompt {
  private readonly reader: AttachmentReader;
  private readonly counters = new Map<vscode.LanguageModelChat, TokenCounter>();
  private attached?: Promise<[instructions: ReadAttachment[], attachments: ReadAttachment[]]>;
  private cache?: BlockCache;
  /** The plan of the last request, and the rounds that it was made for. */
  private previous: PreviousPlan = {};
  private rounds: RequestBlocks['rounds'] = [];

  constructor(private readonly source: PromptSource) {
    this.reader = new AttachmentReader(source);
    // It comes from a stored record, which can say anything.
    const { historyStart: start = NaN, history } = source;
    if (Number.isInteger(start) && start >= 0 && start <= history.length) {
      this.previous = { history: { start } };
    }
  }

  /**
   * The next request, fitted to its window. Each part is rendered whole once a turn, as a block. The
   * planner gives each block an allowance, and a block that costs more is then cut to it.
   *
   * @throws PromptTooLargeError
   */
  async fit(request: RequestInput): Promise<Prompt> {
    const { source, reader } = this;
    if (!this.cache?.holdsFor(request)) {
      const start = this.previous.history?.start;
      const [instructions, attachments] = await this.readAttached();
      const count = this.countFor(request.model);
      const context = { count, reader, instructions, attachments, start };
      this.cache = await BlockCache.create(source, request, context);
      this.previous = start === undefined ? {} : { history: { start } };
    }
    let blocks = await this.cache.collect(request);
    const changed = this.rounds.findIndex((round, nth) => round !== blocks.rounds[nth]);
    if (changed >= 0) this.previous = forgetRounds(this.previous, changed);
    this.rounds = blocks.rounds;

    if (typeof source.prompt === 'object') {
      // An element may grow to fill its room, so it is rendered once the rest has been measured.
      const [measured, { elementLimits }] = await this.plan(blocks, request);
      const context = { ...source, renderer: blocks.renderer };
      const element = await renderParticipant(source.prompt, elementLimits!, context);
      blocks = { ...measured, element };
    }
    const [planned, plan] = await this.plan(blocks, request);
    this.previous = plan;
    return Prompt.render(planned, plan);
  }

  /** From the first cut on, requests offer `read_more`, unless they fit only without it. */
  private async plan(blocks: RequestBlocks, request: RequestInput): Promise<[RequestBlocks, Plan]> {
    const { readMore } = request;
    const planFor = (some: RequestBlocks) => countAndPlan(some, this.previous);
    // A provider refuses calls in a request that has no tools.
    const isOnlyTool =
      !request.tools.length &&
      blocks.rounds.some(({ round }) => round.calls.some(({ name }) => name === readMore?.name));
    const isNeeded = readMore?.isNeeded || isOnlyTool;
    let plan = isNeeded ? undefined : await planFor(blocks);
    if (readMore && (isNeeded || (plan && leavesMoreToRead(blocks, plan)))) {
      const offering = this.cache!.withTools(blocks, await readMore.getTools());
      const offered = await planFor(offering);
      if (offered) return [offering, offered];
      if (isOnlyTool) throw new PromptTooLargeError(offering);
      plan ??= await planFor(blocks);
    }
    if (!plan) throw new PromptTooLargeError(blocks);
    return [blocks, plan];
  }

  private readAttached(): NonNullable<TurnPrompt['attached']> {
    const { reader } = this;
    const { request, resumed } = this.source;
    return (this.attached ??= Promise.all([
      Promise.all(getInstructionFiles(request.references).map((one) => reader.readNew(one))),
      Promise.all(
        getAttachments(request.references, resumed?.attachments).map((one) =>
          resumed ? reader.readEarlier(one) : reader.readNew(one),
        ),
      ),
    ]));
  }

  /** What the record keeps of the attachments of a turn that has made no request yet. */
  async recordUnsentAttachments(): Promise<RecordedAttachment[]> {
    const [, attachments] = await this.readAttached();
    return attachments.map(({ stored, content }) =>
      omitUndefined({ ...stored, sent: 'leftOut' as const, reason: content.problem }),
    );
  }

  countFor(model: vscode.LanguageModelChat): CountTokens {
    const counter = this.counters.get(model) ?? new TokenCounter(model, this.source);
    this.counters.set(model, counter);
    return counter.count;
  }

  /** What some tool definitions cost. It may be an upper bound while that is under `limit`. */
  toolTokens(
    tools: readonly vscode.LanguageModelChatTool[],
    model: vscode.LanguageModelChat,
    limit: number,
  ): Promise<number> {
    return countCostsIfOver([toolsSection(tools)], limit, this.countFor(model));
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

/**
 * A block that is not counted costs its length in bytes, which is never too low. So a plan always
 * fits, and counting only makes room. The model is asked for no more counts than the plan needs.
 */
async function countAndPlan(
  blocks: RequestBlocks,
  previous: PreviousPlan,
): Promise<Plan | undefined> {
  const { required, guidance, summary, element, history, rounds, attachments } = blocks;
  const { window, count } = blocks.renderer;
  // While the last request can simply grow, nothing is counted.
  const byBytes = extendPlan(blocks, window, previous);
  if (byBytes) return byBytes;

  const pinned = [...present(guidance, summary), ...worthCounting(blocks.instructions, window)];
  const others = [...worthCounting(attachments, window), ...rounds.map(({ whole }) => whole)];
  const couldBeWhole = [...pinned, ...others].filter(({ lowerBound }) => lowerBound <= window);
  await Promise.all([history.count(), countCosts([...required, ...couldBeWhole], count)]);
  const byCounts = extendPlan(blocks, window, previous);
  if (byCounts) return byCounts;

  // Rounds shrink only if this turn wants more of the room than history would give up.
  const isPending = element === 'pending';
  const free =
    window - sumTokens([...required, ...pinned]) - (isPending ? 0 : (element?.tokens ?? 0));
  const isTight = sumTokens(attachments) + sumTokens(rounds) > free * SHARES.contested;
  const older = isTight && !isPending ? rounds.slice(0, -1) : [];
  const newest = isTight || isPending ? rounds.at(-1) : undefined;
  const note = older.length ? blocks.roundsNote : undefined;
  await countCosts([...older.map((one) => one.lines), ...present(newest?.markers, note)], count);
  return planPrompt(blocks, window, previous);
}

/** Whether a plan leaves out some of a result or an attachment, which `read_more` could then read. */
const leavesMoreToRead = (blocks: RequestBlocks, plan: Plan): boolean =>
  cutsText(blocks.instructions, plan.instructions) ||
  cutsText(blocks.attachments, plan.attachments) ||
  plan.history.turns.some((one, index) => blocks.history.turns[index]!.isCutBy(one)) ||
  plan.rounds.some((allowance, index) =>
    allowance === LEFT_OUT ? plan.hasRoundsNote : blocks.rounds[index]!.isCutBy(allowance),
  );
