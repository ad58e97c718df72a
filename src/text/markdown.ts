/** Makes text from a user, a model or a tool show as it is, on one line, inside our markdown. */
export function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*[\]<>&~|$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
}

/** A code fence that nothing in the text can close. */
export function fenceFor(text: string): string {
  // Only a longer run than any so far is looked at, as a large file may have millions.
  let fence = '```';
  for (let at = text.indexOf(fence); at >= 0;) {
    const longer = new RegExp(`\`{${fence.length},}`, 'g');
    longer.lastIndex = at;
    const run = longer.exec(text);
    if (!run) break;
    [fence, at] = [`${run[0]}\``, longer.lastIndex];
  }
  return fence;
}

export const isBlank = (text: string): boolean => !/\S/.test(text);
