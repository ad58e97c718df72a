import { utf8Length } from './bytes';

/** About how many tokens a text has, for usage that a provider doesn't report. */
export const estimateTokens = (text: string): number => Math.ceil(utf8Length(text) / 4);
