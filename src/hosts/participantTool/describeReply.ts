// A response as text for the model that called a participant tool.
import vscode = require('vscode');
import { chatApi } from '../../util/chatApi';
import type { Exchange } from '../exchange';
import { showUri } from './resolveFiles';

/** What the handler wrote, then its references and follow-ups. A pause makes several exchanges. */
export function describeReply(
  exchanges: readonly Exchange[],
  followups: readonly vscode.ChatFollowup[],
): string {
  const pieces = exchanges.flatMap(({ request, response }, index) => [
    index ? `[The user was asked in a dialog, and answered: ${request.prompt}]` : '',
    response.response.map(describePart).join(''),
  ]);
  const references = new Set(exchanges.flatMap(({ references }) => references.map(showPlace)));
  return [
    ...pieces,
    list('References:', [...references]),
    list('Follow-ups that the user could ask:', followups.map(showFollowup)),
  ]
    .filter((text) => text.trim())
    .join('\n\n');
}

const list = (heading: string, items: string[]): string =>
  items.length ? [heading, ...items.map((item) => `- ${item}`)].join('\n') : '';

function describePart(part: unknown): string {
  if (part instanceof chatApi.ChatResponseMarkdownPart) return part.value.value;
  if (part instanceof chatApi.ChatResponseAnchorPart) {
    return part.title ? `${part.title} (${showPlace(part.value)})` : showPlace(part.value);
  }
  if (part instanceof chatApi.ChatResponseCommandButtonPart) {
    return `\n\n[Button "${part.value.title}": the user can click it in a notification.]\n\n`;
  }
  if (part instanceof chatApi.ChatResponseFileTreePart) {
    return `\n\n${[`Files in ${showUri(part.baseUri)}:`, ...listTree(part.value)].join('\n')}\n\n`;
  }
  return '';
}

const listTree = (items: readonly vscode.ChatResponseFileTree[]): string[] =>
  items.flatMap(({ name, children }) => [
    `- ${name}${children ? '/' : ''}`,
    ...listTree(children ?? []).map((line) => `  ${line}`),
  ]);

function showPlace(place: vscode.Uri | vscode.Location): string {
  if (place instanceof vscode.Uri) return showUri(place);
  // Proposed APIs let a reference be a text, or a variable with a value.
  if (!place?.range) return typeof place === 'string' ? place : JSON.stringify(place);
  const [first, last] = [place.range.start.line + 1, place.range.end.line + 1];
  return `${showUri(place.uri)}:${first}${last > first ? `-${last}` : ''}`;
}

function showFollowup({ prompt, command, label }: vscode.ChatFollowup): string {
  const question = command ? `${prompt} (command: ${command})` : prompt;
  return label && label !== prompt ? `${label}: ${question}` : question;
}
