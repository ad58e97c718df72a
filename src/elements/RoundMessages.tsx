import {
  AssistantMessage,
  Image,
  PromptElement,
  ToolMessage,
  UserMessage,
  type BasePromptElementProps,
  type PromptPiece,
} from '@vscode/prompt-tsx';
import type { ToldRound } from '../record/history';
import { toDataUrl } from '../record/image';
import type { ToolOutput } from '../record/toolOutput';

/** Rounds as messages: for each the response, a result for each call, and any feedback. */
export class RoundMessages extends PromptElement<
  BasePromptElementProps & { rounds: readonly ToldRound[] }
> {
  render(): PromptPiece {
    return <>{this.props.rounds.map(messagesOf)}</>;
  }
}

function messagesOf({ text, calls, feedback = [] }: ToldRound): PromptPiece {
  const toolCalls = calls.map(({ id, name, input }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: input },
  }));
  return (
    <>
      {(text !== '' || calls.length > 0) && (
        <AssistantMessage toolCalls={toolCalls}>{text}</AssistantMessage>
      )}
      {calls.map((call) => (
        <ToolMessage toolCallId={call.id}>{outputContent(call)}</ToolMessage>
      ))}
      {feedback.map((note) => (
        <UserMessage>{note}</UserMessage>
      ))}
    </>
  );
}

/** The content of a tool's message. An empty message would vanish, and orphan its call. */
export const outputContent = ({ result, images = [] }: ToolOutput): PromptPiece => (
  <>
    {result.trim() || images.length ? result : '(empty)'}
    {images.map((image) => (
      <Image src={toDataUrl(image)} mimeType={image.mimeType} />
    ))}
  </>
);
