import { fromBase64 } from '../util/bytes';
import { isObject, toJson } from '../util/json';
import { isBlank } from '../util/markdown';
import type { RecordedCall, StoredImage } from './format';
import { stripDataUrlPrefix, imageNote, readImage } from './image';

/** A tool's result as plain data. */
export type ToolOutput = Pick<RecordedCall, 'result' | 'images'>;

type Piece = string | StoredImage;

const EMPTY = 'The tool returned no content.';
export const NOT_FOR_MODEL = 'The tool returned content that is meant for the user alone.';

/**
 * Reads whatever a tool returned. It goes by shape, not by class, because results that the
 * original stored come back from JSON without theirs.
 */
export function readToolOutput(returned: unknown): ToolOutput {
  const parts: unknown[] =
    isObject(returned) && Array.isArray(returned.content) ? returned.content : [returned];
  const images: StoredImage[] = [];
  const text = new TextBuilder();
  const forModel = parts.filter(isForModel);
  for (const piece of forModel.flatMap(readPart)) {
    if (typeof piece === 'string') text.add(piece, piece !== '');
    else images.push(piece);
  }
  const result = text.toString();
  if (images.length) return { result: isBlank(result) ? '' : result, images };
  if (!isBlank(result)) return { result };
  return { result: forModel.length < parts.length ? NOT_FOR_MODEL : EMPTY };
}

/** VS Code's `LanguageModelPartAudience`, a proposed API: the assistant, the user, the extension. */
const AUDIENCES: unknown[] = [0, 1, 2, 'assistant', 'user'];

/** Whether a part of a result is meant for the model. One that names no audience is meant for all. */
export function isForModel(part: unknown): boolean {
  const audience: unknown[] = isObject(part) && Array.isArray(part.audience) ? part.audience : [];
  if (!audience.some((one) => AUDIENCES.includes(one))) return true;
  return audience.includes(0) || audience.includes('assistant');
}

export function withoutImages<T extends ToolOutput>(output: T, reason = 'there was no room'): T {
  if (!output.images) return output;
  const result = new TextBuilder().add(output.result).add(imageNote(reason), true).toString();
  const plain = { ...output, result };
  delete plain.images;
  return plain;
}

/** Joins once at the end: to look at the end of a growing string copies all of it, each time. */
class TextBuilder {
  private readonly pieces: string[] = [];

  add(text: string, onNewLine = false): this {
    if (onNewLine && this.pieces.at(-1)?.endsWith('\n') === false) this.pieces.push('\n');
    if (text) this.pieces.push(text);
    return this;
  }

  toString(): string {
    return this.pieces.join('');
  }
}

function readPart(part: unknown): Piece[] {
  if (part === undefined || part === null) return [];
  if (typeof part === 'string') return [part];
  if (!isObject(part)) return [toJson(part)];
  if (isTextPart(part)) return [part.value];
  if (isPromptTsxPart(part)) return readPromptTsx(part.value.node);
  if (typeof part.mimeType === 'string') return [readData(part.mimeType, toBytes(part.data))];
  return [toJson(part)];
}

/** Plain data with more fields, such as `{ value: '12', unit: 'kg' }`, only looks like one. */
const isTextPart = (part: Record<string, unknown>): part is { value: string } =>
  typeof part.value === 'string' &&
  (Object.getPrototypeOf(part) !== Object.prototype ||
    Object.keys(part).every((key) => ['value', '$mid', 'audience'].includes(key)));

export const isPromptTsxPart = (part: unknown): part is { value: { node: unknown } } =>
  isObject(part) && isObject(part.value) && isObject(part.value.node);

/** After JSON, bytes are base64, a Buffer's `{ data }`, or an object with numeric keys. */
function toBytes(data: unknown): Uint8Array {
  if (data instanceof Uint8Array) return data;
  if (typeof data === 'string') return fromBase64(data) ?? new Uint8Array();
  if (!isObject(data)) return new Uint8Array();
  return Uint8Array.from(Array.isArray(data.data) ? data.data : Object.values(data), Number);
}

function readData(mimeType: string, bytes: Uint8Array): Piece {
  if (mimeType.startsWith('image/') && !mimeType.includes('svg')) return readImage(bytes);
  const text = new TextDecoder().decode(bytes);
  const isText = mimeType.startsWith('text/') || !(text.includes('\ufffd') || text.includes('\0'));
  return isText ? text : `[Binary data was left out: ${mimeType}, ${bytes.length} bytes.]`;
}

// Numbers from prompt-tsx's JSON format, whose enums don't exist at run time.
const IMAGE_CTOR = 3;
const IF_EMPTY_FLAG = 8;

/** The text and images of a rendered prompt-tsx tree, with line breaks where prompt-tsx puts them. */
function readPromptTsx(root: unknown): Piece[] {
  const others: Piece[] = [];
  const text = new TextBuilder();
  let afterText = false;
  const visit = (node: unknown, index: number): void => {
    if (!isObject(node)) return;
    if (typeof node.text === 'string') {
      text.add(node.text, !!node.lineBreakBefore || (index === 0 && !afterText));
      afterText = true;
      return;
    }
    if (node.ctor === IMAGE_CTOR && isObject(node.props)) {
      others.push(readImage(toBytes(stripDataUrlPrefix(String(node.props.src)))));
    } else if (Array.isArray(node.children)) {
      const choices = Number(node.flags) & IF_EMPTY_FLAG;
      if (!choices) node.children.forEach(visit);
      else visit(node.children[readPromptTsx(node.children[1]).some(hasContent) ? 1 : 0], 0);
    }
    afterText = false;
  };
  visit(root, 0);
  return [text.toString(), ...others];
}

const hasContent = (piece: Piece): boolean => typeof piece !== 'string' || !isBlank(piece);
