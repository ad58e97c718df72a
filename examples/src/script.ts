import * as vscode from 'vscode';

// A few rules that stand in for a model. They go only by the request, as a real model does.

type Message = { readonly content: readonly unknown[] };
type Part = vscode.LanguageModelTextPart | vscode.LanguageModelToolCallPart;

interface Finished {
  call: vscode.LanguageModelToolCallPart;
  result: string;
}

/** What the library may add after the question: a closing message, or a note in brackets. */
const CLOSING = /^(Go on from these results|You may call no more tools|\[… )/;

/** The scripted model's reply to a request, word by word. */
export async function* reply(messages: readonly Message[]): AsyncGenerator<Part> {
  const asked = messages.findLastIndex(
    ({ content }) => content.every(isText) && !CLOSING.test(textOf(content)),
  );
  const question = textOf(messages[asked]?.content ?? []);
  const next = /^Describe the attached/.test(question)
    ? describe(textOf(messages[asked - 1]?.content ?? []))
    : decide(question, finished(messages.slice(asked)), finished(messages.slice(0, asked)));
  if (typeof next !== 'string') {
    yield new vscode.LanguageModelToolCallPart(`call_${messages.length}`, ...next);
    return;
  }
  for (const word of next.split(/(?<=\s)/)) {
    await new Promise((resolve) => setTimeout(resolve, 5));
    yield new vscode.LanguageModelTextPart(word);
  }
}

function decide(question: string, now: Finished[], earlier: Finished[]): string | [string, object] {
  if (/\b(earlier|before)\b/i.test(question) && !now.length) {
    if (!earlier.length) return 'I have not used a tool in this chat.';
    return `With no new call, from the record of this chat:\n\n${earlier.map(report).join('\n\n')}`;
  }

  const last = now.at(-1);
  if (last) {
    const readme = last.call.name === 'guide_list_folder' && /^readme(\.\w+)?$/im.exec(last.result);
    return readme ? ['guide_read_file', { path: readme[0] }] : now.map(report).join('\n\n');
  }

  const write = /\bwrite (\S+?):\s*(.*)/is.exec(question);
  if (write) return ['guide_write_file', { path: write[1], content: write[2] }];
  const text = /\b(?:search for|find) "?([^"?]+)/i.exec(question)?.[1];
  if (text) return ['guide_search', { text }];
  const path = /[\w./-]*\w\.[a-z]\w*/i.exec(question)?.[0];
  return path ? ['guide_read_file', { path }] : ['guide_list_folder', {}];
}

/** Typed output, for the command: an attachment's first line and its longest words. */
function describe(attachment: string): [string, object] {
  const text = /`{3,}\n([^]*)\n`{3,}/.exec(attachment)?.[1] ?? '';
  const words = [...new Set(text.match(/\p{L}+/gu))].sort((a, b) => b.length - a.length);
  return [
    'final_answer',
    { summary: `It begins: ${text.split('\n')[0]}`, keywords: words.slice(0, 3) },
  ];
}

/** An indented block shows as text, whatever it holds. */
function report({ call, result }: Finished): string {
  const lines = result.split(/\r\n?|\n/).filter((line) => line.trim());
  const shown = [`${call.name} ${JSON.stringify(call.input)}`, ...lines.slice(0, 3)];
  const heading = `A call gave ${lines.length === 1 ? 'one line' : `${lines.length} lines, starting with`}:`;
  return `${heading}\n\n${shown.map((line) => `    ${line}`).join('\n')}`;
}

function finished(messages: readonly Message[]): Finished[] {
  const parts = messages.flatMap(({ content }) => content);
  const results = parts.filter((part) => part instanceof vscode.LanguageModelToolResultPart);
  return parts
    .filter((part) => part instanceof vscode.LanguageModelToolCallPart)
    .map((call) => ({
      call,
      result: textOf(results.find(({ callId }) => callId === call.callId)?.content ?? []),
    }));
}

const isText = (part: unknown) => part instanceof vscode.LanguageModelTextPart;

const textOf = (parts: readonly unknown[]): string =>
  parts
    .filter(isText)
    .map(({ value }) => value)
    .join('');
