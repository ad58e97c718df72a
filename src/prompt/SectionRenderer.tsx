import { UserMessage, type PromptPiece, type Raw } from '@vscode/prompt-tsx';
import { renderRaw } from '../elements/renderRaw';
import { messagesOf } from '../elements/RoundMessages';
import type { Dialect } from '../providers/dialect';
import type { Thinking } from '../providers/hostParts';
import type { ToldRound } from '../record/history';
import type { Hint } from '../text/cut';
import type { CountTokens } from '../text/fit';
import type { Pacer } from '../text/Pacer';
import { FILLER_TOKENS, fillersFor } from './alternate';
import { exactTokens } from './Cost';
import type { Ids } from './Ids';
import { toChatMessages } from './messages';
import { Section, type SectionInfo } from './Section';
import { readOn } from './wording';

/** All that a section's messages depend on, beside its content. */
export interface RequestTraits {
  hasTools: boolean;
  takesPdfs: boolean;
  dialect: Dialect;
  readMore?: string;
  toolName(name: string): string;
}

/** One render cannot be paused, so a round of very many calls takes several. */
const MESSAGES_PER_RENDER = 64;

/** Makes the sections of requests that share a model and its traits. */
export class SectionRenderer {
  private readonly texts = new Map<string, { label: string; section: Promise<Section> }>();

  constructor(
    readonly window: number,
    readonly count: CountTokens,
    readonly traits: RequestTraits,
    readonly ids: Ids,
    readonly pacer: Pacer,
  ) {}

  async render(info: SectionInfo, piece: PromptPiece): Promise<Section> {
    await this.pacer.pause();
    return this.convert(info, (await renderRaw(piece)).messages);
  }

  /** A message from the user that holds this text. It is rendered once. */
  text(info: SectionInfo, text: string): Promise<Section> {
    const known = this.texts.get(text);
    if (known?.label === info.label) return known.section;
    const section = this.render(info, <UserMessage>{text}</UserMessage>);
    this.texts.set(text, { label: info.label, section });
    return section;
  }

  /** @param rounds With the ids that `Ids.name` gave them. */
  async rounds(
    info: SectionInfo,
    rounds: readonly ToldRound[],
    thinking?: readonly Thinking[],
  ): Promise<Section> {
    const pieces = rounds.flatMap(messagesOf);
    const raw: Raw.ChatMessage[] = [];
    for (let from = 0; from < pieces.length; from += MESSAGES_PER_RENDER) {
      const some = pieces.slice(from, from + MESSAGES_PER_RENDER);
      await this.pacer.pause(some.length);
      raw.push(...(await renderRaw(<>{some}</>)).messages);
    }
    await this.pacer.pause();
    return this.toSection(info, raw, (id) => id, thinking);
  }

  /** For messages whose calls may have any ids. */
  convert(info: SectionInfo, raw: readonly Raw.ChatMessage[]): Section {
    return this.toSection(info, raw, (id, nth) => this.ids.claim(`${info.label}/${nth}/${id}`, id));
  }

  private toSection(
    info: SectionInfo,
    raw: readonly Raw.ChatMessage[],
    uniqueId: (id: string, nth: number) => string,
    thinking?: readonly Thinking[],
  ): Section {
    const { hasTools, dialect, toolName } = this.traits;
    const messages = toChatMessages(raw, {
      callsAsText: !hasTools || (!!dialect.unsignedAsText && !thinking?.length),
      takesImages: !dialect.noImages,
      toolName,
      callId: dialect.shortIds ? (id, nth) => this.ids.short(uniqueId(id, nth)) : uniqueId,
      thinking,
    });
    const section = new Section(info, messages);
    if (dialect.alternates) section.tokens += fillersFor(messages) * FILLER_TOKENS;
    return section;
  }

  /** How a marker tells the model to read on in the text with this id, if it can. */
  readonly hintFor = (id: string): Hint | undefined => {
    const { readMore } = this.traits;
    return readMore ? (line) => readOn(readMore, id, line) : undefined;
  };

  /** Cuts by estimate, and checks by count. `undefined` if nothing that `cut` makes will fit. */
  async within(
    budget: number,
    cut: (budget: number) => Promise<Section>,
  ): Promise<Section | undefined> {
    for (let aim = budget, tries = 0; aim > 0 && tries < 3; tries++) {
      const section = await cut(aim);
      const excess = (await exactTokens([section], this.count)) - budget;
      if (excess <= 0) return section;
      aim -= excess * 2 ** tries + 4;
    }
    return undefined;
  }
}
