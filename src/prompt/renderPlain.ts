import {
  AssistantMessage,
  Image,
  Raw,
  ToolMessage,
  type PromptPiece,
  type PromptPieceChild,
} from '@vscode/prompt-tsx';

/**
 * What prompt-tsx renders for a message element that holds only text and images. Such an element has
 * nothing to size or prune, and a long chat has hundreds, so they skip the cost of the renderer.
 */
export function renderPlain({ ctor, props, children }: PromptPiece): Raw.ChatMessage {
  const content: Raw.ChatCompletionContentPart[] = [];
  const add = (child: PromptPieceChild): void => {
    if (typeof child === 'string') {
      content.push({ type: Raw.ChatCompletionContentPartKind.Text, text: child });
    } else if (Array.isArray(child)) {
      child.forEach(add);
    } else if (typeof child === 'object' && child.ctor === Image) {
      const imageUrl = { url: (child.props as { src: string }).src };
      content.push({ type: Raw.ChatCompletionContentPartKind.Image, imageUrl });
    } else if (typeof child === 'object') {
      child.children.forEach(add);
    }
  };
  children.forEach(add);

  if (ctor === AssistantMessage) return { ...props, role: Raw.ChatRole.Assistant, content };
  if (ctor === ToolMessage) return { ...props, role: Raw.ChatRole.Tool, content };
  return { role: Raw.ChatRole.User, content };
}
