import type * as vscode from 'vscode';
import { takesPdfs } from '../../providers/capabilities';
import type { CountTokens } from '../../util/fit';
import type { AttachmentReader, ReadAttachment } from '../attachments/AttachmentReader';
import type { CurrentTurnRound, PromptSource, RequestInput } from '../input';
import type { RenderedElement } from '../participant';
import type { Blocks } from '../planner/planPrompt';
import { present, toolsSection, type Section } from '../Section';
import { SectionRenderer } from '../SectionRenderer';
import { closingText, GUIDANCE, questionText, SUMMARY, toolSetsText } from '../wording';
import { Attachment } from './Attachment';
import { History } from './History';
import { renderRoundsNote, Round } from './Round';

type Tools = readonly vscode.LanguageModelChatTool[];

/** Everything that one request could hold, each part rendered whole. */
export interface RequestBlocks extends Blocks {
  renderer: SectionRenderer;
  tools: { list: Tools; section: Section };
  guidance?: Section;
  instructions: readonly Attachment[];
  summary?: Section;
  history: History;
  /** The participant's prompt, as a string or as an element. */
  persona?: Section;
  element?: RenderedElement | 'pending';
  attachments: readonly Attachment[];
  toolSets?: Section;
  question: Section;
  roundsNote: Section;
  rounds: readonly Round[];
  closing?: Section;
  required: readonly Section[];
}

interface Context {
  count: CountTokens;
  reader: AttachmentReader;
  instructions: readonly ReadAttachment[];
  attachments: readonly ReadAttachment[];
  /** Where the last request began its history. */
  start?: number;
}

type TurnBlocks = Pick<
  RequestBlocks,
  'renderer' | 'instructions' | 'attachments' | 'history' | 'roundsNote'
>;

const toKey = ({ window, tools, readMore, extraCallTokens, refusesImages }: RequestInput): string =>
  `${window} ${tools.length > 0} ${readMore?.name} ${extraCallTokens} ${refusesImages}`;

/** Renders each block of a turn once. The blocks hold while the model and its request's traits do. */
export class BlockCache {
  private readonly tools = new WeakMap<Tools, Section>();
  private readonly rounds = new WeakMap<CurrentTurnRound, Round>();

  private constructor(
    private readonly source: PromptSource,
    private readonly request: RequestInput,
    private readonly ofTurn: TurnBlocks,
  ) {}

  static async create(
    source: PromptSource,
    request: RequestInput,
    context: Context,
  ): Promise<BlockCache> {
    const traits = { ...request, takesPdfs: takesPdfs(request.model) };
    const renderer = new SectionRenderer(traits, context.count, source.ids);
    const turn = source.history.length;
    return new BlockCache(source, request, {
      renderer,
      instructions: await Attachment.renderAll(context.instructions, 'guidance', turn, renderer),
      attachments: await Attachment.renderAll(context.attachments, 'attachment', turn, renderer),
      history: new History(source.history, context, renderer),
      // The planner needs the cost of this note before it knows the number in it.
      roundsNote: renderRoundsNote(999_999, renderer),
    });
  }

  holdsFor(request: RequestInput): boolean {
    const isAlike = request.model === this.request.model && toKey(request) === toKey(this.request);
    return isAlike && this.ofTurn.renderer.useToolNames(request.toolName);
  }

  async collect(request: RequestInput): Promise<RequestBlocks> {
    const { source, ofTurn } = this;
    const { prompt } = source;
    const { summary, ask, rounds } = request;
    // History comes first, so that its calls keep their ids if this turn's calls have the same.
    await ofTurn.history.readAfter(summary?.end);
    const text = (kind: Section['info']['kind'], label: string, content?: string | false) =>
      content ? ofTurn.renderer.text({ kind, label }, content) : undefined;
    const blocks = {
      ...ofTurn,
      summary: text('history', 'The summary of earlier turns', summary && SUMMARY + summary.text),
      persona: text('prompt', "The participant's prompt", typeof prompt === 'string' && prompt),
      element: typeof prompt === 'object' ? ('pending' as const) : undefined,
      toolSets: text('question', 'The referenced tools', toolSetsText(request.toolSets)),
      question: text('question', 'The question', questionText(source.request))!,
      rounds: rounds.map((round, nth) => this.rounds.get(round) ?? this.addRound(round, nth)),
      closing: text('closing', 'The closing message', closingText(rounds, ask)),
    };
    return this.withTools(blocks, request.tools);
  }

  /** The same blocks in a request that offers these tools. */
  withTools(blocks: Omit<RequestBlocks, 'tools' | 'required'>, list: Tools): RequestBlocks {
    const section = this.tools.get(list) ?? toolsSection(list);
    this.tools.set(list, section);
    const { renderer, persona, toolSets, question, closing } = blocks;
    const guidance = list.length > 0 && (this.source.instructions ?? GUIDANCE);
    return {
      ...blocks,
      tools: { list, section },
      guidance: guidance
        ? renderer.text({ kind: 'guidance', label: 'Guidance' }, guidance)
        : undefined,
      required: present(section, persona, toolSets, question, closing),
    };
  }

  private addRound(given: CurrentTurnRound, nth: number): Round {
    const { ids, history } = this.source;
    const thinking = given.thinking?.model === this.request.model ? given.thinking : undefined;
    const named = ids.nameRound(given, history.length, nth);
    const round = new Round(named, nth, this.ofTurn.renderer, thinking?.parts);
    this.rounds.set(given, round);
    return round;
  }
}
