import { isObject } from '../text/json';
import { newerParts, type Thinking } from './hostParts';

/**
 * Adds a piece of a response to its reasoning, if it is one. Providers want one part back for each
 * block that they signed, and a block's pieces share an id, which the first ones may lack.
 */
export function addThinking(blocks: Thinking[], part: unknown): void {
  const Part = newerParts.LanguageModelThinkingPart;
  if (!Part || !(part instanceof Part)) return;
  const text = [part.value].flat().join('');
  const metadata = isObject(part.metadata) ? part.metadata : undefined;
  // Copilot marks the end of the reasoning, and the start of a call, with empty parts.
  if (!text && (!metadata || metadata.vscode_reasoning_done || metadata.toolId)) return;

  const last = blocks.at(-1);
  const isSigned = 'encrypted_content' in (last?.metadata ?? {});
  let block = part.id ? blocks.find(({ id }) => id === part.id) : isSigned ? undefined : last;
  if (!block && last && !last.id) block = last;
  if (!block) blocks.push((block = { value: '', id: undefined, metadata: undefined }));
  // The piece that holds the signature repeats the whole text.
  block.value = metadata?.encrypted_content && text ? text : block.value + text;
  block.id ||= part.id || undefined;
  if (metadata) block.metadata = { ...block.metadata, ...metadata };
}

/** Without this undeclared option, Copilot keeps the signatures of the reasoning to itself. */
export const thinkingOptions = (): object =>
  newerParts.LanguageModelThinkingPart ? { includeEncryptedThinking: true } : {};
