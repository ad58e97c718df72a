import { parseJson } from '../util/json';

/** An entry of a parsed tree. Folders have `children`. */
export type ParsedTextFileTree = {
  /** The file's or folder's own name. */
  name: string;
  /** A folder's entries. */
  children?: ParsedTextFileTree[];
};

const FENCE = /^\s*(`{3,}|~{3,})/;
/** Indentation as models draw it: white space, box lines, their ASCII forms and list bullets. */
const INDENT = /^(?:[\s│┃]|\|(?=\s)|[├└┣┗╰][─━]*|[|`+\\]-{2,}(?=\s)|[-*](?=\s))*/;
const COMMENT = /\s(#|\/\/|←|<-)\s.*$/;
const QUOTED = /^("(?:[^"\\]|\\.)*")(\/?)$/;

export function parseTree(text: string): ParsedTextFileTree[] {
  const root: ParsedTextFileTree = { name: '', children: [] };
  const path = [{ entry: root, column: -1 }];
  for (const line of treeLines(text)) {
    const indent = INDENT.exec(line)![0];
    const entry = parseEntry(line.slice(indent.length).trimEnd());
    if (!entry) continue;
    const column = indent.replaceAll('\t', '    ').length;
    while (path.at(-1)!.column >= column) path.pop();
    (path.at(-1)!.entry.children ??= []).push(entry);
    path.push({ entry, column });
  }
  // The `tree` command heads its output with a dot for the root.
  const top = root.children!;
  return top.length === 1 && top[0]!.name === '.' ? (top[0]!.children ?? []) : top;
}

/** The lines inside the fences, if there are any: the rest is the model's prose. */
function treeLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  const fences = lines.filter((line) => FENCE.test(line)).length;
  let inside = fences < 2;
  return lines.filter((line) => {
    if (!FENCE.test(line)) return inside;
    if (fences > 1) inside = !inside;
    return false;
  });
}

function parseEntry(text: string): ParsedTextFileTree | undefined {
  const quoted = QUOTED.exec(text);
  const plain = text.replace(COMMENT, '').trimEnd();
  if (!plain || plain === '...' || plain === '…') return undefined;
  const isFolder = quoted ? !!quoted[2] : plain.endsWith('/');
  const unquoted = quoted && (parseJson(quoted[1]!) as string | undefined);
  const name = unquoted ?? (isFolder ? plain.slice(0, -1) : plain);
  return isFolder ? { name, children: [] } : { name };
}
