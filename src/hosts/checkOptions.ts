import * as v from 'valibot';
import { check, FUNCTION, OBJECT, STRING, TOKEN, withMethod, type Rule } from '../util/rules';

const ARRAY: Rule = [Array.isArray, 'an array'];

const CONVERSATION: Record<string, Rule> = {
  model: [
    v.union([withMethod('sendRequest'), v.function()]),
    'a LanguageModelChat, or a function that resolves with one',
  ],
  participant: STRING,
  followupProvider: [withMethod('provideFollowups'), 'an object with provideFollowups'],
  history: ARRAY,
  store: [withMethod('update'), 'a Memento, such as context.workspaceState'],
  id: STRING,
};

const SEND: Record<string, Rule> = {
  command: STRING,
  attachments: ARRAY,
  toolReferences: ARRAY,
  model: [withMethod('sendRequest'), 'a LanguageModelChat'],
  token: TOKEN,
  onText: FUNCTION,
  onPart: FUNCTION,
};

export function checkOptional(caller: string, options: object, rules: Record<string, Rule>): void {
  check(`${caller}: the options`, options, OBJECT);
  for (const [name, rule] of Object.entries(rules)) {
    const value = (options as Record<string, unknown>)[name];
    if (value !== undefined) check(`${caller}: "${name}"`, value, rule);
  }
}

export function checkConversationOptions(caller: string, handler: unknown, options: object): void {
  check(`${caller}: "handler"`, handler, FUNCTION);
  checkOptional(caller, options, CONVERSATION);
}

export function checkSendOptions(prompt: unknown, options: object): void {
  check('send: "prompt"', prompt, STRING);
  checkOptional('send', options, SEND);
}
