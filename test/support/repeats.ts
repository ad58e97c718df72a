import type * as vscode from 'vscode';
import { isDataPart } from '../../src/providers/hostParts';

interface Request {
  messages: readonly vscode.LanguageModelChatMessage[];
  tools?: readonly vscode.LanguageModelChatTool[];
}

/**
 * How many characters of a request repeat the start of the one before, which is what a provider's
 * cache can serve. It goes by whole messages, and the tool definitions come first, as they do there.
 */
export function measureRepeatedPrefix(
  before: Request | undefined,
  request: Request,
): { same: number; of: number } {
  const earlier = before ? listPieces(before) : [];
  let [same, of, isSame] = [0, 0, true];
  for (const [i, piece] of listPieces(request).entries()) {
    isSame &&= piece === earlier[i];
    if (isSame) same += piece.length;
    of += piece.length;
  }
  return { same, of };
}

const listPieces = ({ messages, tools = [] }: Request): string[] => [
  tools.length ? JSON.stringify(tools) : '',
  ...messages.map(({ role, content }) => role + content.map(serializePart).join('')),
];

function serializePart(part: unknown): string {
  if (isDataPart(part)) return `${part.mimeType} ${part.data.length}`;
  const {
    value,
    callId = '',
    name = '',
    input,
    content = [],
  } = part as Partial<
    vscode.LanguageModelTextPart &
      vscode.LanguageModelToolCallPart &
      vscode.LanguageModelToolResultPart
  >;
  return (
    value ?? callId + name + (input ? JSON.stringify(input) : content.map(serializePart).join(''))
  );
}
