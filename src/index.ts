export { sendChatParticipantRequest } from './turn/sendChatParticipantRequest';
export type { ChatHandlerOptions, ChatHandlerResult } from './turn/options';

export { getTurnRecord } from './record/read';
export type { TurnRecord } from './record/format';

export { defineTool } from './tools/defineTool';
export type { AdHocChatTool } from './tools/tool';

export { createTurnMachine, defineState } from './states/defineState';
export type { CustomState, Decision, StateInput, TurnCall, TurnView } from './states/defineState';
export { approveTools } from './states/approveTools';
export { reviewAnswer } from './states/reviewAnswer';
export { stopOnRepeat } from './states/stopOnRepeat';

export * from './elements/FilesContext';
export * from './elements/FileTree';
export type { ParsedTextFileTree } from './elements/treeText';
export * from './elements/History';
export * from './elements/Tag';
export * from './elements/ToolCall';
