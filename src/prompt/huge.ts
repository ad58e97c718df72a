// One rule for an earlier turn and for an older round: a huge one is cut down, not given up.

export const isHuge = (tokens: number, window: number): boolean => tokens > window / 2;

/** The tokens that something huge is cut down to. */
export const cutDownSize = (window: number): number => Math.floor(window / 4);
