import { isObject } from '../util/json';
import { ARRAY, check, checkOptions, FUNCTION, STRING, TOKEN, type Rule } from '../util/rules';
import { STORE_SOURCE } from '../util/store/Store';

const hasMethod = (value: unknown, name: string): boolean =>
  isObject(value) && typeof value[name] === 'function';

const CONVERSATION: Record<string, Rule> = {
  model: [
    (value) => typeof value === 'function' || hasMethod(value, 'sendRequest'),
    'a LanguageModelChat, or a function that resolves with one',
  ],
  participant: STRING,
  followupProvider: [
    (value) => hasMethod(value, 'provideFollowups'),
    'an object with provideFollowups',
  ],
  history: ARRAY,
  store: STORE_SOURCE,
  id: STRING,
};

const SEND: Record<string, Rule> = {
  command: STRING,
  attachments: ARRAY,
  toolReferences: ARRAY,
  model: [(value) => hasMethod(value, 'sendRequest'), 'a LanguageModelChat'],
  token: TOKEN,
  onText: FUNCTION,
  onPart: FUNCTION,
};

export function checkConversationOptions(caller: string, handler: unknown, options: object): void {
  check(`${caller}: "handler"`, handler, FUNCTION);
  checkOptions(caller, options, CONVERSATION);
}

export function checkSendOptions(prompt: unknown, options: object): void {
  check('send: "prompt"', prompt, STRING);
  checkOptions('send', options, SEND);
}
