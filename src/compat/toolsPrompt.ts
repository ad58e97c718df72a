// `dist/toolsPrompt` of @vscode/chat-extension-utils.
export { ToolResultMetadata } from '../elements/ToolCall';
export type { PromptElementAndProps } from '../prompt/participant';
export { isTsxToolUserMetadata } from '../record/original';
export type { ToolCallRound, ToolCallsMetadata, TsxToolUserMetadata } from '../record/original';
export { isAdHocTool } from '../tools/tool';
export type { AdHocChatTool } from '../tools/tool';
export { ToolUserPrompt, type ToolUserProps } from './ToolUserPrompt';
