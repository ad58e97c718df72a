export { sendChatParticipantRequest } from './turn/sendChatParticipantRequest';
export type { ChatHandlerOptions, ChatHandlerResult } from './turn/options';

export { getFollowups } from './turn/getFollowups';
export { getPausedRequest } from './turn/pause/answer';
export { runTurn, TurnError } from './turn/runTurn';
export type { RunTurnOptions, RunTurnResult } from './turn/runTurn';
export { defineAgentTool } from './turn/defineAgentTool';
export type { TurnEvent } from './turn/observers/turnEvents';

export { createConversation } from './hosts/createConversation';
export type {
  Conversation,
  ConversationOptions,
  ConversationTurn,
  SendOptions,
} from './hosts/conversationTypes';
export { defineParticipantTool } from './hosts/defineParticipantTool';
export type { ParticipantToolDefinition } from './hosts/defineParticipantTool';
export { registerTools } from './hosts/registerTools';
export { selectModel } from './providers/selectModel';
export type { ModelsOption, SelectModelOptions } from './providers/selectModel';

export { getTurnRecord } from './record/read';
export type { CallStatus, RecordedCall, TurnRecord, Usage } from './record/format';
export type { FaultKind } from './providers/faults';

export { defineTool } from './tools/defineTool';
export type { ToolInvocation } from './tools/defineTool';
export type { AdHocChatTool } from './tools/tool';

export { createTurnMachine, defineState } from './states/defineState';
export type { CustomState, Decision, StateInput, TurnCall, TurnView } from './states/defineState';
export type { Anchor } from '../machines/context';
export { fallBackTo } from './states/fallBackTo';
export { summarizeHistory } from './states/summarizeHistory';
export { approveTools } from './states/approveTools';
export { reviewAnswer } from './states/reviewAnswer';
export { stopOnRepeat } from './states/stopOnRepeat';

export * from './elements/FilesContext';
export * from './elements/FileTree';
export type { ParsedTextFileTree } from './elements/treeText';
export * from './elements/History';
export * from './elements/Tag';
export * from './elements/ToolCall';
export { createChatParticipant } from './util/chatApi';
