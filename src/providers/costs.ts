// What Copilot charges for a request. It drops whole messages, in silence, from one that it finds
// too long, so these may be higher than its figures but never lower.

/** What it adds to a message's text. Each part of a user's message becomes a message of its own. */
export const MESSAGE_TOKENS = 4;
/** How it weighs a call. */
export const CALL_WEIGHT = 1.5;
/** For a call's framing and the shortest of ids, in the call and in its result. */
const CALL_TOKENS = 8;
/** Tool definitions, which `maxInputTokens` doesn't allow for: `weight × (base + Σ(each + text))`. */
export const TOOL_COSTS = { weight: 1.1, base: 16, each: 8 } as const;
/** Images cannot be counted as strings, so each is reckoned at this or more. */
export const IMAGE_TOKENS = 1600;

/**
 * For a call's framing and id. The id counts with the call's weight, and once more in the result.
 * After a prefix such as `toolu_` it is random, and has up to 0.8 tokens for each character.
 */
export const callTokens = (id: string): number =>
  CALL_TOKENS + 2 * Math.max(0, id.replace(/^[a-z]{1,8}_/, '').length - 1);

/**
 * It scales an image's short side to 768 pixels, upwards too, and charges for each tile of 512. So
 * a narrow strip, such as a screenshot of one line, costs many times what a photo does.
 */
export function tokensForPixels(width = 0, height = 0): number {
  if (!width || !height) return IMAGE_TOKENS;
  const shrink = Math.min(1, 2048 / Math.max(width, height));
  const sides = [width, height].map((side) => Math.max(1, Math.round(side * shrink)));
  const tiles = 2 * Math.ceil((1.5 * Math.max(...sides)) / Math.min(...sides));
  return Math.max(IMAGE_TOKENS, 85 + 170 * tiles);
}
