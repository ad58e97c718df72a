// Compiled by test/e2e/docs, which checks the words of its error.
import { defineState } from 'chat-turn-machine';

defineState({ name: 'again', before: 'done', run: () => ({ goto: 'rerender' }) });
