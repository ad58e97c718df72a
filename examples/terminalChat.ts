// Shows a conversation in the terminal, and reads its questions from there.
import type { Conversation, ConversationTurn } from 'chat-turn-machine';
import { createInterface } from 'node:readline';
import * as vscode from 'vscode';

let atLineStart = true;

/** A model or a file may hold control characters, which a terminal would obey. */
export function write(text: string): void {
  if (!text) return;
  process.stdout.write(text.replace(/(?![\n\t])\p{Cc}/gu, ''));
  atLineStart = text.endsWith('\n');
}

export const writeLine = (line: string): void => write(`${atLineStart ? '' : '\n'}${line}\n`);

function writePart(part: vscode.ChatResponsePart): void {
  if (part instanceof vscode.ChatResponseProgressPart) writeLine(`  [${part.value}]`);
  // Trusted markdown holds links to VS Code's commands. The follow-ups offer the same choices.
  if (part instanceof vscode.ChatResponseMarkdownPart && !part.value.isTrusted) {
    write(part.value.value);
  }
}

/** Asks for questions until the input ends, and returns each with its turn. */
export async function chatInTerminal(chat: Conversation): Promise<[string, ConversationTurn][]> {
  const turns: [string, ConversationTurn][] = [];
  const input = createInterface({ input: process.stdin, output: process.stdout });
  let [isAnswering, isOpen] = [false, true];
  input.on('SIGINT', () => (isAnswering ? chat.cancel() : input.close()));
  input.on('close', () => (isOpen = false));

  write('Ask a question. Ctrl+C stops an answer, and Ctrl+D ends the chat.\n\n');
  input.prompt();
  for await (const question of input) {
    if (question.trim()) {
      isAnswering = true;
      try {
        const turn = await chat.send(question, { onPart: writePart });
        turns.push([question, turn]);
        const choices = turn.followups.map(({ label, prompt }) => label ?? prompt);
        if (turn.result.errorDetails) writeLine(turn.result.errorDetails.message);
        if (choices.length) writeLine(`  [Answer with: ${choices.join(', ')}]`);
      } catch (error) {
        writeLine((error as Error).message);
      }
      isAnswering = false;
      writeLine('');
    }
    if (isOpen) input.prompt();
  }
  return turns;
}
