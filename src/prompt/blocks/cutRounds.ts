import { countImageTokens, fitOutput } from '../../elements/fitOutput';
import { CALL_WEIGHT, callTokens, MESSAGE_TOKENS } from '../../providers/costs';
import type { PromptRound } from '../../record/rounds';
import { withoutImages } from '../../record/toolOutput';
import { charBoundary, cutToBudget, fullLength, markerAfter, type Hint } from '../../util/cut';
import { shareFairly } from '../../util/fit';
import { cutJson } from '../../util/json';
import { tokensByLength } from '../../util/tokens';
import { sumTokens } from '../planner/shares';

type HintFor = (id: string) => Hint | undefined;

/** A text that wants some tokens, and can be cut to fewer. */
interface Claim {
  tokens: number;
  cut(share: number): Promise<unknown> | void;
}

/**
 * Copies of some rounds with their longest texts cut, to about `size` by `tokensByLength`. Prose can
 * have half of it, however many calls there are: a follow-up most often refers to the answer.
 */
export async function cutRounds(
  whole: readonly PromptRound[],
  size: number,
  hintFor: HintFor,
): Promise<PromptRound[]> {
  const rounds = whole.map(({ text, calls, feedback = [] }) => {
    return { text, calls: [...calls], feedback: [...feedback] };
  });
  const prose: Claim[] = [];
  const payloads: Claim[] = [];
  let room = size;

  const claimProse = (text: string, store: (cut: string) => void): void => {
    room -= MESSAGE_TOKENS;
    prose.push({
      tokens: Math.ceil(tokensByLength(text)),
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
          tokens: inputNeed,
          cut(share) {
            // Escaping can double the tokens of JSON that is quoted inside JSON.
            const keep = Math.floor((input.length * share) / inputNeed / 2);
            calls[i] = { ...calls[i]!, input: cutJson(input, keep) };
          },
        },
        {
          tokens: Math.ceil(tokensByLength(result)) + countImageTokens(images),
          cut: async (share) =>
            (calls[i] = await fitOutput(calls[i]!, share, tokensByLength, hintFor(id))),
        },
      );
    }
  }

  const [forProse, forPayloads] = shareFairly([sumTokens(prose), sumTokens(payloads)], room);
  await cutToShares(prose, forProse!);
  await cutToShares(payloads, forPayloads!);
  return rounds;
}

async function cutToShares(claims: readonly Claim[], budget: number): Promise<void> {
  const needs = claims.map(({ tokens }) => tokens);
  for (const [i, share] of shareFairly(needs, budget).entries()) {
    if (share < needs[i]!) await claims[i]!.cut(share);
  }
}

/** The characters that a round's brief form keeps of each text. */
export const LINE_LENGTH = 100;

/** A round with each text shortened to its first `length` characters and a marker. */
export function shortenRound(round: PromptRound, length: number, hintFor?: HintFor): PromptRound {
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
export const hasLongResult = (rounds: readonly PromptRound[]): boolean =>
  rounds.some(({ calls }) => calls.some(({ result }) => result.length > 1.5 * LINE_LENGTH));
