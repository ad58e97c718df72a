import type { PromptPiece } from '@vscode/prompt-tsx';
import { AuthorRenderer as Renderer } from '../compat/copies/AuthorRenderer';
import { rawTokenizer } from '../elements/renderRaw';
import type { CountTokens } from '../text/fit';

export type { AuthorRender } from '../compat/copies/AuthorRenderer';

export class AuthorRenderer extends Renderer {
  constructor(piece: PromptPiece, budget: number, count: CountTokens) {
    super(piece, budget, rawTokenizer(count));
  }
}
