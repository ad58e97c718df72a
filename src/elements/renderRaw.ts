import {
  OutputMode,
  PromptElement,
  PromptRenderer,
  Raw,
  type BasePromptElementProps,
  type ITokenizer,
  type PromptPiece,
  type RenderPromptResult,
} from '@vscode/prompt-tsx';
import { CALL_WEIGHT, callTokens, MESSAGE_TOKENS, tokensForPixels } from '../providers/costs';
import { imageType, stripDataUrlPrefix } from '../record/image';
import { imageSize } from '../record/imageSize';
import { fromBase64 } from '../util/bytes';
import type { CountTokens } from '../util/fit';

/** What an image costs, from its bytes or their base64. */
export function imageTokens(image: Uint8Array | string): number {
  const bytes = (typeof image === 'string' ? fromBase64(image) : image) ?? new Uint8Array();
  const [width, height] = imageSize(bytes, imageType(bytes) ?? '');
  return tokensForPixels(width, height);
}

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

/** The root of a render, as prompt-tsx starts from a class and not from a piece. */
export class Root extends PromptElement<BasePromptElementProps & { piece: PromptPiece }> {
  render(): PromptPiece {
    return this.props.piece;
  }
}

/** Renders messages within a budget. By default there is none, and no text is counted. */
export const renderRaw = (
  piece: PromptPiece,
  budget = Number.MAX_SAFE_INTEGER,
  count: CountTokens = () => 0,
): Promise<RenderPromptResult> =>
  new PromptRenderer(
    { modelMaxPromptTokens: budget },
    Root,
    { piece },
    rawTokenizer(count),
  ).renderRaw();

export const getMessageText = ({ content }: Raw.ChatMessage): string =>
  content.map((part) => ('text' in part ? part.text : '')).join('');
