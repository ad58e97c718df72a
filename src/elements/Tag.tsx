import { PromptElement, type BasePromptElementProps, type PromptPiece } from '@vscode/prompt-tsx';
import { renderedText, Wrapper } from './Wrapper';

/** The props of {@link Tag}. */
export interface ITagProps extends BasePromptElementProps {
  /** An XML name: a letter or `_`, then letters, digits, `_`, `-`, `.` or `:`. */
  name: string;
}

/**
 * Wraps its children in an XML-like tag, whose two ends live exactly as long as some content does.
 *
 * @example
 * <Tag name="rules">Answer in French.</Tag>
 */
export class Tag extends PromptElement<ITagProps> {
  render(): PromptPiece {
    const { name, children } = this.props;
    if (typeof name !== 'string' || !/^[\p{L}_][\p{L}\p{N}_.:-]*$/u.test(name)) {
      throw new TypeError(
        `Tag: ${JSON.stringify(name)} is not a valid name. It must start with a letter or "_", ` +
          'and hold only letters, digits, "_", "-", "." and ":".',
      );
    }
    return (
      <Wrapper priority={1} open={onNewLine(`<${name}>\n`)} close={onNewLine(`</${name}>`)}>
        {children}
      </Wrapper>
    );
  }
}

/** A `TextChunk` would do this too, but not when another copy of prompt-tsx renders it. */
const onNewLine = (text: string): PromptPiece => (
  <>
    {renderedText([{ text: '', lineBreakBefore: true }])}
    {text}
  </>
);
