import { tokensOfImages } from '../elements/imageTokens';
import { CALL_WEIGHT, callTokens, MESSAGE_TOKENS } from '../providers/costs';
import { fitOutput } from '../elements/fitOutput';
import type { ToldRound } from '../record/history';
import { cutToBudget } from '../text/cut';
import { shareFairly } from '../text/fit';
import { cutJson } from '../text/json';
import type { SectionRenderer } from './SectionRenderer';

/** A text that wants some tokens, and can be cut to fewer. */
interface Claim {
  need: number;
  cut(share: number): Promise<unknown> | void;
}

const sum = (claims: readonly Claim[]): number => claims.reduce((all, { need }) => all + need, 0);

/**
 * Copies of some rounds with their longest texts cut, so that together they about fit a budget. Prose
 * can have half of it, however many calls there are: a follow-up most often refers to the answer.
 */
export async function cutRounds(
  whole: readonly ToldRound[],
  budget: number,
  { count, hintFor }: Pick<SectionRenderer, 'count' | 'hintFor'>,
): Promise<ToldRound[]> {
  const rounds = whole.map(({ text, calls, feedback = [] }) => ({
    text,
    calls: [...calls],
    feedback: [...feedback],
  }));
  const prose: Claim[] = [];
  const payloads: Claim[] = [];
  let room = budget;

  const claimProse = async (text: string, store: (cut: string) => void): Promise<void> => {
    room -= MESSAGE_TOKENS;
    prose.push({
      need: await count(text),
      cut: (share) => cutToBudget(text, share, count).then(store),
    });
  };
  for (const round of rounds) {
    const { calls, feedback } = round;
    await claimProse(round.text, (cut) => (round.text = cut));
    for (const [i, text] of feedback.entries()) {
      await claimProse(text, (cut) => (feedback[i] = cut));
    }
    for (const [i, { id, name, input, result, images }] of calls.entries()) {
      room -= MESSAGE_TOKENS + callTokens(id) + CALL_WEIGHT * (await count(name)) + 2;
      const inputNeed = CALL_WEIGHT * (await count(input));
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
          need: (await count(result)) + tokensOfImages(images),
          cut: async (share) => (calls[i] = await fitOutput(calls[i]!, share, count, hintFor(id))),
        },
      );
    }
  }

  const [forProse, forPayloads] = shareFairly([sum(prose), sum(payloads)], room);
  await settle(prose, forProse!);
  await settle(payloads, forPayloads!);
  return rounds;
}

async function settle(claims: readonly Claim[], budget: number): Promise<void> {
  const needs = claims.map(({ need }) => need);
  for (const [i, share] of shareFairly(needs, budget).entries()) {
    if (share < needs[i]!) await claims[i]!.cut(share);
  }
}
