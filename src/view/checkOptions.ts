import * as v from 'valibot';
import type * as vscode from 'vscode';
import {
  ARRAY,
  BOOLEAN,
  check,
  checkOptions,
  FUNCTION,
  STRING,
  withMethod,
  type Rule,
} from '../util/rules';
import type { ChatViewOptions } from './options';
import { readManifest } from './participant';

const themeIcon = v.object({ id: v.string() });
const uri = v.object({ scheme: v.string() });

const VIEW: Record<string, Rule> = {
  handler: FUNCTION,
  participant: [
    v.union([v.string(), v.object({ id: v.string(), name: v.string() })]),
    'a name, an id, or { id, name }',
  ],
  followupProvider: [withMethod('provideFollowups'), 'an object with provideFollowups'],
  model: [
    v.union([withMethod('sendRequest'), v.function()]),
    'a LanguageModelChat, or a function that resolves with one',
  ],
  title: STRING,
  icon: [
    v.union([themeIcon, uri, v.object({ light: uri, dark: uri })]),
    "a ThemeIcon, an image's Uri, or { light, dark }",
  ],
  placeholder: STRING,
  welcome: [
    v.object({
      markdown: v.optional(v.union([v.string(), v.object({ value: v.string() })])),
      starters: v.optional(v.array(v.object({ prompt: v.string() }))),
    }),
    '{ markdown?, starters? }, where each starter is { prompt, label?, command? }',
  ],
  commands: [
    v.array(v.object({ name: v.pipe(v.string(), v.regex(/^[^\s/]\S*$/)) })),
    'an array of { name, description? }, with no slash or space in a name',
  ],
  activeFile: [
    v.union([v.picklist(['suggest', 'attach']), v.literal(false)]),
    '"suggest", "attach" or false',
  ],
  mentions: [
    v.array(v.object({ title: v.string(), search: v.function() })),
    'an array of { title, search }',
  ],
  codeActions: [
    v.array(
      v.object({
        title: v.string(),
        icon: v.optional(themeIcon),
        languages: v.optional(v.array(v.string())),
        run: v.function(),
      }),
    ),
    'an array of { title, icon?, languages?, run }, where an icon is a ThemeIcon',
  ],
  grammars: FUNCTION,
  models: [
    v.union([v.array(withMethod('sendRequest')), v.function(), v.literal(false)]),
    'an array of models, a function that returns one, or false',
  ],
};

export const SHOW: Record<string, Rule> = {
  draft: STRING,
  command: STRING,
  attachments: ARRAY,
  newChat: BOOLEAN,
};

export function checkArguments(
  context: vscode.ExtensionContext,
  viewId: string,
  options: ChatViewOptions,
): void {
  check('registerChatView: "context"', context, [
    v.object({ subscriptions: v.array(v.unknown()), globalStorageUri: uri }),
    'the ExtensionContext that activate gets',
  ]);
  check('registerChatView: "viewId"', viewId, STRING);
  checkOptions('registerChatView', options, VIEW, ['handler']);

  // Otherwise there would be no view, or an empty one, and no error.
  const manifest = readManifest(context);
  const views = Object.values(manifest?.contributes?.views ?? {}).flat();
  if (manifest && !views.some(({ id, type }) => id === viewId && type === 'webview')) {
    throw new Error(
      `registerChatView: package.json has no webview "${viewId}". Add ` +
        `{ "type": "webview", "id": "${viewId}", "name": "Chat" } to a container in contributes.views.`,
    );
  }
}
