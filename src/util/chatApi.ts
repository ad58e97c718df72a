// Editors that are built like VS Code may lack its chat API, or have stubs in its place. Theia's
// response parts keep none of their arguments, and Cursor has had no `LanguageModel…` classes.
import vscode = require('vscode');
import { unlessThrown } from './errors';

type Instance = Record<string, unknown>;
type Class = new (...args: unknown[]) => Instance;
const editor = vscode as unknown as Record<string, Class | undefined>;

/** The classes of the stable API that only hold values, with the fields that their constructors set. */
const FIELDS = {
  ChatRequestTurn: ['prompt', 'command', 'references', 'participant', 'toolReferences'],
  ChatResponseTurn: ['response', 'result', 'participant', 'command'],
  ChatResponseAnchorPart: ['value', 'title'],
  ChatResponseCommandButtonPart: ['value'],
  ChatResponseFileTreePart: ['value', 'baseUri'],
  ChatResponseProgressPart: ['value'],
  ChatResponseReferencePart: ['value', 'iconPath'],
  LanguageModelPromptTsxPart: ['value'],
  LanguageModelTextPart: ['value'],
  LanguageModelToolCallPart: ['callId', 'name', 'input'],
  LanguageModelToolResult: ['content'],
  LanguageModelToolResultPart: ['callId', 'content'],
};

/** Only an author's own models run in such an editor, and they take these newer parts too. */
const NEWER_FIELDS = {
  LanguageModelDataPart: ['data', 'mimeType'],
  LanguageModelThinkingPart: ['value', 'id', 'metadata'],
};

const ENUMS = {
  ChatResultFeedbackKind: { Unhelpful: 0, Helpful: 1 },
  LanguageModelChatMessageRole: { User: 1, Assistant: 2 },
  LanguageModelChatToolMode: { Auto: 1, Required: 2 },
};

const classWith = (fields: readonly string[]) =>
  class {
    constructor(...args: unknown[]) {
      fields.forEach((field, index) => Reflect.set(this, field, args[index]));
    }
  };

class ChatResponseMarkdownPart {
  value: vscode.MarkdownString;

  constructor(value: string | vscode.MarkdownString) {
    this.value = typeof value === 'string' ? new vscode.MarkdownString(value) : value;
  }
}

class LanguageModelChatMessage {
  static User = (content: unknown, name?: string) => new this(1, content, name);
  static Assistant = (content: unknown, name?: string) => new this(2, content, name);

  constructor(
    public role: number,
    public content: unknown,
    public name?: string,
  ) {
    if (typeof content === 'string') this.content = [new chatApi.LanguageModelTextPart(content)];
  }
}

class LanguageModelError extends Error {
  static Blocked = (message?: string) => new this(message, 'Blocked');
  static NoPermissions = (message?: string) => new this(message, 'NoPermissions');
  static NotFound = (message?: string) => new this(message, 'NotFound');
  override readonly name = 'LanguageModelError';

  constructor(
    message?: string,
    readonly code = '',
  ) {
    super(message);
  }
}

const registerNothing = () => ({ dispose() {} });

/** The `lm` of an editor that has no models, and no agent that could call a tool. */
const EMPTY_LM = {
  tools: [],
  selectChatModels: () => Promise.resolve([]),
  onDidChangeChatModels: registerNothing,
  registerTool: registerNothing,
  invokeTool: (name: string) => Promise.reject(new Error(`This editor has no tool ${name}.`)),
};

/** An instance of the editor's class, if it has one that can be constructed. */
const construct = (name: string, ...args: unknown[]): Instance | undefined =>
  unlessThrown(() => new editor[name]!(...args));

/** Our classes, for those that the editor lacks or only stubs. */
function listReplacements(): Record<string, object> {
  const keepsMarkdown = !!construct('ChatResponseMarkdownPart', 'text')?.value;
  // VS Code takes only its own instances, so there nothing is probed further, or ever replaced.
  if (keepsMarkdown && Object.keys(FIELDS).every((name) => editor[name])) return {};

  const broken = Object.entries({ ...FIELDS, ...NEWER_FIELDS }).filter(([name, fields]) => {
    const instance = construct(name, ...fields);
    return fields.some((field) => instance?.[field] === undefined);
  });
  const hasParts = Array.isArray(construct('LanguageModelChatMessage', 1, 'text')?.content);
  return {
    ...Object.fromEntries(broken.map(([name, fields]) => [name, classWith(fields)])),
    ...(!keepsMarkdown && { ChatResponseMarkdownPart }),
    ...(!hasParts && { LanguageModelChatMessage }),
    ...(!editor.LanguageModelError && { LanguageModelError }),
    ...Object.fromEntries(Object.entries(ENUMS).filter(([name]) => !editor[name])),
  };
}

function completeApi(): object {
  const replacements = listReplacements();
  // Each extension has a `vscode` object of its own. Its handler makes parts and messages with the
  // classes there, and a stub would lose them before we saw them. `lm` is not put there, since an
  // extension may ask whether it exists.
  for (const [name, value] of Object.entries(replacements)) Reflect.set(vscode, name, value);
  const lacking = Object.entries(EMPTY_LM).filter(([name]) => !(name in (vscode.lm ?? {})));
  const lm: unknown = Object.setPrototypeOf(Object.fromEntries(lacking), vscode.lm ?? null);
  return Object.setPrototypeOf({ ...replacements, ...(lacking.length && { lm }) }, vscode);
}

/**
 * `lm` and the chat's classes, which work in every editor. In VS Code they are its own. Use them
 * from here as values, and from `vscode` as types.
 */
export const chatApi = completeApi() as Pick<
  typeof vscode,
  Extract<keyof typeof vscode, 'lm' | `LanguageModel${string}` | `Chat${string}`>
>;

/**
 * `vscode.chat.createChatParticipant`, for an extension that also runs where there are no
 * participants. If the editor lacks that function, or it throws, this returns a participant that
 * is never asked, so that the rest of `activate` still runs.
 *
 * @example
 * const participant = createChatParticipant('my.helper', handler);
 * participant.followupProvider = { provideFollowups: getFollowups };
 * context.subscriptions.push(participant);
 */
export function createChatParticipant(
  id: string,
  handler: vscode.ChatRequestHandler,
): vscode.ChatParticipant {
  const inert = {
    id,
    requestHandler: handler,
    onDidReceiveFeedback: registerNothing,
    dispose() {},
  };
  try {
    const participant = vscode.chat.createChatParticipant(id, handler);
    // A stub may return nothing, or too little to set up.
    return typeof participant?.onDidReceiveFeedback === 'function' ? participant : inert;
  } catch (error) {
    console.warn(`This editor cannot run the chat participant ${id}.`, error);
    return inert;
  }
}
