import { PromptElement, type BasePromptElementProps, type PromptPiece } from '@vscode/prompt-tsx';

/** The root of a render, as prompt-tsx starts from a class and not from a piece. */
export class Root extends PromptElement<BasePromptElementProps & { piece: PromptPiece }> {
  render(): PromptPiece {
    return this.props.piece;
  }
}
