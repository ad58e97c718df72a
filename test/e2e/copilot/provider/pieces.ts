/** A text as a stream would deliver it. */
export const pieces = (text) => text.match(/[^]{1,24}/gu) ?? [];
