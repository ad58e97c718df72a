import type { Thinking } from '../../providers/hostParts';
import type { PromptRound } from '../../record/rounds';
import { compact } from '../../util/collections';
import { abbreviate, omitted } from '../../util/cut';
import { tokensByLength } from '../../util/tokens';
import { SHARES } from '../planner/shares';
import type { Section } from '../Section';
import type { CurrentTurnRound, SectionRenderer } from '../SectionRenderer';
import { cutRounds, hasLongResult, LINE_LENGTH, shortenRound } from './cutRounds';

/** `brief` is a round with each text shortened to a line. */
export type RoundAllowance = number | 'brief';

/** A round of this turn. Its shorter forms are rendered only once they are needed. */
export class Round {
  /** With the ids that its calls are sent under. */
  readonly round: PromptRound;
  readonly whole: Section;
  private readonly thinking?: readonly Thinking[];
  private readonly forms: { lines?: Section; markers?: Section } = {};

  /** @param turn The index of the history at which this turn starts. */
  constructor(
    readonly given: CurrentTurnRound,
    turn: number,
    nth: number,
    private readonly renderer: SectionRenderer,
  ) {
    this.round = renderer.ids.nameRound(given, turn, nth);
    if (given.thinking?.model === renderer.request.model) this.thinking = given.thinking.parts;
    const names = [...new Set(given.calls.map(({ name }) => name))].join(', ');
    const label = `Round ${nth + 1}${names && ` (${abbreviate(names)})`}`;
    this.whole = renderer.rounds({ kind: 'round', label }, [this.round], this.thinking);
  }

  get tokens(): number {
    return this.whole.tokens;
  }

  get brief(): number {
    return this.shorter(this.lines).tokens;
  }

  get least(): number {
    return this.shorter(this.markers).tokens;
  }

  /** With each text shortened to a line. */
  get lines(): Section {
    const how = 'shrunk to a line, to make room for newer rounds';
    const { hintFor } = this.renderer;
    return (this.forms.lines ??= this.form(shortenRound(this.round, LINE_LENGTH, hintFor), how));
  }

  /** With a marker in place of each text. */
  get markers(): Section {
    const how = 'cut to markers, as the window has no more room';
    return (this.forms.markers ??= this.form(shortenRound(this.round, 0), how));
  }

  /** Whether an allowance leaves something of this round for `read_more` to read. */
  isCutBy(allowance: RoundAllowance): boolean {
    return (allowance === 'brief' || allowance < this.tokens) && hasLongResult([this.round]);
  }

  render(allowance: RoundAllowance): Section | Promise<Section> {
    if (allowance === 'brief') return this.shorter(this.lines);
    return this.tokens <= allowance ? this.whole : this.cut(allowance);
  }

  private async cut(allowance: number): Promise<Section> {
    const cut = await this.renderer.cutToFit(this.whole, allowance, async (size) => {
      // Reasoning cannot be cut, as providers sign it. It goes if it would crowd out the results.
      const reasoning = tokensByLength(this.thinking?.map(({ value }) => value).join('') ?? '');
      const keepsReasoning = reasoning < size * SHARES.contested;
      const room = size - (keepsReasoning ? reasoning : 0);
      const [round] = await cutRounds([this.round], room, this.renderer.hintFor);
      const how = 'cut, as it is larger than the room left in the window';
      return this.form(round!, how, keepsReasoning ? this.thinking : undefined);
    });
    return cut ?? this.shorter(this.markers);
  }

  private shorter(form: Section): Section {
    return form.tokens < this.tokens ? form : this.whole;
  }

  private form(round: PromptRound, cut: string, thinking?: readonly Thinking[]): Section {
    const section = this.renderer.rounds({ ...this.whole.info, cut }, [round], thinking);
    return section.size < this.whole.size ? section : this.whole;
  }
}

const NOTE_ID = 'earlier_rounds';

/** Says that some rounds are left out. Its id leads to a list of their calls, and theirs to the results. */
export function renderLeftOutRounds(leftOut: readonly Round[], renderer: SectionRenderer): Section {
  const toLines = ({ round: { text, calls } }: Round): string[] => [
    text,
    ...calls.map(({ id, name, input }) => `Result id ${id}: ${name} ${input}`),
  ];
  renderer.ids.claimAt(NOTE_ID, NOTE_ID, () => leftOut.flatMap(toLines).filter(Boolean).join('\n'));
  return renderRoundsNote(leftOut.length, renderer);
}

export function renderRoundsNote(amount: number, renderer: SectionRenderer): Section {
  const hint = renderer.hintFor(renderer.ids.claimAt(NOTE_ID, NOTE_ID));
  const text = compact(omitted(amount, 'earlier round'), hint?.(1)).join(' ');
  return renderer.text({ kind: 'round', label: 'A note on rounds' }, text);
}
