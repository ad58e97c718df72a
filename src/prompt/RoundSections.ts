import type { Thinking } from '../providers/hostParts';
import type { ToldRound } from '../record/history';
import { withoutImages } from '../record/toolOutput';
import { charBoundary, markerAfter, type Hint } from '../text/cut';
import { cutJson } from '../text/json';
import { exactTokens } from './Cost';
import { cutRounds } from './cutRounds';
import { figuresOf } from './figures';
import type { Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';
import { EVEN_SPLIT } from './shares';

const LINE_CHARS = 100;

/** A round of this turn, in the forms that a request may hold it in. Each is rendered once. */
export class RoundSections {
  /** The form that the last request held. */
  sent: Section;
  /** Its results shrunk to a line each. Set by `shrink`. */
  brief?: Section;
  private markers?: Section;
  private lastCut?: { budget: number; section: Section | undefined };

  private constructor(
    readonly round: ToldRound,
    readonly whole: Section,
    private readonly renderer: SectionRenderer,
    private readonly thinking?: readonly Thinking[],
  ) {
    this.sent = whole;
  }

  static async render(
    round: ToldRound,
    label: string,
    renderer: SectionRenderer,
    thinking?: readonly Thinking[],
  ): Promise<RoundSections> {
    const whole = await renderer.rounds({ kind: 'round', label }, [round], thinking);
    return new RoundSections(round, whole, renderer, thinking);
  }

  async shrink(): Promise<Section> {
    return (this.brief ??= await this.smaller(
      briefRound(this.round, this.renderer.hintFor),
      'shrunk to a line, to make room for newer rounds',
    ));
  }

  /** The least that can stand for this round: its calls, and a marker for each text. */
  async least(): Promise<Section> {
    return (this.markers ??= await this.smaller(
      (await cutRounds([this.round], 0, this.renderer))[0]!,
      'cut to markers, as the window has no more room',
    ));
  }

  async cut(budget: number): Promise<Section> {
    const { renderer } = this;
    if (this.lastCut?.budget !== budget) {
      // Reasoning cannot be cut, as providers sign it. It goes if it would crowd out the results.
      const reasoning = await renderer.count(
        this.thinking?.map(({ value }) => value).join('') ?? '',
      );
      const thinking = reasoning < budget * EVEN_SPLIT ? this.thinking : undefined;
      const section = await renderer.within(budget, async (aim) => {
        const [round] = await cutRounds([this.round], aim - (thinking ? reasoning : 0), renderer);
        return this.form(round!, 'cut, as it is larger than the room left in the window', thinking);
      });
      this.lastCut = { budget, section };
    }
    return this.lastCut.section ?? this.least();
  }

  private form(round: ToldRound, how: string, thinking?: readonly Thinking[]): Promise<Section> {
    const facts = figuresOf([this.round], [round]);
    const cut = facts.figures.length ? how : 'sent without its reasoning, to make room';
    return this.renderer.rounds({ ...this.whole.info, cut, ...facts }, [round], thinking);
  }

  private async smaller(round: ToldRound, how: string): Promise<Section> {
    const form = await this.form(round, how);
    await exactTokens([form, this.whole], this.renderer.count);
    return form.tokens < this.whole.tokens ? form : this.whole;
  }
}

function briefRound(
  { text, calls, feedback }: ToldRound,
  hintFor: (id: string) => Hint | undefined,
): ToldRound {
  return {
    text: toLine(text),
    calls: calls.map(({ id, name, input, result, images }) => ({
      id,
      name,
      input: cutJson(input, 2 * LINE_CHARS),
      result: withoutImages({ result: toLine(result, hintFor(id)), images }).result,
    })),
    feedback: feedback?.map((note) => toLine(note)),
  };
}

function toLine(text: string, hint?: Hint): string {
  if (text.length <= 1.5 * LINE_CHARS) return text;
  const head = text.slice(0, charBoundary(text, LINE_CHARS));
  return `${head.replace(/\s+/g, ' ')} ${markerAfter(head, text.length - head.length, hint)}`;
}
