import {
  AssistantMessage,
  Chunk,
  Image,
  PromptElement,
  Raw,
  ToolMessage,
  UserMessage,
  type PromptPiece,
  type PromptPieceChild,
} from '@vscode/prompt-tsx';
import { imageNote } from '../../record/image';
import { copyOfRenderer, type Copy, type ElementClass, type Props } from './copyOfRenderer';

type Make = (copy: Copy, props: Props) => PromptElement<Props>;

class NoImage extends PromptElement<Props> {
  render(): PromptPiece {
    return <>{`\n${imageNote('prompt-tsx 0.3 cannot put one here')}`}</>;
  }
}

/** The copy's `UserMessage` cannot be found, so this is its `AssistantMessage` with the user's role. */
const userMessage: Make = (copy, props) => {
  const message = new copy.AssistantMessage(props);
  props.role = typeof props.role === 'string' ? 'user' : Raw.ChatRole.User;
  return message;
};

const COUNTERPARTS = new Map<unknown, Make>([
  [UserMessage, userMessage],
  [AssistantMessage, (copy, props) => new copy.AssistantMessage(props)],
  [ToolMessage, (copy, props) => new copy.ToolMessage(props)],
  [Chunk, (copy, props) => new copy.Chunk(props)],
  [Image, (copy, props) => new (copy.Image ?? NoImage)(props)],
]);

/**
 * Makes the messages written in a piece work in an author's own `renderPrompt` too, whose copy of
 * prompt-tsx knows only its own classes. It doesn't reach what the elements in the piece render.
 */
export function inAnyCopy(piece: PromptPiece): PromptPiece {
  let foreign: Copy | undefined;
  const proxies = new Map<unknown, ElementClass>();
  for (const [Own, make] of COUNTERPARTS) {
    const construct = (Class: ElementClass, [props]: [Props]): object =>
      foreign ? make(foreign, props) : new Class(props);
    proxies.set(Own, new Proxy(Own as ElementClass, { construct }));
  }
  const translate = (child: PromptPieceChild): PromptPieceChild =>
    typeof child === 'object' && child?.ctor
      ? {
          ctor: proxies.get(child.ctor) ?? child.ctor,
          props: child.props,
          children: child.children.map(translate),
        }
      : child;
  return (
    <>
      {copyOfRenderer((getCopy) => (foreign = getCopy()))}
      {translate(piece)}
    </>
  );
}
