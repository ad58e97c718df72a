import type * as vscode from 'vscode';
import { cutMiddle } from '../util/cut';

/** A tool that is not registered with VS Code, and brings its own implementation. */
export interface AdHocChatTool<T> extends vscode.LanguageModelChatTool {
  /** Runs the tool. The token fires when the turn is cancelled, or the call times out. */
  invoke(
    options: vscode.LanguageModelToolInvocationOptions<T>,
    token: vscode.CancellationToken,
  ): Promise<vscode.LanguageModelToolResult>;
  /** Code written for `@vscode/chat-extension-utils` may call a tool with no token. */
  invoke(
    options: vscode.LanguageModelToolInvocationOptions<T>,
    ...none: never[]
  ): Promise<vscode.LanguageModelToolResult>;
}

export type Tool = vscode.LanguageModelChatTool | AdHocChatTool<object>;

/** Whether a tool has its own `invoke`. */
export function isAdHocTool(tool: Tool): tool is AdHocChatTool<object> {
  return typeof (tool as Partial<AdHocChatTool<object>>).invoke === 'function';
}

/** What is wrong at one place in a value. */
export interface Problem {
  path: readonly string[];
  message: string;
}

const MAX_PROBLEMS = 10;
const MAX_LINE = 600;

/** Input that a tool's schema refuses. The message is written for the model. */
export class InvalidInputError extends Error {
  override readonly name = 'InvalidInputError';

  constructor(problems: readonly Problem[]) {
    const lines = problems
      .slice(0, MAX_PROBLEMS)
      .map(({ path, message }) =>
        cutMiddle(`- ${path.join('.') || 'input'}: ${message}`, MAX_LINE, ' '),
      );
    if (problems.length > MAX_PROBLEMS) lines.push('- There are more problems than these.');
    super(`The tool was not run, as its input is not valid:\n${lines.join('\n')}`);
  }
}

const refusals = new WeakMap<object, { name: string; input: object }>();

/** Marks an error with which a tool has refused a call before running it. */
export function markRefusal(error: Error, name: string, input: object): Error {
  if (error instanceof Error) refusals.set(error, { name, input });
  return error;
}

/**
 * A tool that lets another's refusal through has run itself, so that is its failure.
 *
 * @param input That of a plain tool. If it has passed on just this, it is only a wrapper.
 */
export function explainInnerRefusal(error: unknown, input?: object): unknown {
  const inner = refusals.get(error as object);
  if (!inner || JSON.stringify(inner.input) === JSON.stringify(input)) return error;
  const reason = (error as Error).message.replace('The tool was not run, as its', 'Its');
  return new Error(`It had begun, and its own call of ${inner.name} was refused. ${reason}`);
}

/** The key under which a sub-agent lists its own tools. As a symbol, `{ ...tool }` keeps it. */
export const INNER_TOOLS = Symbol('inner tools');

/** The names of some tools, and of their sub-agents' tools at any depth. */
export function listToolNames(tools: readonly Tool[]): string[] {
  const all = new Set(tools);
  for (const tool of all) {
    for (const inner of (tool as { [INNER_TOOLS]?: Tool[] })[INNER_TOOLS] ?? []) all.add(inner);
  }
  return Array.from(all, ({ name }) => name);
}
