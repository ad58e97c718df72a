export { registerChatView } from './registerChatView';
export type { ChatView } from './registerChatView';
export type { ChatViewOptions } from './options';
