export { checkRequest } from './checkRequest';
export { createConversation } from './conversation';
export type { Conversation, ConversationTurn, SendOptions } from './conversation';
export type { ReplayDifference } from './difference';
export { host } from './host';
export { replayTurn } from './replay';
export type { Replay } from './replay';
export { createScriptedModel } from './scriptedModel';
export type { Reply, ScriptedModel, ScriptedRequest } from './scriptedModel';
