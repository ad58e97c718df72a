// Whom a query for VS Code's chat addresses, as far as the source tells.
import type * as TS from 'typescript';
import { quote } from '../code';
import type { Participant } from '../participants';
import type { Project } from './Project';

export type Part = string | TS.Expression;

export interface Query {
  participant: Participant;
  command?: string;
  /** What follows the mention and the command. */
  prompt: Part[];
}

/** `unknown` if only the running code can tell, and `other` if it is for none of the participants. */
export function readQuery(
  project: Project,
  expression: TS.Expression,
  participants: readonly Participant[],
): Query | 'unknown' | 'other' {
  const parts = project.split(expression);
  let start = '';
  // Constants are spelled out only as far as they may hold the mention or the command.
  while (parts[0] !== undefined) {
    const isInPrompt = /^\s*@\S+\s+(\/\S+\s|[^\s/])/.test(start);
    const [part] = parts;
    const text = typeof part === 'string' ? part : isInPrompt ? undefined : project.evaluate(part);
    if (text === undefined) break;
    start += text;
    parts.shift();
  }
  const goesOn = parts.length > 0;
  // The mention, or a command, may go on in the next part.
  if (goesOn && /^\s*(@\S*|@\S+\s+\/\S*)?$/.test(start)) return 'unknown';

  const [, name, rest = ''] = /^\s*@(\S+)\s*(.*)$/s.exec(start) ?? [];
  const participant = participants.find((one) => one.name.toLowerCase() === name?.toLowerCase());
  if (!participant) return 'other';
  const [, word, afterCommand = ''] = /^\/(\S+)\s*(.*)$/s.exec(rest) ?? [];
  const command = participant.commands.find((one) => one.name === word)?.name;
  const prompt = [command ? afterCommand : rest, ...parts].filter((part) => part !== '');
  return { participant, command, prompt };
}

/** The code of a string. */
export function writeString({ ts, checker }: Project, parts: readonly Part[]): string {
  if (parts.every((part) => typeof part === 'string')) return quote(parts.join(''));
  const only = parts.length === 1 && (parts[0] as TS.Expression);
  if (only && checker.getTypeAtLocation(only).flags & ts.TypeFlags.StringLike) {
    return only.getText();
  }
  const texts = parts.map((part) =>
    typeof part === 'string'
      ? JSON.stringify(part)
          .slice(1, -1)
          .replaceAll('\\"', '"')
          .replace(/`|\$(?=\{|$)/g, '\\$&')
      : `\${${part.getText()}}`,
  );
  return `\`${texts.join('')}\``;
}
