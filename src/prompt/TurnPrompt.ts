import type * as vscode from 'vscode';
import { takesPdfs } from '../providers/takesPdfs';
import { cutToBudget } from '../text/cut';
import type { CountTokens } from '../text/fit';
import { Pacer } from '../text/Pacer';
import { FILLER_TOKENS } from './alternate';
import { AttachmentSections } from './AttachmentSections';
import { exactAbove, fits } from './Cost';
import { earlierTurnBefore } from '../record/earlierTurns';
import { charactersOf } from './figures';
import { fit, type Candidates, type Chosen } from './fit';
import { HistorySections } from './HistorySections';
import type { HistoryFrom } from './historyStart';
import { Ids } from './Ids';
import { renderParticipant } from './participant';
import type { PromptSource, RequestPlan, ThisRound } from './plan';
import { Prompt, type Fixed } from './Prompt';
import { AttachmentReader, attachmentsOf, instructionsOf } from '../attachments/readAttachment';
import { RoundSections } from './RoundSections';
import { present, Section, toolsSection, type SectionKind } from './Section';
import { SectionRenderer } from './SectionRenderer';
import { TokenCounter } from './TokenCounter';
import { closingText, GUIDANCE, questionText, SUMMARY, toolSetsText } from './wording';

export type { PromptSource, RequestPlan, ThisRound };

/** The sections rendered so far. They hold for as long as the model and its traits do. */
interface Rendered extends Pick<
  Candidates,
  'renderer' | 'instructions' | 'attachments' | 'history'
> {
  model: vscode.LanguageModelChat;
  key: string;
  tools: WeakMap<object, Section>;
  /** The rounds as they were planned, and their sections. */
  planned: ThisRound[];
  rounds: RoundSections[];
  last?: Chosen;
}

/** Builds the requests of one turn from sections, and renders only those that are new. */
export class TurnPrompt {
  private readonly reader = new AttachmentReader();
  private readonly ids = new Ids();
  /** For all the long work of the turn. */
  readonly pacer = new Pacer();
  private readonly counters = new Map<vscode.LanguageModelChat, TokenCounter>();
  private rendered?: Rendered;
  /** Where the last request began its history. */
  private historyStart?: number;

  constructor(private readonly source: PromptSource) {
    this.historyStart = source.historyStart;
  }

  countFor(model: vscode.LanguageModelChat): CountTokens {
    const counter =
      this.counters.get(model) ?? new TokenCounter(model, this.source.token, this.pacer);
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
    const text = await this.ids.textOf(id);
    // A summary or a later call can name a call of a turn that is no longer sent.
    for (let end = this.source.history.length; text === undefined && end > 0;) {
      const { start, rounds } = earlierTurnBefore(this.source.history, end);
      const call = rounds.flatMap(({ calls }) => calls).find((one) => one.id === id);
      if (call) return call.result;
      end = start;
    }
    return text;
  }

  async build(plan: RequestPlan): Promise<Prompt> {
    const { request, prompt, instructions = GUIDANCE, token, createTracer } = this.source;
    const rendered = await this.renderedFor(plan);
    const { renderer } = rendered;
    const text = (kind: SectionKind, label: string, content?: string | false) =>
      content ? renderer.text({ kind, label }, content) : undefined;

    const tools = rendered.tools.get(plan.tools) ?? toolsSection(plan.tools);
    rendered.tools.set(plan.tools, tools);
    const fixed: Fixed = {
      tools,
      persona: await text(
        'prompt',
        "The participant's prompt",
        typeof prompt === 'string' && prompt,
      ),
      toolSets: await text('question', 'The referenced tools', toolSetsText(plan.toolSets)),
      question: (await text('question', 'The question', questionText(request)))!,
      closing: await text('closing', 'The closing message', closingText(plan)),
    };
    await this.renderRounds(rendered, plan);

    const candidates: Candidates = {
      renderer,
      fixed: present(...Object.values(fixed), plan.dialect.alternates && opening()),
      guidance: await text('guidance', 'Guidance', plan.tools.length > 0 && instructions),
      instructions: rendered.instructions,
      summary: plan.summary && ((budget) => summarySection(plan.summary!.text, budget, renderer)),
      renderElement:
        typeof prompt === 'object'
          ? (limits) => renderParticipant(prompt, limits, { renderer, token, createTracer })
          : undefined,
      attachments: rendered.attachments,
      rounds: [...rendered.rounds],
      history: rendered.history,
      from: this.historyFrom(plan),
    };
    const chosen = (rendered.last = await fit(candidates, rendered.last));
    this.historyStart = chosen.history.start;
    await this.pacer.pause(0);
    return new Prompt(candidates, fixed, chosen);
  }

  /** Both indexes may come from a stored record, which can say anything. */
  private historyFrom({ summary }: RequestPlan): HistoryFrom {
    const { length } = this.source.history;
    const floor = Math.max(0, Math.min(Math.floor(summary?.end || 0), length));
    const start = this.historyStart;
    const isValid = start !== undefined && Number.isInteger(start) && start >= 0 && start <= length;
    return { floor, start: isValid ? Math.max(start, floor) : undefined };
  }

  private async renderRounds(rendered: Rendered, plan: RequestPlan): Promise<void> {
    const { renderer, planned, rounds } = rendered;
    if (plan.rounds.length < planned.length) {
      planned.length = rounds.length = 0;
      rendered.last = undefined;
    }
    for (let i = firstDifference(planned, plan.rounds); i < plan.rounds.length; i++) {
      const round = plan.rounds[i]!;
      if (planned[i] === round) continue;
      const thinking = round.thinking?.model === plan.model ? round.thinking.parts : undefined;
      const named = this.ids.name(round, this.source.history.length, i);
      rounds[i] = await RoundSections.render(named, `Round ${i + 1}`, renderer, thinking);
      planned[i] = round;
    }
  }

  private async renderedFor(plan: RequestPlan): Promise<Rendered> {
    const { model, window, dialect, readMore, toolName } = plan;
    const hasTools = plan.tools.length > 0;
    const key = [window, hasTools, readMore, ...Object.keys(dialect).sort()].join();
    if (this.rendered?.model === model && this.rendered.key === key) return this.rendered;

    const { reader, source } = this;
    const renderer = new SectionRenderer(
      window,
      this.countFor(model),
      { hasTools, takesPdfs: takesPdfs(model), dialect: { ...dialect }, readMore, toolName },
      this.ids,
      this.pacer,
    );
    const turn = source.history.length;
    const standing = instructionsOf(source.request.references);
    const attached = attachmentsOf(source.request.references);
    return (this.rendered = {
      model,
      key,
      renderer,
      tools: new WeakMap(),
      instructions: await AttachmentSections.renderAll(
        standing,
        'guidance',
        turn,
        reader,
        renderer,
      ),
      attachments: await AttachmentSections.renderAll(
        attached,
        'attachment',
        turn,
        reader,
        renderer,
      ),
      history: new HistorySections(source.history, attached, reader, renderer),
      planned: [],
      rounds: [],
    });
  }
}

function firstDifference(known: readonly ThisRound[], rounds: readonly ThisRound[]): number {
  let i = 0;
  while (i < known.length && known[i] === rounds[i]) i++;
  return i;
}

/** Holds the room for a first message from the user, where roles must alternate. */
function opening(): Section {
  const section = new Section({ kind: 'closing', label: 'An opening message' }, []);
  section.tokens = FILLER_TOKENS;
  return section;
}

async function summarySection(
  text: string,
  budget: number,
  renderer: SectionRenderer,
): Promise<Section | undefined> {
  const info = { kind: 'history', label: 'The summary of earlier turns' } as const;
  const whole = await renderer.text(info, SUMMARY + text);
  if (await fits([whole], budget, renderer.count)) return whole;
  return renderer.within(budget, async (aim) => {
    const short = await cutToBudget(SUMMARY + text, aim, renderer.count);
    const figures = [
      { message: 0, what: 'text', amount: charactersOf(SUMMARY + text, short) } as const,
    ];
    return renderer.text({ ...info, cut: 'cut to its share of the window', figures }, short);
  });
}
