const normalize = (name: string): string => name.toLowerCase().replace(/[\s_.:/-]/g, '');

/**
 * The tool that a model meant: the one of that name, or the only one that differs from it in no
 * more than case and separators, as `get-by-id` does from `Get_By_Id`.
 */
export function matchToolName(name: string, names: readonly string[]): string | undefined {
  if (names.includes(name)) return name;
  // OpenAI's models see tools in a namespace `functions`, and at times say so.
  for (const wanted of [normalize(name), normalize(name.replace(/^functions[.:]/, ''))]) {
    const matches = new Set(names.filter((one) => normalize(one) === wanted));
    if (wanted && matches.size) return matches.size === 1 ? [...matches][0] : undefined;
  }
  return undefined;
}
