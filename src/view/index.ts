export { registerChatView } from './registerChatView';
export type { ChatView } from './registerChatView';
export type { ChatCodeAction, ChatViewOptions, Mention, MentionProvider } from './options';
