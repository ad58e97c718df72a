import type * as vscode from 'vscode';
import { newerParts } from '../providers/hostParts';
import { fromBase64 } from '../util/bytes';
import { chatApi } from '../util/chatApi';
import { isObject, toJson } from '../util/json';
import { isForModel, NOT_FOR_MODEL } from './toolOutput';

/** What an MCP client's `callTool` resolves with. */
export interface McpResult {
  content: Record<string, unknown>[];
  structuredContent?: unknown;
  isError?: unknown;
}

const RESULT_FIELDS = ['content', 'structuredContent', 'isError', '_meta'];

/** For each type of content, the field that it cannot do without. */
const PAYLOADS: Record<string, string> = {
  text: 'text',
  image: 'data',
  audio: 'data',
  resource: 'resource',
  resource_link: 'uri',
};

/** Other data with a `content` list, such as a document's blocks, has other fields or types. */
export function isMcpResult(value: unknown): value is McpResult {
  if (!isObject(value) || !Array.isArray(value.content)) return false;
  if (!Object.keys(value).every((key) => RESULT_FIELDS.includes(key))) return false;
  if (!value.content.length) return 'isError' in value || 'structuredContent' in value;
  return value.content.every(
    (item) => isObject(item) && typeof item.type === 'string' && PAYLOADS[item.type]! in item,
  );
}

/** The same result in VS Code's classes. `hasError` is how VS Code marks a tool's own failure. */
export function fromMcpResult({
  content,
  structuredContent,
  isError,
}: McpResult): vscode.LanguageModelToolResult {
  // Left out here, as to mark a part with its audience needs a proposed API once the tool is registered.
  const parts = content.filter(({ annotations }) => isForModel(annotations)).map(toPart);
  // A server is asked to repeat its structured content as text, but not all do.
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text')) {
    parts.push(new chatApi.LanguageModelTextPart(toJson(structuredContent)));
  }
  if (content.length && !parts.length) parts.push(new chatApi.LanguageModelTextPart(NOT_FOR_MODEL));
  const result = new chatApi.LanguageModelToolResult(parts as vscode.LanguageModelTextPart[]);
  return Object.assign(result, isError === true && { hasError: true });
}

function toPart(item: Record<string, unknown>): object {
  const {
    text,
    data,
    blob = data,
    mimeType,
    ...rest
  } = isObject(item.resource) ? item.resource : item;
  if (typeof text === 'string') return new chatApi.LanguageModelTextPart(text);
  // A link is for the server to resolve. To read it here would let a server name any local file.
  if (typeof blob !== 'string') {
    return new chatApi.LanguageModelTextPart(toJson({ ...rest, mimeType }));
  }

  const bytes = fromBase64(blob) ?? new Uint8Array();
  // For the same reason, a server cannot use the types that mean something to VS Code.
  const isUsable = typeof mimeType === 'string' && !mimeType.startsWith('application/vnd.code.');
  return toDataPart(bytes, isUsable ? mimeType : 'application/octet-stream');
}

/** A data part, which is a plain object in a VS Code that lacks the class. */
export function toDataPart(data: Uint8Array, mimeType: string): object {
  const DataPart = newerParts.LanguageModelDataPart;
  return DataPart ? new DataPart(data, mimeType) : { data, mimeType };
}
