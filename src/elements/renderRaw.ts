import {
  OutputMode,
  PromptRenderer,
  Raw,
  type ITokenizer,
  type PromptPiece,
  type RenderPromptResult,
} from '@vscode/prompt-tsx';
import { Root } from './copies/Root';
import { CALL_WEIGHT, callTokens, MESSAGE_TOKENS } from '../providers/costs';
import { stripDataUrlPrefix } from '../record/image';
import { imageTokens } from './imageTokens';
import type { CountTokens } from '../util/fit';

/** A prompt-tsx tokenizer that only ever counts strings: providers miscount message objects. */
export function rawTokenizer(count: CountTokens): ITokenizer<OutputMode.Raw> {
  const tokenLength = async (part: Raw.ChatCompletionContentPart): Promise<number> => {
    if (part.type === Raw.ChatCompletionContentPartKind.Text) return count(part.text);
    return part.type === Raw.ChatCompletionContentPartKind.Image
      ? imageTokens(stripDataUrlPrefix(part.imageUrl.url))
      : 0;
  };
  return {
    mode: OutputMode.Raw,
    tokenLength,
    async countMessageTokens(message) {
      let tokens = MESSAGE_TOKENS + (await count(message.name ?? ''));
      for (const part of message.content) tokens += await tokenLength(part);
      for (const call of ('toolCalls' in message && message.toolCalls) || []) {
        const text = (await count(call.function.name)) + (await count(call.function.arguments));
        tokens += callTokens(call.id) + Math.ceil(CALL_WEIGHT * text) + 1;
      }
      return tokens;
    },
  };
}

const FREE: ITokenizer<OutputMode.Raw> = {
  mode: OutputMode.Raw,
  tokenLength: () => 0,
  countMessageTokens: () => 0,
};

/** Renders messages within a budget, or with no limit and no counting. */
export function renderRaw(
  piece: PromptPiece,
  limit?: { budget: number; count: CountTokens },
): Promise<RenderPromptResult> {
  const endpoint = { modelMaxPromptTokens: limit?.budget ?? Number.MAX_SAFE_INTEGER };
  const tokenizer = limit ? rawTokenizer(limit.count) : FREE;
  // Each element costs time, and a long history has hundreds of sections: most need no Root.
  const { ctor, props, children } = piece;
  const root = typeof ctor === 'string' || ctor.isFragment || children.length ? undefined : ctor;
  return new PromptRenderer(
    endpoint,
    root ?? Root,
    root ? props : { piece },
    tokenizer,
  ).renderRaw();
}

export const getMessageText = ({ content }: Raw.ChatMessage): string =>
  content.map((part) => ('text' in part ? part.text : '')).join('');
