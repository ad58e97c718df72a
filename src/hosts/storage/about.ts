// What the list knows of a chat.
import type * as vscode from 'vscode';
import { abbreviate } from '../../util/cut';
import { parseObject } from '../../util/json';

const TITLE_CHARS = 100;

export interface About {
  title: string;
  createdAt: number;
  /** How many of its oldest exchanges the first release had dropped for room. */
  omitted?: number;
  /** It is hidden, unless it has been used since. */
  deletedAt?: number;
}

export const getTitle = ({ prompt, command }: vscode.ChatRequestTurn): string =>
  abbreviate(command ? `/${command} ${prompt}` : prompt.trim(), TITLE_CHARS);

export const writeAbout = (about: About): string => JSON.stringify({ version: 2, ...about });

/** What is missing or damaged is left out, since the chat itself may be whole. */
export function readAbout(json: string | undefined): Partial<About> {
  const { title, createdAt, omitted, deletedAt } = parseObject(json ?? '');
  const ifNumber = (value: unknown) => (typeof value === 'number' ? value : undefined);
  return {
    title: typeof title === 'string' ? title : undefined,
    createdAt: ifNumber(createdAt),
    omitted: ifNumber(omitted),
    deletedAt: ifNumber(deletedAt),
  };
}
