import {
  AssistantMessage,
  Image,
  ToolMessage,
  UserMessage,
  type PromptPiece,
} from '@vscode/prompt-tsx';
import type { PromptCall, PromptRound } from '../record/rounds';
import { toDataUrl } from '../record/image';
import type { ToolOutput } from '../record/toolOutput';

export const toToolCall = ({ id, name, input }: Pick<PromptCall, 'id' | 'name' | 'input'>) =>
  ({ id, type: 'function', function: { name, arguments: input } }) as const;

/** A round as messages: the response, a result for each call, and any feedback. */
export function renderRound({ text, calls, feedback = [] }: PromptRound): PromptPiece[] {
  const response = <AssistantMessage toolCalls={calls.map(toToolCall)}>{text}</AssistantMessage>;
  return [
    ...(text || calls.length ? [response] : []),
    ...calls.map((call) => <ToolMessage toolCallId={call.id}>{outputContent(call)}</ToolMessage>),
    ...feedback.map((note) => <UserMessage>{note}</UserMessage>),
  ];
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
