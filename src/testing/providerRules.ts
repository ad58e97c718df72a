import vscode = require('vscode');
import { isCall, isImage, isResult, isText, isUser, listFiles } from '../providers/messages';

/** Rules that only some providers have. A turn learns of each by being refused, and adapts. */
export interface ProviderRules {
  /** The tokens that it really takes, whatever `maxInputTokens` declares. */
  window?: number;
  /** It takes no images. */
  noImages?: boolean;
  /** User and assistant must take turns, and the user cannot follow a tool's result. */
  alternates?: boolean;
  /** A request cannot end on a tool's result. */
  closing?: boolean;
  /** Call ids are nine letters and digits. */
  shortIds?: boolean;
  /** No tool can be forced. */
  asksInWords?: boolean;
  /** It reasons before its calls, and takes no call without that reasoning of its own. */
  unsignedAsText?: boolean;
}

interface Request {
  messages: readonly vscode.LanguageModelChatMessage[];
  options: vscode.LanguageModelChatRequestOptions;
  tokens(): number;
  isOwnThinking(part: unknown): boolean;
}

/** As on the wire, where results are messages of a role of their own. */
function toWireRoles({ role, content }: vscode.LanguageModelChatMessage): string[] {
  if (role !== vscode.LanguageModelChatMessageRole.User) return ['assistant'];
  if (!content.some(isResult)) return ['user'];
  return content.every(isResult) ? ['tool'] : ['tool', 'user'];
}

/** Why a provider with these rules refuses a request, in the words of one that has the rule. */
export function findRefusal(request: Request, rules: ProviderRules): string | undefined {
  const { messages, options } = request;
  const parts = messages.flatMap(({ content }): unknown[] => content);
  const roles = messages.flatMap(toWireRoles);

  const tokens = rules.window === undefined ? 0 : request.tokens();
  if (tokens > (rules.window ?? Infinity)) {
    return `prompt is too long: ${tokens} tokens > ${rules.window} maximum`;
  }
  if (rules.noImages && listFiles(request).some(isImage)) {
    return 'Invalid content type. image_url is only supported by certain models.';
  }
  const outOfTurn = (role: string, index: number): boolean =>
    role === 'user'
      ? index > 0 && roles[index - 1] !== 'assistant'
      : role === 'assistant' && (roles[index - 1] ?? role) === role;
  if (rules.alternates && roles.some(outOfTurn)) {
    return 'After the optional system message, conversation roles must alternate user and assistant roles except for tool calls and results.';
  }
  if (rules.closing && roles.at(-1) === 'tool') return 'The last message must have the role user.';
  const long =
    rules.shortIds && parts.filter(isCall).find(({ callId }) => !/^[a-z\d]{9}$/i.test(callId));
  if (long) return `Tool call id was ${long.callId} but must be a-z, A-Z, 0-9, with a length of 9.`;
  if (rules.asksInWords && options.toolMode === vscode.LanguageModelChatToolMode.Required) {
    return 'Thinking may not be enabled when tool_choice forces tool use.';
  }
  const unsigned = ({ content }: vscode.LanguageModelChatMessage): boolean =>
    content.some(isCall) && !content.some(request.isOwnThinking);
  if (rules.unsignedAsText && messages.some(unsigned)) {
    return 'Function call is missing a thought_signature in functionCall parts.';
  }
  return undefined;
}

/**
 * Copilot's model Auto picks a real one by the text of the last message from the user, in which a
 * tool's result doesn't count. This was read in the source of Copilot Chat 0.67: Auto cannot run
 * signed out.
 */
export function findAutoRefusal({ messages }: Pick<Request, 'messages'>): string | undefined {
  const texts = messages.findLast(isUser)?.content.filter(isText) ?? [];
  if (texts.some(({ value }) => value.trim())) return undefined;
  return 'Auto mode needs a prompt or a command to route a request.';
}
