import { utf8Length } from './bytes';

/** About right for English and for code. It serves estimates: nothing is taken to fit by it. */
export const CHARS_PER_TOKEN = 4;

/** About how many tokens a text has, for usage that a provider doesn't report. */
export const estimateTokens = (text: string): number =>
  Math.ceil(utf8Length(text) / CHARS_PER_TOKEN);

/** A tokenizer that costs nothing to call. A cut is aimed with it, and then checked by a real count. */
export const tokensByLength = (text: string): number => text.length / CHARS_PER_TOKEN;
