import { fitOutput } from '../../elements/fitOutput';
import { countImageTokens } from '../../elements/imageTokens';
import { CALL_WEIGHT, callTokens, MESSAGE_TOKENS } from '../../providers/costs';
import type { ToldRound } from '../../record/history';
import { withoutImages } from '../../record/toolOutput';
import {
  charBoundary,
  cutToBudget,
  fullLength,
  keptLength,
  markerAfter,
  type Hint,
} from '../../util/cut';
import { shareFairly } from '../../util/fit';
import { cutJson } from '../../util/json';
import { isBlank } from '../../util/markdown';
import { tokensByLength } from '../../util/tokens';
import type { Figure } from '../Section';

type HintFor = (id: string) => Hint | undefined;

/** A text that wants some tokens, and can be cut to fewer. */
interface Claim {
  need: number;
  cut(share: number): Promise<unknown> | void;
}

const sumNeeds = (claims: readonly Claim[]): number =>
  claims.reduce((all, { need }) => all + need, 0);

/**
 * Copies of some rounds with their longest texts cut, to about `size` by `tokensByLength`. Prose can
 * have half of it, however many calls there are: a follow-up most often refers to the answer.
 */
export async function cutRounds(
  whole: readonly ToldRound[],
  size: number,
  hintFor: HintFor,
): Promise<ToldRound[]> {
  const rounds = whole.map(({ text, calls, feedback = [] }) => ({
    text,
    calls: [...calls],
    feedback: [...feedback],
  }));
  const prose: Claim[] = [];
  const payloads: Claim[] = [];
  let room = size;

  const claimProse = (text: string, store: (cut: string) => void): void => {
    room -= MESSAGE_TOKENS;
    prose.push({
      need: Math.ceil(tokensByLength(text)),
      cut: (share) => cutToBudget(text, share, tokensByLength).then(store),
    });
  };
  for (const round of rounds) {
    const { calls, feedback } = round;
    claimProse(round.text, (cut) => (round.text = cut));
    feedback.forEach((text, i) => claimProse(text, (cut) => (feedback[i] = cut)));
    for (const [i, { id, name, input, result, images }] of calls.entries()) {
      room -= MESSAGE_TOKENS + callTokens(id) + CALL_WEIGHT * tokensByLength(name);
      const inputNeed = Math.ceil(CALL_WEIGHT * tokensByLength(input));
      payloads.push(
        {
          need: inputNeed,
          cut(share) {
            // Escaping can double the tokens of JSON that is quoted inside JSON.
            const keep = Math.floor((input.length * share) / inputNeed / 2);
            calls[i] = { ...calls[i]!, input: cutJson(input, keep) };
          },
        },
        {
          need: Math.ceil(tokensByLength(result)) + countImageTokens(images),
          cut: async (share) =>
            (calls[i] = await fitOutput(calls[i]!, share, tokensByLength, hintFor(id))),
        },
      );
    }
  }

  const [forProse, forPayloads] = shareFairly([sumNeeds(prose), sumNeeds(payloads)], room);
  await cutToShares(prose, forProse!);
  await cutToShares(payloads, forPayloads!);
  return rounds;
}

async function cutToShares(claims: readonly Claim[], budget: number): Promise<void> {
  const needs = claims.map(({ need }) => need);
  for (const [i, share] of shareFairly(needs, budget).entries()) {
    if (share < needs[i]!) await claims[i]!.cut(share);
  }
}

/** The characters that a round's brief form keeps of each text. */
export const LINE_LENGTH = 100;

/** A round with each text shortened to its first `length` characters and a marker. */
export function shortenRound(round: ToldRound, length: number, hintFor?: HintFor): ToldRound {
  const shorten = (text: string, hint?: Hint): string => {
    if (text.length <= 1.5 * length) return text;
    const head = text.slice(0, charBoundary(text, length));
    const marker = markerAfter(head, fullLength(text) - head.length, hint);
    const line = `${head.replace(/\s+/g, ' ')} ${marker}`.trimStart();
    return line.length < text.length ? line : text;
  };
  return {
    text: shorten(round.text),
    calls: round.calls.map(({ id, name, input, result, images }) => ({
      id,
      name,
      input: cutJson(input, 2 * length),
      result: withoutImages({ result: shorten(result, hintFor?.(id)), images }).result,
    })),
    feedback: round.feedback?.map((note) => shorten(note)),
  };
}

/** Whether a cut of these rounds would leave something for `read_more` to read. */
export const hasLongResult = (rounds: readonly ToldRound[]): boolean =>
  rounds.some(({ calls }) => calls.some(({ result }) => result.length > 1.5 * LINE_LENGTH));

/** How much of a text its cut form has. The text may itself have been cut, for storage. */
export const compareLengths = (whole: string, cut: string): Figure['amount'] => ({
  sent: Math.min(keptLength(cut), whole.length),
  of: fullLength(whole),
  unit: 'character',
});

/** Where some rounds are shorter than the whole ones that they were made from. */
export function findCuts(whole: readonly ToldRound[], cut: readonly ToldRound[]): Figure[] {
  const figures: Figure[] = [];
  let message = 0;
  const compare = (what: Figure['what'], all: string, some: string): void => {
    if (all !== some) figures.push({ message, what, amount: compareLengths(all, some) });
  };

  for (const [i, { text, calls, feedback = [] }] of cut.entries()) {
    const before = whole[i]!;
    compare('text', before.text, text);
    calls.forEach(({ input }, n) => compare('input', before.calls[n]!.input, input));
    // What is blank makes no message.
    if (calls.length || !isBlank(text)) message++;
    for (const [n, { result, images }] of calls.entries()) {
      const { result: all, images: { length: of } = [] } = before.calls[n]!;
      if (!result.startsWith(all)) compare('result', all, result);
      if (of && !images) {
        figures.push({ message, what: 'result', amount: { sent: 0, of, unit: 'image' } });
      }
      message++;
    }
    for (const [n, note] of feedback.entries()) {
      compare('text', before.feedback![n]!, note);
      if (!isBlank(note)) message++;
    }
  }
  return figures;
}
