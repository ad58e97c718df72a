// The choices of a pause: how they read, how a link sends them, and which one a request picks.
import vscode = require('vscode');
import type { TurnRecord } from '../record/format';
import type { ShownCall } from '../tools/showCall';

/** The library's own choices are stored and handed to states in English, and shown translated. */
export const ALLOW = 'Allow';
export const ALLOW_FOR_CHAT = 'Allow for this chat';
export const SKIP = 'Skip';
export const SHOW = 'Show in Editor';

export const ABOUT_CALLS = Symbol('the calls that a pause asks about');

/** A pause as a state returns it. */
export interface Pause {
  message: string;
  choices?: readonly string[];
  text?: boolean;
  /** It is an approval. With `asksNow`, it is asked in `$ask` even where the chat could wait. */
  [ABOUT_CALLS]?: { calls: readonly ShownCall[]; asksNow?: boolean };
}

/** What a pause that was stored asks for. */
export interface Question {
  choices: readonly string[];
  /** Any request is an answer. */
  text?: true;
  /** `Skip: a reason` is an answer. A state that doesn't expect that never gets it. */
  takesReason?: true;
}

export function translateChoice(choice: string): string {
  if (choice === ALLOW) return vscode.l10n.t('Allow');
  if (choice === ALLOW_FOR_CHAT) return vscode.l10n.t('Allow for this chat');
  if (choice === SHOW) return vscode.l10n.t('Show in Editor');
  return choice === SKIP ? vscode.l10n.t('Skip') : choice;
}

/** Case and outer spaces don't tell choices apart. */
export const normalizeChoice = (text: string): string => text.trim().normalize().toLowerCase();

/**
 * A choice as a link sends it. Links stay in the chat, so each names its own pause, by the time at
 * which the state was entered. An old one then answers no later question.
 */
export const markChoice = (choice: string, enteredAt: number): string =>
  `${choice.trim()} (${(enteredAt % 36 ** 5).toString(36)})`;

export const getPauseTime = ({ transitions }: TurnRecord): number => transitions.at(-2)?.at ?? 0;

/** The prompt that picks a choice of this record's pause, and of no later one. */
export const getAnswerPrompt = (record: TurnRecord, choice: string): string =>
  markChoice(translateChoice(choice), getPauseTime(record));

/** The choice, in either language, that one of `spell`'s forms makes equal to the text. */
function findChoice(
  choices: readonly string[],
  text: string,
  spell = (label: string): string => label,
): string | undefined {
  const wanted = normalizeChoice(text);
  const matches = (label: string): boolean => normalizeChoice(spell(label)) === wanted;
  return choices.find(matches) ?? choices.find((choice) => matches(translateChoice(choice)));
}

/** The choice whose link, in the pause that began at `enteredAt`, sends this prompt. */
export const matchLink = (
  choices: readonly string[],
  prompt: string,
  enteredAt: number,
): string | undefined => findChoice(choices, prompt, (label) => markChoice(label, enteredAt));

/** The choice that a prompt picks, typed or by its link. A reason follows it as `Skip: reason`. */
export function matchChoice(
  { choices, takesReason }: Question,
  prompt: string,
  enteredAt: number,
): string | undefined {
  const picked =
    findChoice(choices, prompt) ??
    findChoice(choices, prompt.trim().replace(/[.!。！]{1,3}$/, '')) ??
    matchLink(choices, prompt, enteredAt);
  const colon = prompt.search(/[:：]/);
  if (picked !== undefined || !takesReason || colon < 0) return picked;
  const isSkip = findChoice(choices, prompt.slice(0, colon)) === SKIP;
  return isSkip ? `${SKIP}: ${prompt.slice(colon + 1).trim()}` : undefined;
}
