import { JSONTree, ToolResult, UserMessage } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { PromptCall } from '../record/rounds';
import { isForModel, isPromptTsxPart, withoutImages, type ToolOutput } from '../record/toolOutput';
import { cutToBudget, type Hint } from '../util/cut';
import type { CountTokens } from '../util/fit';
import { getMessageText, imageTokens, renderRaw } from './renderRaw';

/** The nodes of a result's prompt-tsx parts. */
export function promptTsxNodes(result: vscode.LanguageModelToolResult): JSONTree.PromptNodeJSON[] {
  const nodes: JSONTree.PromptNodeJSON[] = [];
  for (const part of result.content.filter(isPromptTsxPart)) {
    JSONTree.forEachNode(part.value.node as JSONTree.PromptNodeJSON, (node) => nodes.push(node));
  }
  return nodes;
}

export const countImageTokens = (images: readonly { data: string }[] = []): number =>
  images.reduce((sum, { data }) => sum + imageTokens(data), 0);

/** Pruning takes quadratic time in the number of nodes, and a count for each. */
const MAX_PRUNED_NODES = 2000;
const PRUNED = '\n[… parts of lower priority omitted …]';

/** Cuts a result to a budget: by its own priorities if it has any, and else in the middle. */
export async function fitOutput<T extends ToolOutput & Pick<PromptCall, 'returned'>>(
  output: T,
  budget: number,
  count: CountTokens,
  hint?: Hint,
): Promise<T> {
  const ofImages = countImageTokens(output.images);
  if (ofImages && ofImages > budget * 0.9) {
    return fitOutput(withoutImages(output), budget, count, hint);
  }
  const room = budget - ofImages;
  const result = await cutToBudget(output.result, room, count, hint);
  if (result === output.result) return output;
  const nodes = output.returned ? promptTsxNodes(output.returned).length : 0;
  if (!output.returned || !nodes || nodes > MAX_PRUNED_NODES) return { ...output, result };

  const message = (
    <UserMessage>
      <ToolResult data={{ content: output.returned.content.filter(isForModel) }} />
    </UserMessage>
  );
  const marker = hint ? `${PRUNED} ${hint(1)}` : PRUNED;
  const pruned = await renderRaw(message, room - (await count(marker)), count).then(
    ({ messages }) => messages.map(getMessageText).join(''),
    () => '',
  );
  // Pruning drops whole nodes, so it can leave far less than a cut does.
  return { ...output, result: pruned.length * 2 > result.length ? pruned + marker : result };
}
