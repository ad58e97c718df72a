import * as v from 'valibot';

const text = v.string('a string');
const callback = v.function('a function');
const list = v.array(v.unknown(), 'an array');
const withMethods = (expected: string, ...names: string[]) =>
  v.custom((value) => names.every((name) => typeof Object(value)[name] === 'function'), expected);
const model = withMethods('a LanguageModelChat', 'sendRequest');

/** Makes a check that throws a `TypeError` with the name of the first wrong option. */
const createCheck =
  (required: v.ObjectEntries, optional: v.ObjectEntries) =>
  (caller: string, options: object): void => {
    for (const [name, schema] of Object.entries({ ...required, ...optional })) {
      const value = (options as Record<string, unknown>)[name];
      if (value === undefined && name in optional) continue;
      const issue = v.safeParse(schema, value).issues?.[0];
      if (issue) throw new TypeError(`${caller}: "${name}" must be ${issue.message}.`);
    }
  };

export const checkConversationOptions = createCheck(
  { handler: callback },
  {
    model: v.union([model, callback], 'a LanguageModelChat, or a function that resolves with one'),
    participant: text,
    followupProvider: withMethods('an object with "provideFollowups"', 'provideFollowups'),
    history: list,
    store: withMethods('a Memento, such as context.workspaceState', 'get', 'update', 'keys'),
    id: text,
  },
);

export const checkSendOptions = createCheck(
  { prompt: text },
  {
    command: text,
    attachments: list,
    toolReferences: list,
    model,
    token: withMethods('a CancellationToken', 'onCancellationRequested'),
    onText: callback,
    onPart: callback,
  },
);
