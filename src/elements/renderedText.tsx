import type { JSONTree, PromptPiece } from '@vscode/prompt-tsx';

// Numbers from prompt-tsx's JSON format, whose enums don't exist at run time.
const PIECE = { type: 1, ctor: 2, props: {} };
const TEXT = { type: 2 };

/** Text nodes as already rendered JSON. Any copy of prompt-tsx takes them, and counts none. */
export function renderedText(
  nodes: readonly { text: string; priority?: number; lineBreakBefore?: boolean }[],
): PromptPiece {
  const node = { ...PIECE, children: nodes.map((text) => ({ ...TEXT, ...text })) };
  return <elementJSON data={{ node } as JSONTree.PromptElementJSON} />;
}
