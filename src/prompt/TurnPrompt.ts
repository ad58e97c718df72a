// history, question, attachments, rounds ─render once─▶ blocks ─planPrompt─▶ plan ─applyPlan─▶ messages
import type * as vscode from 'vscode';
import { AttachmentReader } from '../attachments/AttachmentReader';
import { attachmentsOf, instructionsOf } from '../attachments/references';
import { takesPdfs } from '../providers/takesPdfs';
import { earlierTurnBefore } from '../record/earlierTurns';
import type { CountTokens } from '../text/fit';
import { applyPlan, leavesMoreToRead } from './applyPlan';
import { Attachment } from './blocks/Attachment';
import { History } from './blocks/History';
import type { RequestBlocks } from './blocks/RequestBlocks';
import { renderLongestRoundsNote, Round } from './blocks/Round';
import { exactAbove } from './Cost';
import { countAndPlan } from './countAndPlan';
import { renderParticipant } from './participant';
import type { PromptSource, RequestInput, ThisRound } from './input';
import { LEFT_OUT } from './planner/planAttachments';
import type { Plan, PreviousPlan } from './planner/planPrompt';
import type { Prompt } from './Prompt';
import { toolsSection, type Section, type SectionKind } from './Section';
import { SectionRenderer } from './SectionRenderer';
import { TokenCounter } from './TokenCounter';
import {
  closingText,
  GUIDANCE,
  questionText,
  SUMMARY,
  toolSetsText,
  TURNS_LEFT_OUT,
} from './wording';

/** A request that is planned. Its cuts, which take counts, are made only if it is rendered. */
export interface PromptDraft {
  /** Some result or attachment is less than whole, and `TurnPrompt.wholeText` has the rest. */
  isCut: boolean;
  render(): Promise<Prompt>;
}

/** The blocks rendered so far. They hold for as long as the model and the request's traits do. */
interface Cache extends Pick<
  RequestBlocks,
  'renderer' | 'instructions' | 'attachments' | 'history' | 'historyNote' | 'roundsNote'
> {
  model: vscode.LanguageModelChat;
  key: string;
  /** The names under which tools were rendered. A change of the tools can change them. */
  sentNames: Map<string, string>;
  toolName: RequestInput['toolName'];
  tools: WeakMap<object, Section>;
  /** The rounds as they were given, and their blocks. */
  given: readonly ThisRound[];
  rounds: readonly Round[];
  plan?: Plan;
}

/** Builds the requests of one turn, and renders only the blocks that are new. */
export class TurnPrompt {
  private readonly reader: AttachmentReader;
  private readonly counters = new Map<vscode.LanguageModelChat, TokenCounter>();
  private cache?: Cache;
  /** Where the last request began its history. */
  private historyStart?: number;

  constructor(private readonly source: PromptSource) {
    this.reader = new AttachmentReader(source);
    // It comes from a stored record, which can say anything.
    const { historyStart: start = NaN, history } = source;
    if (Number.isInteger(start) && start >= 0 && start <= history.length) this.historyStart = start;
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
    return exactAbove([toolsSection(tools)], limit, this.countFor(model));
  }

  /** All of a result or an attachment, by the id in its marker or of its call. */
  async wholeText(id: string): Promise<string | undefined> {
    const text = this.source.ids.wholeText(id);
    // A summary or a later call can name a call of a turn that is no longer sent.
    for (let end = this.source.history.length; text === undefined && end > 0;) {
      const { start, rounds } = earlierTurnBefore(this.source.history, end);
      const call = rounds.flatMap(({ calls }) => calls).find((one) => one.id === id);
      if (call) return call.result;
      end = start;
    }
    return text;
  }

  /** @throws PromptTooLargeError */
  async draft(request: RequestInput): Promise<PromptDraft> {
    const cache = this.findCache(request) ?? (await this.createCache(request));
    this.updateRounds(cache, request);
    const blocks = this.collectBlocks(cache, request);
    const { prompt, token, createTracer } = this.source;
    const start = this.historyStart;
    const previous: PreviousPlan =
      cache.plan ?? (start === undefined ? {} : { history: { start } });

    let plan = await countAndPlan(blocks, previous);
    if (typeof prompt === 'object') {
      const context = { renderer: cache.renderer, token, createTracer };
      blocks.element = await renderParticipant(prompt, plan.elementLimits!, context);
      plan = await countAndPlan(blocks, previous);
    }
    return {
      get isCut() {
        return leavesMoreToRead(blocks, plan);
      },
      render: () => {
        [cache.plan, this.historyStart] = [plan, plan.history.start];
        return applyPlan(blocks, plan);
      },
    };
  }

  private collectBlocks(cache: Cache, request: RequestInput): RequestBlocks {
    const { prompt, instructions = GUIDANCE, history } = this.source;
    const text = (kind: SectionKind, label: string, content?: string | false) =>
      content ? cache.renderer.text({ kind, label }, content) : undefined;

    const tools = cache.tools.get(request.tools) ?? toolsSection(request.tools);
    cache.tools.set(request.tools, tools);
    const summary = request.summary && SUMMARY + request.summary.text;
    return {
      ...cache,
      tools,
      guidance: text('guidance', 'Guidance', request.tools.length > 0 && instructions),
      summary: summary
        ? { text: summary, section: text('history', 'The summary of earlier turns', summary)! }
        : undefined,
      floor: Math.max(0, Math.min(Math.floor(request.summary?.end || 0), history.length)),
      persona: text('prompt', "The participant's prompt", typeof prompt === 'string' && prompt),
      element: typeof prompt === 'object' ? 'pending' : undefined,
      toolSets: text('question', 'The referenced tools', toolSetsText(request.toolSets)),
      question: text('question', 'The question', questionText(this.source.request))!,
      closing: text('closing', 'The closing message', closingText(request.rounds, request.ask)),
      overhead: request.overhead?.perRequest ?? 0,
    };
  }

  /** Renders the rounds that are new or have changed. The previous plan says nothing about those. */
  private updateRounds(cache: Cache, { rounds: given, model }: RequestInput): void {
    const { ids, history } = this.source;
    let same = 0;
    while (same < given.length && cache.given[same] === given[same]) same++;
    const added = given.slice(same).map((round, index) => {
      const nth = same + index;
      const thinking = round.thinking?.model === model ? round.thinking.parts : undefined;
      const named = ids.nameRound(round, history.length, nth);
      return new Round(named, `Round ${nth + 1}`, cache.renderer, thinking);
    });
    if (cache.plan && same < cache.given.length) {
      const stillHolds = cache.plan.rounds.lastIndexOf(LEFT_OUT) < same - 1;
      const rounds = stillHolds ? cache.plan.rounds.slice(0, same) : [];
      cache.plan = { ...cache.plan, rounds, hasRoundsNote: stillHolds && cache.plan.hasRoundsNote };
    }
    cache.rounds = cache.rounds.slice(0, same).concat(added);
    cache.given = given;
  }

  private findCache(request: RequestInput): Cache | undefined {
    const { cache } = this;
    if (cache?.model !== request.model || cache.key !== toKey(request)) return undefined;
    for (const [name, sent] of cache.sentNames) {
      if (request.toolName(name) !== sent) return undefined;
    }
    cache.toolName = request.toolName;
    return cache;
  }

  private async createCache(request: RequestInput): Promise<Cache> {
    const { model, window, readMore } = request;
    const { ids, history, request: chatRequest } = this.source;
    const traits = {
      hasTools: request.tools.length > 0,
      takesPdfs: takesPdfs(model),
      extraCallTokens: request.overhead?.perCall ?? 0,
      readMore,
      toolName(name: string): string {
        const sent = cache.toolName(name);
        cache.sentNames.set(name, sent);
        return sent;
      },
    };
    const renderer = new SectionRenderer(window, traits, this.countFor(model), ids, this.reader);
    const turn = history.length;
    const attached = attachmentsOf(chatRequest.references);
    const [instructions, attachments] = await Promise.all([
      Attachment.readAll(
        instructionsOf(chatRequest.references),
        { kind: 'guidance', turn },
        renderer,
      ),
      Attachment.readAll(attached, { kind: 'attachment', turn }, renderer),
    ]);
    const keys = attached.map(({ key }) => key);
    const cache: Cache = {
      model,
      key: toKey(request),
      sentNames: new Map(),
      toolName: request.toolName,
      renderer,
      instructions,
      attachments,
      history: new History(history, keys, renderer),
      historyNote: renderer.text({ kind: 'history', label: 'A note on history' }, TURNS_LEFT_OUT),
      roundsNote: renderLongestRoundsNote(renderer),
      tools: new WeakMap(),
      given: [],
      rounds: [],
    };
    return (this.cache = cache);
  }
}

const toKey = ({ window, tools, readMore, overhead }: RequestInput): string =>
  `${window} ${tools.length > 0} ${readMore} ${overhead?.perCall ?? 0}`;
