import { getVariableName, quote } from './describeCode';
import type { Participant } from './participants';
import { getSkillName } from './promptFiles';
import { getLineNumber, type Source } from './sources';

const OPENS_CHAT = /workbench\.action\.(chat\.open|quickchat\.toggle|openQuickChat)(?![\w.])/g;
/** A string that starts with a mention: its quote, name, command, the rest, and a `+` after it. */
const MENTION = /(['"`])@([\w-]+)(?: +\/([\w-]+))?(?: +((?:\\.|(?!\1).)*))?\1(\s*\+)?/g;
/** A mention within this many lines of a call is taken to be its query. */
const NEARBY_LINES = 5;

/** The places that address a participant in VS Code's chat, which will no longer reach it. */
export function findChatOpeners(
  participants: readonly Participant[],
  sources: readonly Source[],
  hasView: boolean,
): string[] {
  return sources.flatMap((source) => {
    const mentions = findInCode(source, MENTION).flatMap((match) => {
      const participant = participants.find(({ name }) => name === match[2]);
      if (!participant || source.path.endsWith('.json')) return [];
      const code = hasView ? suggestAsk(participant, match) : suggestAgent(participant, match);
      const advice = `addresses @${participant.name}. If that opens the chat, write:\n    ${code}`;
      return [{ line: getLineNumber(source, match.index), advice }];
    });
    const others = findInCode(source, OPENS_CHAT)
      .map(({ index }) => getLineNumber(source, index))
      .filter((line) => !mentions.some((mention) => Math.abs(mention.line - line) <= NEARBY_LINES))
      .map((line) => ({
        line,
        advice:
          'opens the chat. If its query names your participant, ' +
          (hasView ? "call the view's ask(prompt) instead." : 'pass the agent as "mode" instead.'),
      }));
    return [...mentions, ...others]
      .sort((a, b) => a.line - b.line)
      .map(({ line, advice }) => `${source.path}:${line} ${advice}`);
  });
}

/** The matches, but for those on a line that is a comment. */
const findInCode = ({ text }: Source, pattern: RegExp): RegExpExecArray[] =>
  [...text.matchAll(pattern)].filter(
    ({ index }) => !/^\s*(\/[/*]|\*)/.test(text.slice(text.lastIndexOf('\n', index) + 1, index)),
  );

function suggestAsk(participant: Participant, match: RegExpMatchArray): string {
  const [, mark, , word, rest = '', plus] = match;
  const command = participant.commands.find(({ name }) => name === word)?.name;
  const text = word && !command ? `/${word} ${rest}` : rest;
  const prompt = `${mark}${text}${mark}${plus ? ' + …' : ''}`;
  const options = command ? `, { command: ${quote(command)} }` : '';
  return `await ${getVariableName(participant, 'View')}.ask(${prompt}${options});`;
}

function suggestAgent(participant: Participant, match: RegExpMatchArray): string {
  const [, mark, , word, rest = '', plus] = match;
  const isCommand = participant.commands.some(({ name }) => name === word);
  const prefix = word ? `/${isCommand ? getSkillName(participant, word) : word} ` : '';
  const query = `${mark}${prefix}${rest}${mark}${plus ? ' + …' : ''}`;
  return `await vscode.commands.executeCommand('workbench.action.chat.open', { mode: ${quote(participant.tool.title)}, query: ${query} });`;
}
