import vscode = require('vscode');
import type { CallEnd } from '../record/format';
import { readToolOutput } from '../record/toolOutput';
import { messageOf } from '../text/errors';
import { isObject } from '../text/json';
import { InvalidInputError, isAdHocTool, type Tool } from './tool';

export interface ToolRun {
  tool: Tool;
  options: vscode.LanguageModelToolInvocationOptions<object>;
  timeoutMs?: number;
  token: vscode.CancellationToken;
}

export interface ToolEnd extends CallEnd {
  /** The result as the tool returned it. */
  returned?: vscode.LanguageModelToolResult;
}

/** A longer delay overflows `setTimeout`, which then fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Runs one call. Whatever the tool does becomes a result for the model, and the promise settles
 * when the call times out or the turn is cancelled, even if the tool never does.
 */
export async function runTool({ tool, options, timeoutMs, token }: ToolRun): Promise<ToolEnd> {
  const source = new vscode.CancellationTokenSource();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let listener: vscode.Disposable | undefined;
  const interrupted = new Promise<ToolEnd>((resolve) => {
    const stop = (end: ToolEnd): void => {
      resolve(end);
      source.cancel();
    };
    listener = token.onCancellationRequested(() => stop({ status: 'cancelled', result: '' }));
    if (timeoutMs === undefined || timeoutMs > MAX_TIMER_MS) return;
    const result = `The tool timed out: it gave no result within ${timeoutMs} ms.`;
    timer = setTimeout(() => stop({ status: 'timeout', result }), timeoutMs);
  });
  try {
    return await Promise.race([interrupted, invoke(tool, options, source.token)]);
  } finally {
    clearTimeout(timer);
    listener?.dispose();
    source.dispose();
  }
}

async function invoke(
  tool: Tool,
  options: ToolRun['options'],
  token: vscode.CancellationToken,
): Promise<ToolEnd> {
  try {
    const returned: unknown = await (isAdHocTool(tool)
      ? tool.invoke(options, token)
      : vscode.lm.invokeTool(tool.name, options, token));
    return {
      status: 'ok',
      ...readToolOutput(returned),
      returned: returned instanceof vscode.LanguageModelToolResult ? returned : undefined,
    };
  } catch (error) {
    return endOf(error, tool);
  }
}

function endOf(error: unknown, tool: Tool): CallEnd {
  try {
    if (error instanceof InvalidInputError) return { status: 'invalid', result: error.message };
    if (isObject(error) && error.name === 'Canceled') {
      // VS Code throws this for both causes, and it is no CancellationError. An ad hoc tool passes
      // it on if it wraps a registered one. Had the turn been cancelled, the call would have ended.
      if (isAdHocTool(tool) && error instanceof vscode.CancellationError) {
        return { status: 'error', result: 'The tool failed: it cancelled its own work.' };
      }
      const result = 'The user declined this call, or the tool returned nothing.';
      return { status: 'declined', result };
    }
  } catch {
    // Even to look at what was thrown can throw.
  }
  return { status: 'error', result: `The tool failed: ${messageOf(error)}` };
}
