/** Makes text from a user, a model or a tool show as it is, on one line, inside our markdown. */
export function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*[\]<>&~|$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
}

/** A code fence that nothing in the text can close. */
export function fenceFor(text: string): string {
  if (!text.includes('```')) return '```';
  let longest = 3;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  return '`'.repeat(longest + 1);
}

export const isBlank = (text: string): boolean => !/\S/.test(text);
