import {
  Chunk,
  PromptElement,
  type BasePromptElementProps,
  type PromptPiece,
  type PromptPieceChild,
  type PromptSizing,
} from '@vscode/prompt-tsx';
import { utf8Length } from '../text/bytes';
import { growExcerpts, type Excerpt } from '../attachments/excerpt';

/** Each takes about a fifth of the room that is left, so these leave some 3% of it. */
const RINGS = 14;
/** For tokens that merge differently where two rings meet. */
const SEAM_TOKENS = 4 * RINGS;

interface RingsProps extends BasePromptElementProps {
  excerpt: Excerpt;
  /** What goes with the excerpt, once it is known how much of it is shown. */
  references(): PromptPieceChild;
}

/**
 * Fills a large budget with one excerpt, and tokenizes little of it. prompt-tsx counts whatever an
 * element renders, so a fit of our own would count the same text once more. Here each ring of lines
 * around the middle has no more bytes than there are tokens left, and so is certain to fit, and
 * prompt-tsx's count of it tells the next ring what is left. Only the outermost is fitted by us.
 */
export class Rings extends PromptElement<RingsProps> {
  render(): PromptPiece {
    const { excerpt, references } = this.props;
    const reserved = utf8Length(excerpt.textOf(0, 1)) + SEAM_TOKENS;
    let steps = 0;
    let inner = '';

    const certain = async ({ tokenBudget }: PromptSizing): Promise<string[]> => {
      const { above, below, end } = excerpt.ringWithin(steps, tokenBudget - reserved);
      [steps, inner] = [end, above + inner + below];
      return [above, below];
    };
    const fitted = async (sizing: PromptSizing): Promise<PromptPieceChild[]> => {
      const room = sizing.tokenBudget - (steps ? reserved : 0);
      await growExcerpts([excerpt], room, (text) => sizing.countTokens(text), steps);
      const whole = excerpt.toString();
      const at = inner ? whole.indexOf(`\n${inner}`) + 1 : whole.length;
      return [whole.slice(0, at), <>{[whole.slice(at + inner.length), references()]}</>];
    };

    // Elements render in the order of their flexGrow, the highest first.
    const parts: PromptPiece[] = [];
    for (let ring = RINGS; ring >= 0; ring--) {
      let below: PromptPieceChild;
      const grow = async (sizing: PromptSizing): Promise<PromptPieceChild> => {
        const sides = await (ring ? certain : fitted)(sizing);
        below = sides[1];
        return sides[0];
      };
      parts.unshift(<Part flexGrow={2 * ring + 2} content={grow} />);
      parts.push(<Part flexGrow={2 * ring + 1} content={async () => below} />);
    }
    return <Chunk>{parts}</Chunk>;
  }
}

class Part extends PromptElement<
  BasePromptElementProps & { content(sizing: PromptSizing): Promise<PromptPieceChild> }
> {
  async render(_state: void, sizing: PromptSizing): Promise<PromptPiece> {
    return <>{(await this.props.content(sizing)) || undefined}</>;
  }
}
