import { UserMessage } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { isResponseTurn, roundsOfResponse } from '../record/history';
import type { CountTokens } from '../text/fit';
import { AttachmentSections } from './AttachmentSections';
import { fit } from './fit';
import { HistorySections } from './HistorySections';
import { renderParticipant } from './participant';
import type { PromptSource, RequestPlan, ThisRound } from './plan';
import { Prompt } from './Prompt';
import { takesPdfs } from '../model/takesPdfs';
import { AttachmentReader, attachmentsOf } from './readAttachment';
import { RoundSections } from './RoundSections';
import { toolsSection, type Section, type SectionKind } from './Section';
import { SectionRenderer } from './SectionRenderer';
import { Tally } from './Tally';
import { TokenCounter } from './TokenCounter';
import { CLOSING, GUIDANCE, questionText } from './wording';

export type { PromptSource, RequestPlan, ThisRound };

/** The sections rendered so far. They hold for as long as the model and the dialect do. */
interface Rendered {
  model: vscode.LanguageModelChat;
  renderer: SectionRenderer;
  texts: Map<string, Section>;
  tools: WeakMap<object, Section>;
  attachments: AttachmentSections[];
  history: HistorySections;
  rounds: RoundSections[];
}

/** Builds the requests of one turn from sections, and renders only those that are new. */
export class TurnPrompt {
  private readonly reader = new AttachmentReader();
  private readonly counters = new Map<vscode.LanguageModelChat, TokenCounter>();
  private rendered?: Rendered;
  private rounds: readonly ThisRound[] = [];

  constructor(private readonly source: PromptSource) {}

  countFor(model: vscode.LanguageModelChat): CountTokens {
    const counter = this.counters.get(model) ?? new TokenCounter(model, this.source.token);
    this.counters.set(model, counter);
    return counter.count;
  }

  /** What some tool definitions cost. It may be an upper bound while that is under `limit`. */
  async toolTokens(
    tools: readonly vscode.LanguageModelChatTool[],
    model: vscode.LanguageModelChat,
    limit: number,
  ): Promise<number> {
    const tally = new Tally(this.countFor(model), [toolsSection(tools)]);
    await tally.fits(limit);
    return tally.tokens;
  }

  /** All of a result, by the id that the model knows it by. */
  async wholeText(id: string): Promise<string | undefined> {
    const earlier = this.source.history.filter(isResponseTurn).flatMap(roundsOfResponse);
    const calls = [...earlier, ...this.rounds].flatMap((round) => round.calls);
    return calls.findLast((call) => call.id === id)?.result;
  }

  async build(plan: RequestPlan): Promise<Prompt> {
    this.rounds = plan.rounds;
    const { request, prompt, instructions = GUIDANCE, token, createTracer } = this.source;
    const rendered = await this.renderedFor(plan);
    const { renderer, attachments, history, rounds } = rendered;
    const text = async (kind: SectionKind, label: string, content?: string | false) =>
      content ? textSection(rendered, kind, label, content) : undefined;

    const tools = rendered.tools.get(plan.tools) ?? toolsSection(plan.tools);
    rendered.tools.set(plan.tools, tools);
    const fixed = {
      tools,
      persona: await text(
        'prompt',
        "The participant's prompt",
        typeof prompt === 'string' && prompt,
      ),
      question: await text('question', 'The question', questionText(request)),
      closing: await text('closing', 'The closing message', closingText(plan)),
    };
    for (const [i, round] of plan.rounds.entries()) {
      if (rounds[i]?.round === round) continue;
      const thinking = round.thinking?.model === plan.model ? round.thinking.parts : undefined;
      rounds[i] = await RoundSections.render(round, `Round ${i + 1}`, renderer, thinking);
    }
    rounds.length = plan.rounds.length;

    const candidates = {
      window: renderer.window,
      count: renderer.count,
      fixed: Object.values(fixed).filter((section) => section !== undefined),
      guidance: await text('guidance', 'Guidance', plan.tools.length > 0 && instructions),
      attachments,
      rounds,
      history,
    };
    const chosen = await fit({
      ...candidates,
      renderElement:
        typeof prompt === 'object'
          ? (limits) => renderParticipant(prompt, limits, { renderer, token, createTracer })
          : undefined,
    });
    return new Prompt(candidates, fixed, chosen);
  }

  private async renderedFor({
    model,
    tools,
    window,
    dialect,
    toolName,
  }: RequestPlan): Promise<Rendered> {
    const takesImages = !dialect.noImages;
    const hasTools = tools.length > 0;
    const known = this.rendered;
    const traits = known?.renderer.traits;
    if (
      known?.model === model &&
      known.renderer.window === window &&
      traits?.hasTools === hasTools &&
      traits.takesImages === takesImages
    ) {
      return known;
    }

    const renderer = new SectionRenderer(window, this.countFor(model), {
      hasTools,
      takesImages,
      takesPdfs: takesPdfs(model),
      toolName,
    });
    const attached = attachmentsOf(this.source.request.references);
    return (this.rendered = {
      model,
      renderer,
      texts: new Map(),
      tools: new WeakMap(),
      attachments: await Promise.all(
        attached.map((one) => AttachmentSections.render(one, 'attachment', this.reader, renderer)),
      ),
      history: new HistorySections(this.source.history, attached, this.reader, renderer),
      rounds: [],
    });
  }
}

async function textSection(
  { texts, renderer }: Rendered,
  kind: SectionKind,
  label: string,
  text: string,
): Promise<Section> {
  const key = kind === 'closing' ? text : kind;
  const section =
    texts.get(key) ?? (await renderer.render({ kind, label }, <UserMessage>{text}</UserMessage>));
  texts.set(key, section);
  return section;
}

function closingText({ rounds, ask }: RequestPlan): string | undefined {
  const round = rounds.at(-1);
  if (ask?.for === 'rest') return CLOSING.rest;
  if (ask?.for === 'tool') return CLOSING.tool(ask.name);
  if (ask && rounds.some(({ calls }) => calls.length)) return CLOSING.atLimit;
  if (!round || round.feedback?.length) return undefined;
  return round.calls.length ? CLOSING.afterResults : CLOSING.afterAnswer;
}
