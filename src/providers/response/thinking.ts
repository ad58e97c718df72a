import { isObject } from '../../util/json';
import { newerParts, type Thinking } from '../hostParts';

/** The keys under which Copilot's providers pass on a block's signature. */
const isSigned = ({ metadata = {} }: Thinking): boolean =>
  ['encrypted_content', 'signature', 'redactedData'].some((key) => key in metadata);

/**
 * Adds a piece of a response to its reasoning, if it is one, and returns the piece's text.
 * Providers want one part back for each block that they signed. A block's pieces share an id, which
 * the first ones or all may lack, and its signature comes last.
 */
export function addThinking(blocks: Thinking[], part: unknown, after: Thinking['after']): string {
  const Part = newerParts.LanguageModelThinkingPart;
  if (!Part || !(part instanceof Part)) return '';
  const text = [part.value].flat().join('');
  const metadata = isObject(part.metadata) ? part.metadata : undefined;
  // Copilot marks the end of the reasoning, and the start of a call, with empty parts.
  if (!text && (!metadata || metadata.vscode_reasoning_done || metadata.toolId)) return '';

  const last = blocks.at(-1);
  let block = part.id ? blocks.find(({ id }) => id === part.id) : undefined;
  if (!block && last && !isSigned(last) && !(part.id && last.id)) block = last;
  if (!block) blocks.push((block = { value: '', id: undefined, metadata: undefined, after }));
  // The piece that holds the signature repeats the whole text.
  block.value = metadata?.encrypted_content && text ? text : block.value + text;
  block.id ||= part.id || undefined;
  if (metadata) block.metadata = { ...block.metadata, ...metadata };
  return text;
}

/**
 * The parts of a response that made calls, with its reasoning where the model wrote it. Anthropic
 * refuses any other order. OpenAI refuses reasoning that nothing follows, so none comes last.
 */
export function orderResponseParts(
  thinking: readonly Thinking[] = [],
  text: readonly unknown[],
  calls: readonly unknown[],
): unknown[] {
  const Part = newerParts.LanguageModelThinkingPart;
  if (!Part || !thinking.length || !calls.length) return [...text, ...calls];
  const parts: unknown[] = [];
  const unplacedText = [...text];
  let placedCalls = 0;
  for (const { value, id, metadata, after = { calls: 0, text: false } } of thinking) {
    if (after.text) parts.push(...unplacedText.splice(0));
    while (placedCalls < Math.min(after.calls, calls.length - 1)) parts.push(calls[placedCalls++]);
    parts.push(new Part(value.toWellFormed(), id, metadata));
  }
  return [...parts, ...unplacedText, ...calls.slice(placedCalls)];
}

/**
 * Copilot drops reasoning that has no id, though DeepSeek and Kimi need theirs back. Its own models
 * get none from us, since they would take it for a signature.
 */
export const withIds = (blocks: readonly Thinking[], vendor: string): Thinking[] =>
  blocks.map((block, index) =>
    block.id || vendor === 'copilot' ? block : { ...block, id: `reasoning_${index}` },
  );
