import type { AttachmentReader } from '../attachments/AttachmentReader';
import { getAttachments, getInstructionFiles } from '../attachments/references';
import { takesPdfs } from '../../providers/capabilities';
import type { CountTokens } from '../../util/fit';
import type { PromptSource, RequestInput, CurrentTurnRound } from '../input';
import type { RenderedElement } from '../participant';
import type { Blocks } from '../planner/planPrompt';
import { present, toolsSection, type Section, type SectionKind } from '../Section';
import { SectionRenderer } from '../SectionRenderer';
import { closingText, GUIDANCE, questionText, SUMMARY, toolSetsText } from '../wording';
import { Attachment } from './Attachment';
import { History } from './History';
import { renderLongestRoundsNote, Round } from './Round';

/** Everything that one request could hold, each part rendered whole. */
export interface RequestBlocks extends Blocks {
  renderer: SectionRenderer;
  tools: Section;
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

const toKey = ({ window, tools, readMore, extraCallTokens }: RequestInput): string =>
  `${window} ${tools.length > 0} ${readMore} ${extraCallTokens}`;

/** Renders each block of a turn once. The blocks hold while the model and its request's traits do. */
export class BlockCache {
  private readonly key: string;
  private readonly renderer: SectionRenderer;
  private readonly history: History;
  private readonly roundsNote: Section;
  private readonly tools = new WeakMap<object, Section>();
  /** The names under which calls were rendered. A change of the tools can change them. */
  private readonly sentNames = new Map<string, string>();
  private readonly attached: Promise<[instructions: Attachment[], attachments: Attachment[]]>;
  /** The rounds as they were last given, and their blocks. */
  private given: readonly CurrentTurnRound[] = [];
  private rounds: readonly Round[] = [];

  constructor(
    private readonly source: PromptSource,
    private request: RequestInput,
    count: CountTokens,
    reader: AttachmentReader,
  ) {
    const traits = {
      hasTools: request.tools.length > 0,
      takesPdfs: takesPdfs(request.model),
      extraCallTokens: request.extraCallTokens ?? 0,
      readMore: request.readMore,
      toolName: (name: string): string => {
        const sent = this.request.toolName(name);
        this.sentNames.set(name, sent);
        return sent;
      },
    };
    const renderer = new SectionRenderer(request.window, traits, count, source.ids, reader);
    const { references } = source.request;
    const [attachments, turn] = [getAttachments(references), source.history.length];
    this.key = toKey(request);
    this.renderer = renderer;
    this.history = new History(source.history, attachments, renderer);
    this.roundsNote = renderLongestRoundsNote(renderer);
    this.attached = Promise.all([
      Attachment.readAll(getInstructionFiles(references), { kind: 'guidance', turn }, renderer),
      Attachment.readAll(attachments, { kind: 'attachment', turn }, renderer),
    ]);
  }

  holdsFor(request: RequestInput): boolean {
    if (request.model !== this.request.model || toKey(request) !== this.key) return false;
    for (const [name, sent] of this.sentNames) if (request.toolName(name) !== sent) return false;
    return true;
  }

  /** The blocks of a request. `sameRounds` of its rounds are as they were in the request before. */
  async collect(request: RequestInput): Promise<{ blocks: RequestBlocks; sameRounds: number }> {
    this.request = request;
    const [instructions, attachments] = await this.attached;
    const sameRounds = this.updateRounds(request);
    const { prompt, instructions: guidance = GUIDANCE } = this.source;
    const { summary, ask, rounds } = request;
    await this.history.readAfter(summary?.end);

    const tools = this.tools.get(request.tools) ?? toolsSection(request.tools);
    this.tools.set(request.tools, tools);
    const persona = this.text(
      'prompt',
      "The participant's prompt",
      typeof prompt === 'string' && prompt,
    );
    const toolSets = this.text('question', 'The referenced tools', toolSetsText(request.toolSets));
    const question = this.text('question', 'The question', questionText(this.source.request))!;
    const closing = this.text('closing', 'The closing message', closingText(rounds, ask));
    const blocks: RequestBlocks = {
      renderer: this.renderer,
      tools,
      guidance: this.text('guidance', 'Guidance', request.tools.length > 0 && guidance),
      instructions,
      summary: this.text(
        'history',
        'The summary of earlier turns',
        summary && SUMMARY + summary.text,
      ),
      history: this.history,
      persona,
      element: typeof prompt === 'object' ? 'pending' : undefined,
      attachments,
      toolSets,
      question,
      roundsNote: this.roundsNote,
      rounds: this.rounds,
      closing,
      required: present(tools, persona, toolSets, question, closing),
    };
    return { blocks, sameRounds };
  }

  private text(kind: SectionKind, label: string, text?: string | false): Section | undefined {
    return text ? this.renderer.text({ kind, label }, text) : undefined;
  }

  /** Renders the rounds that are new or have changed, and tells how many have not. */
  private updateRounds({ rounds: given, model }: RequestInput): number {
    const { ids, history } = this.source;
    let same = 0;
    while (same < given.length && this.given[same] === given[same]) same++;
    const rounds = this.rounds.slice(0, same);
    for (let nth = same; nth < given.length; nth++) {
      const round = given[nth]!;
      const thinking = round.thinking?.model === model ? round.thinking.parts : undefined;
      const named = ids.nameRound(round, history.length, nth);
      rounds.push(new Round(named, nth, this.renderer, thinking));
    }
    [this.given, this.rounds] = [given, rounds];
    return same;
  }
}
