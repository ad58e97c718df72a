// Who answers in the view, and how a typed question or a link addresses them.
import type * as vscode from 'vscode';
import type { Reference } from './attachments';
import type { SlashCommand } from './protocol';

/** As an entry of `contributes.chatParticipants`. */
export interface Participant {
  id?: string;
  name?: string;
  fullName?: string;
  description?: string;
  commands?: readonly (SlashCommand & { isSticky?: boolean })[];
}

export interface Question {
  prompt: string;
  command?: string;
  attachments?: readonly Reference[];
}

interface Manifest {
  displayName?: string;
  icon?: string;
  contributes?: {
    chatParticipants?: Participant[];
    configuration?: { properties?: object } | { properties?: object }[];
    views?: Record<string, { id: string; type?: string }[]>;
  };
}

// The context of a test may have no extension.
export const readManifest = (context: vscode.ExtensionContext): Manifest | undefined =>
  context.extension?.packageJSON;

/** The manifest's entry with that name or id, or its only one. The entry may have been deleted. */
export function findParticipant(
  manifest: Manifest | undefined,
  key?: string | { id: string; name: string },
): Participant {
  const all = manifest?.contributes?.chatParticipants ?? [];
  if (key === undefined) return all.length === 1 ? all[0]! : {};
  if (typeof key === 'object') return { ...all.find(({ id }) => id === key.id), ...key };
  return all.find(({ id, name }) => key === id || key === name) ?? { name: key };
}

/** What follows the participant's `@name`, or nothing if the text doesn't start with it. */
export function removeMention(text: string, { name }: Participant): string | undefined {
  const [, mention, rest] = /^\s*@(\S+)\s*(.*)$/s.exec(text) ?? [];
  return name && mention?.toLowerCase() === name.toLowerCase() ? rest : undefined;
}

/** As in VS Code, a slash that starts no known command is text, such as a path. */
export function parseQuestion(text: string, participant: Participant): Question {
  const prompt = (removeMention(text, participant) ?? text).trim();
  const [, word, rest = ''] = /^\/(\S+)\s*(.*)$/s.exec(prompt) ?? [];
  const command = participant.commands?.find(({ name }) => name === word)?.name;
  return command ? { prompt: rest, command } : { prompt };
}

export const formatQuestion = ({ prompt, command }: Question): string =>
  command ? `/${command} ${prompt}` : prompt;
