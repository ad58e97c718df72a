import {
  IfEmpty,
  LogicalWrapper,
  PromptElement,
  TextChunk,
  TokenLimit,
  useKeepWith,
  type BasePromptElementProps,
  type JSONTree,
  type PromptPiece,
  type PromptPieceChild,
} from '@vscode/prompt-tsx';

interface WrapperProps extends BasePromptElementProps {
  open: PromptPieceChild;
  close: PromptPieceChild;
  /** The opening and the content each end on a line break, so prompt-tsx adds none. */
  wholeLines?: boolean;
}

/** For the line breaks that prompt-tsx puts around the content, and doesn't count beforehand. */
const SEAM_TOKENS = 2;

/** Puts two ends around its children, which live exactly as long as some of the children do. */
export class Wrapper extends PromptElement<WrapperProps> {
  render(): PromptPiece {
    const Together = useKeepWith();
    // `useKeepWith` acts only when something is pruned. Children that are empty from the start are
    // replaced by a chunk that is certain to be pruned, and takes the ends with it.
    const prunedAtOnce = (
      <TokenLimit max={0}>
        <TextChunk>{''}</TextChunk>
      </TokenLimit>
    );
    return (
      <>
        <Together>{this.props.open}</Together>
        <Together priority={1} flexGrow={2}>
          <IfEmpty alt={prunedAtOnce}>{this.props.children}</IfEmpty>
        </Together>
        <Together>{this.props.close}</Together>
        <LogicalWrapper flexGrow={1} flexReserve={this.props.wholeLines ? 0 : SEAM_TOKENS} />
      </>
    );
  }
}

/** Text nodes as already rendered JSON. Any copy of prompt-tsx takes them, and counts none. */
export function renderedText(
  nodes: readonly { text: string; priority?: number; lineBreakBefore?: boolean }[],
): PromptPiece {
  // The numbers mean a piece and a text. prompt-tsx's enums for them don't exist at run time.
  const node = { type: 1, ctor: 2, props: {}, children: nodes.map((one) => ({ type: 2, ...one })) };
  return <elementJSON data={{ node } as JSONTree.PromptElementJSON} />;
}
