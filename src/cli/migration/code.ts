// The code that `migrate` prints, as lines in which a tab is a level of indentation.
import type { Participant, Text } from './participants';

/** A JavaScript string literal. */
export const quote = (text: string): string =>
  `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;

/** A participant's name as an identifier. */
export const toIdentifier = ({ name }: Participant): string =>
  name.replace(/-+(.?)/g, (_all, next: string) => next.toUpperCase()).replace(/^(\d|$)/, '_$&');

/** An object literal on one line, without the fields that are absent. */
export function toObject(fields: Record<string, string | false | undefined>): string {
  const present = Object.entries(fields).filter(([, value]) => value);
  const texts = present.map(([key, value]) => (key === value ? key : `${key}: ${value}`));
  return texts.length ? `{ ${texts.join(', ')} }` : '';
}

/** How the author's code says each thing, at the place where the lines go. */
export interface Names {
  context: string;
  handler: string;
  followupProvider?: string;
  icon?: string;
  /** Imports a name, and gives what it is called in this file. */
  import(name: string, from: string): string;
}

const toField = (key: string, value: string | undefined): string[] =>
  value ? [key === value ? `\t${key},` : `\t${key}: ${value},`] : [];

const toList = (key: string, items: readonly string[]): string[] =>
  items.length ? [`\t${key}: [`, ...items.map((item) => `\t\t${item},`), '\t],'] : [];

/** Spells out all that the participant's entry says, so that the entry can be deleted later. */
export function writeView(participant: Participant, names: Names, library: string): string[] {
  const show = ({ english, isLocalized }: Text): string =>
    isLocalized ? `${names.import('l10n', 'vscode')}.t(${quote(english)})` : quote(english);
  const { id, name, viewId, title, description, commands } = participant;
  const starters = [
    { prompt: participant.sampleRequest, command: undefined },
    ...commands.map((command) => ({ prompt: command.sampleRequest, command: command.name })),
  ].flatMap(({ prompt, command }) =>
    prompt ? toObject({ prompt: show(prompt), command: command && quote(command) }) : [],
  );
  const welcome = [
    ...toField('markdown', description && show(description)),
    ...toList('starters', starters),
  ];
  const listed = commands.map((command) =>
    toObject({
      name: quote(command.name),
      description: command.description && show(command.description),
      isSticky: command.isSticky && 'true',
    }),
  );
  return [
    `${names.import('registerChatView', `${library}/view`)}(${names.context}, ${quote(viewId)}, {`,
    ...toField('handler', names.handler),
    ...toField('participant', toObject({ id: quote(id), name: quote(name) })),
    ...toField('title', show(title)),
    ...toField('icon', names.icon),
    ...(welcome.length ? ['\twelcome: {', ...welcome.map((line) => `\t${line}`), '\t},'] : []),
    ...toList('commands', listed),
    ...toField('followupProvider', names.followupProvider),
    '});',
  ];
}

export function writeTool(
  { id, tool }: Participant,
  names: Names,
  library: string,
  variable: string,
): string[] {
  const listed = tool.commands.map(({ name, description }) =>
    toObject({ name: quote(name), description: description && quote(description) }),
  );
  return [
    `const ${variable} = ${names.import('defineParticipantTool', library)}({`,
    ...toField('name', quote(tool.name)),
    ...toField('title', quote(tool.title)),
    ...toField('description', quote(tool.description)),
    ...toList('commands', listed),
    ...toField('handler', names.handler),
    // Many handlers pick their own turns from the history by this id.
    ...toField('participant', quote(id)),
    ...toField('followupProvider', names.followupProvider),
    ...toField('store', names.context),
    '});',
    `${names.context}.subscriptions.push(${names.import('registerTools', library)}([${variable}]));`,
  ];
}
