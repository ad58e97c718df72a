// history, question, attachments, rounds ─BlockCache─▶ blocks ─planPrompt─▶ plan ─applyPlan─▶ messages
import type * as vscode from 'vscode';
import { AttachmentReader } from './attachments/AttachmentReader';
import { readTurnBefore } from '../record/earlierTurns';
import type { CountTokens } from '../util/fit';
import { applyPlan, leavesMoreToRead } from './applyPlan';
import { BlockCache } from './blocks/BlockCache';
import { countCostsIfOver } from './Cost';
import { countAndPlan } from './countAndPlan';
import type { PromptSource, RequestInput } from './input';
import { renderParticipant } from './participant';
import { forgetRounds, type PreviousPlan } from './planner/planPrompt';
import { Prompt } from './Prompt';
import { toolsSection } from './Section';
import { TokenCounter } from './TokenCounter';

/** A request that is planned. Its cuts, which take counts, are made only if it is rendered. */
export interface PromptDraft {
  /** Whether some result or attachment is less than whole. `TurnPrompt.wholeText` has the rest. */
  isCut(): boolean;
  render(): Promise<Prompt>;
}

/** Builds the requests of one turn. */
export class TurnPrompt {
  private readonly reader: AttachmentReader;
  private readonly counters = new Map<vscode.LanguageModelChat, TokenCounter>();
  private cache?: BlockCache;
  private previous: PreviousPlan = {};

  constructor(private readonly source: PromptSource) {
    this.reader = new AttachmentReader(source);
    // It comes from a stored record, which can say anything.
    const { historyStart: start = NaN, history } = source;
    if (Number.isInteger(start) && start >= 0 && start <= history.length) {
      this.previous = { history: { start } };
    }
  }

  /** @throws PromptTooLargeError */
  async draft(request: RequestInput): Promise<PromptDraft> {
    if (!this.cache?.holdsFor(request)) {
      this.cache = new BlockCache(this.source, request, this.countFor(request.model), this.reader);
      const { history } = this.previous;
      this.previous = { history: history && { start: history.start } };
    }
    const { blocks, sameRounds } = await this.cache.collect(request);
    const previous = (this.previous = forgetRounds(this.previous, sameRounds));

    let plan = await countAndPlan(blocks, previous);
    const { prompt, token, createTracer } = this.source;
    if (typeof prompt === 'object') {
      const context = { renderer: blocks.renderer, token, createTracer };
      blocks.element = await renderParticipant(prompt, plan.elementLimits!, context);
      plan = await countAndPlan(blocks, previous);
    }
    return {
      isCut: () => leavesMoreToRead(blocks, plan),
      render: async () => {
        this.previous = plan;
        return new Prompt(blocks, await applyPlan(blocks, plan));
      },
    };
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
