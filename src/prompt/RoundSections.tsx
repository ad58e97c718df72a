import { RoundMessages } from '../elements/RoundMessages';
import type { ToldRound } from '../record/history';
import { withoutImages } from '../record/toolOutput';
import { charBoundary, omitted } from '../text/cut';
import { cutJson } from '../text/json';
import { cutRounds } from './cutRounds';
import type { Thinking } from '../model/hostParts';
import { exactTokens, type Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';

const LINE_CHARS = 100;

/** A round of this turn, in the forms that a request may hold it in. Each is rendered once. */
export class RoundSections {
  /** Its results shrunk to a line each. Set by `shrink`. */
  brief?: Section;
  private lastCut?: { budget: number; section: Section | undefined };

  private constructor(
    readonly round: ToldRound,
    readonly whole: Section,
    private readonly renderer: SectionRenderer,
    private readonly thinking?: readonly Thinking[],
  ) {}

  static async render(
    round: ToldRound,
    label: string,
    renderer: SectionRenderer,
    thinking?: readonly Thinking[],
  ): Promise<RoundSections> {
    const whole = await renderer.render(
      { kind: 'round', label },
      <RoundMessages rounds={[round]} />,
      thinking,
    );
    return new RoundSections(round, whole, renderer, thinking);
  }

  async shrink(): Promise<Section> {
    const reason = 'shrunk to a line, to make room for newer rounds';
    return (this.brief ??= await this.smaller(await this.form(briefRound(this.round), reason)));
  }

  /** The least that can stand for this round: its calls, and a marker for each text. */
  async least(): Promise<Section> {
    const [round] = await cutRounds([this.round], 0, this.renderer.count);
    return this.smaller(await this.form(round!, 'cut to markers, as the window has no more room'));
  }

  async cut(budget: number): Promise<Section> {
    const { count } = this.renderer;
    if (this.lastCut?.budget !== budget) {
      // Reasoning cannot be cut, as providers sign it. It goes if it would crowd out the results.
      const reasoning = await count(this.thinking?.map(({ value }) => value).join('') ?? '');
      const thinking = reasoning < budget / 2 ? this.thinking : undefined;
      const section = await this.renderer.within(budget, async (aim) => {
        const [round] = await cutRounds([this.round], aim - (thinking ? reasoning : 0), count);
        return this.form(round!, 'cut, as it is larger than the room left in the window', thinking);
      });
      this.lastCut = { budget, section };
    }
    return this.lastCut.section ?? this.least();
  }

  private form(round: ToldRound, cut: string, thinking?: readonly Thinking[]): Promise<Section> {
    return this.renderer.render(
      { ...this.whole.info, cut },
      <RoundMessages rounds={[round]} />,
      thinking,
    );
  }

  private async smaller(form: Section): Promise<Section> {
    await exactTokens([form, this.whole], this.renderer.count);
    return form.tokens < this.whole.tokens ? form : this.whole;
  }
}

function briefRound({ text, calls, feedback }: ToldRound): ToldRound {
  return {
    text: toLine(text),
    calls: calls.map(({ id, name, input, ...output }) => ({
      id,
      name,
      input: cutJson(input, 2 * LINE_CHARS),
      result: toLine(withoutImages(output).result),
    })),
    feedback: feedback?.map(toLine),
  };
}

function toLine(text: string): string {
  if (text.length <= 1.5 * LINE_CHARS) return text;
  const head = text.slice(0, charBoundary(text, LINE_CHARS));
  return `${head.replace(/\s+/g, ' ')} ${omitted(text.length - head.length)}`;
}
