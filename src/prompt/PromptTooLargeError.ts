import { sumTokens } from './planner/planAttachments';
import type { Section, SectionKind } from './Section';

const ADVICE: Partial<Record<SectionKind, string>> = {
  tools: 'The tool definitions take the most. Offer fewer tools',
  prompt: "The participant's prompt takes the most. Shorten that",
  question: 'Shorten the question',
  round: "The calls of the model's last response take the most. Ask for less at once",
};

/** What must stay in a request doesn't fit the model's window. */
export class PromptTooLargeError extends Error {
  override readonly name = 'PromptTooLargeError';

  constructor(sections: readonly Pick<Section, 'info' | 'tokens'>[], window: number) {
    const parts = sections
      .filter(({ tokens }) => tokens)
      .map(({ info, tokens }) => `${info.label}: ${tokens}`);
    const advice = ADVICE[sections.reduce((a, b) => (b.tokens > a.tokens ? b : a)).info.kind];
    super(
      `This request needs ${sumTokens(sections)} tokens, but the model takes ${window} ` +
        `(${parts.join('; ')}). ${advice ? `${advice}, or choose` : 'Choose'} a model with a larger window.`,
    );
  }
}
