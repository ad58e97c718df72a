import { UserMessage, type Raw } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { renderRound } from '../elements/renderRound';
import type { Thinking } from '../providers/hostParts';
import { callsAsText } from '../providers/messages';
import type { PromptRound } from '../record/rounds';
import { getOrCreate } from '../util/collections';
import type { Hint } from '../util/cut';
import type { CountTokens } from '../util/fit';
import type { CallIds } from './CallIds';
import { toChatMessages } from './messages';
import { renderPlain } from './renderPlain';
import { countSections, Section, toolsSection, type SectionInfo } from './Section';
import { readOn, type Ask } from './wording';

/** A round of this turn. One that has not changed is the same object in the next request. */
export interface CurrentTurnRound extends PromptRound {
  /** Reasoning goes back only to the model that wrote it. */
  thinking?: { model: vscode.LanguageModelChat; parts: readonly Thinking[] };
}

/** What can change from one request of a turn to the next. */
export interface RequestInput {
  model: vscode.LanguageModelChat;
  window: number;
  /** Without `read_more`. */
  tools: readonly vscode.LanguageModelChatTool[];
  rounds: readonly CurrentTurnRound[];
  ask?: Ask;
  /** Stands for the entries of the history before `end`, which are then never sent. */
  summary?: { text: string; end: number };
  /** The name under which a tool is sent. */
  toolName(name: string): string;
  /** The tokens that repairs will add to each call of the finished request. */
  extraCallTokens?: number;
  /** An image will not reach the model. */
  refusesImages?: boolean;
  /** The sets of tools that the user referenced, by the names that are sent. */
  toolSets?: readonly (readonly string[])[];
  /** The tool that reads what was cut, if the request may offer it. */
  readMore?: {
    name: string;
    /** An earlier request of the turn has cut something. */
    isNeeded: boolean;
    /** The request's tools if it is among them. */
    getTools(): Promise<RequestInput['tools']>;
  };
}

/** What the messages and the cost of a section depend on, beside its content. */
const toKey = ({ model, window, tools, readMore, extraCallTokens, refusesImages }: RequestInput) =>
  [model, window, tools.length > 0, readMore?.name, extraCallTokens, refusesImages] as const;

/** After this many guesses, a cut that fits will do, and one that doesn't is halved. */
const MAX_GUESSES = 3;

/** Makes sections, and keeps them for as long as a turn's requests have the same model and window. */
export class SectionRenderer {
  private readonly texts = new Map<string, Section>();
  private readonly cuts = new WeakMap<Section, { allowance: number; cut?: Section }>();
  /** The names under which calls have been rendered. */
  private readonly sentNames = new Map<string, string>();
  private readonly definitions = new WeakMap<RequestInput['tools'], Section>();
  readonly window: number;

  constructor(
    public request: RequestInput,
    readonly count: CountTokens,
    readonly ids: CallIds,
  ) {
    this.window = request.window;
  }

  /** Goes on with a later request, unless the sections so far would be wrong in it. */
  tryReuse(next: RequestInput): boolean {
    const before = toKey(this.request);
    if (toKey(next).some((value, index) => value !== before[index])) return false;
    if ([...this.sentNames].some(([name, sent]) => next.toolName(name) !== sent)) return false;
    this.request = next;
    return true;
  }

  tools(list: RequestInput['tools']): Section {
    return getOrCreate(this.definitions, list, () => toolsSection(list));
  }

  /** A message from the user that holds this text. It is rendered once. */
  text(info: SectionInfo, text: string): Section {
    const known = this.texts.get(text);
    if (known?.info.label === info.label) return known;
    const section = this.convert(info, [renderPlain(<UserMessage>{text}</UserMessage>)]);
    this.texts.set(text, section);
    return section;
  }

  readonly optionalText = (kind: SectionInfo['kind'], label: string, text?: string | false) =>
    text ? this.text({ kind, label }, text) : undefined;

  /** @param rounds With the ids that `CallIds.nameRound` gave them. */
  rounds(
    info: SectionInfo,
    rounds: readonly PromptRound[],
    thinking?: readonly Thinking[],
  ): Section {
    return this.convert(info, rounds.flatMap(renderRound).map(renderPlain), (id) => id, thinking);
  }

  /** prompt-tsx's messages as a section. By default, their calls get ids that are unique. */
  convert(
    info: SectionInfo,
    raw: readonly Raw.ChatMessage[],
    callId = (id: string, nth: number) => this.ids.claimAt(`${info.label}/${nth}/${id}`, id),
    thinking?: readonly Thinking[],
  ): Section {
    const { tools, readMore, extraCallTokens = 0 } = this.request;
    const names: string[] = [];
    const toolName = (name: string): string => {
      names.push(name);
      this.sentNames.set(name, this.request.toolName(name));
      return this.sentNames.get(name)!;
    };
    const messages = toChatMessages(raw, { toolName, callId, thinking });
    // A provider refuses calls in a request with no tools. A turn that calls `read_more` has one.
    const hasTools =
      tools.length > 0 || (info.kind === 'round' && names.some((name) => name === readMore?.name));
    if (!hasTools) return new Section(info, callsAsText(messages));
    const section = new Section(info, messages);
    section.fixed += extraCallTokens * names.length;
    return section;
  }

  /** How a marker tells the model to read on in the text with this id, if it can. */
  readonly hintFor = (id: string): Hint | undefined => {
    const { readMore } = this.request;
    return readMore ? (line) => readOn(readMore.name, id, line) : undefined;
  };

  /**
   * A section within an allowance: the whole, or else the largest cut that fits, if any does. The
   * size of a cut is guessed from its length, and the guess is corrected by the model's count.
   *
   * @param cut Makes a form of about this `size`.
   * @param tolerance The share of the allowance that may stay unused.
   */
  async cutToFit(
    whole: Section,
    allowance: number,
    cut: (size: number) => Section | Promise<Section>,
    tolerance = 0.02,
  ): Promise<Section | undefined> {
    if (whole.tokens <= allowance) return whole;
    const known = this.cuts.get(whole);
    if (known?.allowance === allowance) return known.cut;

    const target = allowance * (1 - tolerance / 2);
    let size = whole.counted ? (target * whole.size) / whole.tokens : target;
    let best: Section | undefined;
    for (let tries = 1; ; tries++) {
      const section = await cut(Math.floor(size));
      const tokens = await countSections([section], this.count);
      if (tokens <= allowance && tokens >= (best?.tokens ?? 0)) best = section;
      if (best && (best.tokens >= allowance * (1 - tolerance) || tries >= MAX_GUESSES)) break;
      if (size < 1 && section !== best) break;
      const corrected = size + ((target - tokens) * section.size) / (tokens || 1);
      size = Math.max(0, tries < MAX_GUESSES ? corrected : Math.min(corrected, size / 2));
    }
    this.cuts.set(whole, { allowance, cut: best });
    return best;
  }
}
