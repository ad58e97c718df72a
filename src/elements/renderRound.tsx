import {
  AssistantMessage,
  Image,
  ToolMessage,
  UserMessage,
  type PromptPiece,
} from '@vscode/prompt-tsx';
import type { PromptRound } from '../record/rounds';
import { toDataUrl } from '../record/image';
import type { ToolOutput } from '../record/toolOutput';

/** A round as messages: the response, a result for each call, and any feedback. */
export function renderRound({ text, calls, feedback = [] }: PromptRound): PromptPiece[] {
  const toolCalls = calls.map(({ id, name, input }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: input },
  }));
  const messages: PromptPiece[] = [];
  if (text || calls.length) {
    messages.push(<AssistantMessage toolCalls={toolCalls}>{text}</AssistantMessage>);
  }
  for (const call of calls) {
    messages.push(<ToolMessage toolCallId={call.id}>{outputContent(call)}</ToolMessage>);
  }
  for (const note of feedback) messages.push(<UserMessage>{note}</UserMessage>);
  return messages;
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
