import { utf8Length } from './bytes';

/** About right for English and for code. Only for estimates: whether a text fits is always counted. */
export const CHARS_PER_TOKEN = 4;

/** About how many tokens a text has, for usage that a provider doesn't report. */
export const estimateTokens = (text: string): number =>
  Math.ceil(utf8Length(text) / CHARS_PER_TOKEN);

/** A free estimate, for choosing where to cut. A real count then checks the result. */
export const tokensByLength = (text: string): number => text.length / CHARS_PER_TOKEN;
