import type { PromptPiece, Raw } from '@vscode/prompt-tsx';
import { renderRaw } from '../elements/renderRaw';
import { uniqueCallIds } from '../record/names';
import type { CountTokens } from '../text/fit';
import type { Thinking } from '../model/hostParts';
import { toChatMessages, type Dialect } from './messages';
import { exactTokens, Section, type SectionInfo } from './Section';

export type RequestTraits = Pick<Dialect, 'hasTools' | 'takesImages' | 'toolName'> & {
  takesPdfs?: boolean;
};

/** Makes the sections of requests that share a model and a dialect. */
export class SectionRenderer {
  private readonly ids = uniqueCallIds();
  private readonly idsByPlace = new Map<string, string>();

  constructor(
    readonly window: number,
    readonly count: CountTokens,
    readonly traits: RequestTraits,
  ) {}

  async render(
    info: SectionInfo,
    piece: PromptPiece,
    thinking?: readonly Thinking[],
  ): Promise<Section> {
    return this.convert(info, (await renderRaw(piece)).messages, thinking);
  }

  convert(
    info: SectionInfo,
    raw: readonly Raw.ChatMessage[],
    thinking?: readonly Thinking[],
  ): Section {
    // A call keeps its id when its section is rendered again, so that requests share their start.
    const callId = (id: string, nth: number): string => {
      const place = `${info.label}/${nth}/${id}`;
      const unique = this.idsByPlace.get(place) ?? this.ids.claim(id);
      this.idsByPlace.set(place, unique);
      return unique;
    };
    return new Section(info, toChatMessages(raw, { ...this.traits, callId, thinking }));
  }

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
