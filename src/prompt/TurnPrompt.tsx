import { UserMessage, type ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { ToldRound } from '../record/history';
import type { CountTokens } from '../text/fit';
import { AttachmentSections } from './AttachmentSections';
import { fit } from './fit';
import { HistorySections } from './HistorySections';
import type { Thinking } from '../model/hostParts';
import { renderParticipant, type PromptElementAndProps } from './participant';
import { Prompt } from './Prompt';
import { AttachmentReader, attachmentsOf } from './readAttachment';
import { RoundSections } from './RoundSections';
import { toolsSection, type Section, type SectionKind } from './Section';
import { SectionRenderer, type RequestTraits } from './SectionRenderer';
import { TokenCounter } from './TokenCounter';
import { CLOSING, GUIDANCE, questionText } from './wording';

/** What stays the same through a turn. */
interface PromptSource {
  request: vscode.ChatRequest;
  history: vscode.ChatContext['history'];
  prompt?: string | PromptElementAndProps;
  instructions?: string | false;
  token: vscode.CancellationToken;
  createTracer(): ITracer | undefined;
}

/** A round of this turn. Its reasoning goes back only to the model that wrote it. */
export interface ThisRound extends ToldRound {
  thinking?: Thinking & { model: vscode.LanguageModelChat };
}

/** What can change from one request to the next. */
interface RequestPlan extends Omit<RequestTraits, 'hasTools'> {
  model: vscode.LanguageModelChat;
  tools: readonly vscode.LanguageModelChatTool[];
  steps: readonly ThisRound[];
  /** The round limit is reached. */
  last: boolean;
}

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

  constructor(private readonly source: PromptSource) {}

  countFor(model: vscode.LanguageModelChat): CountTokens {
    const counter = this.counters.get(model) ?? new TokenCounter(model, this.source.token);
    this.counters.set(model, counter);
    return counter.count;
  }

  async build(plan: RequestPlan): Promise<Prompt> {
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
    // Only the last step that was rendered can have changed since, by gaining feedback.
    for (let i = Math.max(0, rounds.length - 1); i < plan.steps.length; i++) {
      const step = plan.steps[i]!;
      if (rounds[i]?.round === step) continue;
      const thinking = step.thinking?.model === plan.model ? step.thinking : undefined;
      rounds[i] = await RoundSections.render(step, `Round ${i + 1}`, renderer, thinking);
    }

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
    takesImages,
    toolName,
  }: RequestPlan): Promise<Rendered> {
    const hasTools = tools.length > 0;
    const known = this.rendered;
    const traits = known?.renderer.traits;
    if (
      known?.model === model &&
      traits?.hasTools === hasTools &&
      traits.takesImages === takesImages
    ) {
      return known;
    }

    const renderer = new SectionRenderer(model.maxInputTokens, this.countFor(model), {
      hasTools,
      takesImages,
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

function closingText({ steps, last }: RequestPlan): string | undefined {
  const step = steps.at(-1);
  if (last && steps.some(({ calls }) => calls.length)) return CLOSING.atLimit;
  if (!step || step.feedback?.length) return undefined;
  return step.calls.length ? CLOSING.afterResults : CLOSING.afterAnswer;
}
