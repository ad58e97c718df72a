import * as vscode from 'vscode';
import { prose } from './chat';

export const asked = (prompt, references = []) =>
  new vscode.ChatRequestTurn(prompt, undefined, references, 'test.participant', []);

export const answered = (parts, metadata) =>
  new vscode.ChatResponseTurn(
    [parts]
      .flat()
      .map((part) => (typeof part === 'string' ? new vscode.ChatResponseMarkdownPart(part) : part)),
    { metadata },
    'test.participant',
  );

export const earlierTurns = (count, size) =>
  Array.from({ length: count }, (_, i) => [
    asked(`Question ${i}`),
    answered(prose(size, `answer${i}`)),
  ]).flat();
