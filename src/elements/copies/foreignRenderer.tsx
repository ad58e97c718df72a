import {
  PromptElement,
  TokenLimit,
  type BasePromptElementProps,
  type PromptPiece,
  type PromptSizing,
} from '@vscode/prompt-tsx';

class Probe extends PromptElement<BasePromptElementProps & { found(): void }> {
  render(_state: void, sizing: PromptSizing): undefined {
    if (sizing.tokenBudget > 0) this.props.found();
  }
}

/**
 * Renders nothing, and calls `found` if another copy of prompt-tsx is rendering it. Such a copy
 * doesn't recognise our elements, so it hands a budget through a limit of zero.
 */
export const onForeignRenderer = (found: () => void): PromptPiece => (
  <TokenLimit max={0}>
    <Probe found={found} />
  </TokenLimit>
);
