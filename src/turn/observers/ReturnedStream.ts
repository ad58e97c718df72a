import type * as vscode from 'vscode';
import { textResult } from '../../record/original';
import { chatApi } from '../../util/chatApi';
import { PartQueue } from './PartQueue';

type Part = vscode.LanguageModelTextPart | vscode.LanguageModelToolResult;

/** Most callers never read the stream, and it must not keep all that their tools return. */
const MAX_UNREAD_CHARS = 16_000_000;
export const UNREAD_NOTE = `Results were left out of the returned stream, as ${MAX_UNREAD_CHARS} characters of them were waiting to be read.`;

/** The `stream` that `sendChatParticipantRequest` returns. */
export class ReturnedStream extends PartQueue<Part> {
  pushText(text: string): void {
    this.push(new chatApi.LanguageModelTextPart(text));
  }

  /** Whether there was room. If not, a reader gets a note in the result's place. */
  pushResult(result: vscode.LanguageModelToolResult, chars: number): boolean {
    const fits = this.unreadSize < MAX_UNREAD_CHARS;
    if (fits) this.push(result, chars);
    else this.push(textResult(UNREAD_NOTE));
    return fits;
  }
}
