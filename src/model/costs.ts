/** What Copilot's provider adds to a message's text, and how it weighs a call. */
export const MESSAGE_TOKENS = 4;
export const CALL_WEIGHT = 1.5;
/** For a call's id and framing, in the call and in its result. */
export const CALL_TOKENS = 8;
/** Images cannot be counted as strings, so each is reckoned at this, which is meant to be high. */
export const IMAGE_TOKENS = 1600;
