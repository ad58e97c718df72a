import vscode = require('vscode');
import { AttachmentReader } from '../prompt/attachments/AttachmentReader';
import { readResourceLink, RESOURCE_LINK } from '../prompt/attachments/readResourceLink';
import { isDataPart, type DataPart } from '../providers/hostParts';
import type { CallEnd } from '../record/format';
import { fromMcpResult, isMcpResult, toDataPart } from '../record/mcpResult';
import { isForModel, readToolOutput } from '../record/toolOutput';
import { fromBase64 } from '../util/bytes';
import { chatApi } from '../util/chatApi';
import { getErrorMessage } from '../util/errors';
import { isObject } from '../util/json';
import { linkCancellation, TimeoutError, withTimeout } from '../util/cancellation';
import { explainInnerRefusal, InvalidInputError, isAdHocTool, type Tool } from './tool';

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

/**
 * Runs one call. Whatever the tool does becomes a result for the model, and the promise settles
 * when the call times out or the turn is cancelled, even if the tool never does.
 */
export async function runTool({ tool, options, timeoutMs, token }: ToolRun): Promise<ToolEnd> {
  const source = linkCancellation(token);
  try {
    return await withTimeout(() => invoke(tool, options, source.token), { ms: timeoutMs, token });
  } catch (error) {
    if (!(error instanceof TimeoutError)) return { status: 'cancelled', result: '' };
    source.cancel();
    const result = `The tool timed out: it gave no result within ${timeoutMs} ms. It may have run, in whole or in part.`;
    return { status: 'timeout', result };
  } finally {
    source.dispose();
  }
}

async function invoke(
  tool: Tool,
  options: ToolRun['options'],
  token: vscode.CancellationToken,
): Promise<ToolEnd> {
  try {
    const value: unknown = await (isAdHocTool(tool)
      ? tool.invoke(options, token)
      : chatApi.lm.invokeTool(tool.name, options, token));
    const returned = await readLinks(isMcpResult(value) ? fromMcpResult(value) : value, token);
    // A tool can report a failure by `hasError`, which VS Code passes on, in place of throwing.
    const failed =
      isObject(returned) && Array.isArray(returned.content) && returned.hasError === true;
    const output = readToolOutput(returned);
    if (failed) return { ...output, status: 'error', result: `The tool failed: ${output.result}` };
    return {
      status: 'ok',
      ...output,
      returned: returned instanceof chatApi.LanguageModelToolResult ? returned : undefined,
    };
  } catch (error) {
    return toCallEnd(explainInnerRefusal(error, options.input), tool);
  }
}

const isLink = (part: unknown): part is DataPart =>
  isDataPart(part) && part.mimeType === RESOURCE_LINK && isForModel(part);

/** VS Code passes an MCP resource on as a link, which a model cannot follow. So it is read here. */
async function readLinks(result: unknown, token: vscode.CancellationToken): Promise<unknown> {
  if (!isObject(result) || !Array.isArray(result.content) || !result.content.some(isLink)) {
    return result;
  }
  const reader = new AttachmentReader({ token });
  const parts = await Promise.all(
    result.content.map(async (part: unknown) => {
      if (!isLink(part)) return [part];
      const { text, image } = await readResourceLink(part.data, reader);
      const picture = image && toDataPart(fromBase64(image.data)!, image.mimeType);
      return [new chatApi.LanguageModelTextPart(text), ...(picture ? [picture] : [])];
    }),
  );
  const read = new chatApi.LanguageModelToolResult(parts.flat() as vscode.LanguageModelTextPart[]);
  return Object.assign(read, result.hasError === true && { hasError: true });
}

function toCallEnd(error: unknown, tool: Tool): CallEnd {
  try {
    if (error instanceof InvalidInputError) return { status: 'invalid', result: error.message };
    if (isObject(error) && error.name === 'Canceled') {
      // `lm.invokeTool` throws a plain error of this name when the user declines, and also when a
      // tool returns nothing. A real CancellationError comes from the tool's own code.
      if (isAdHocTool(tool) && error instanceof vscode.CancellationError) {
        return { status: 'error', result: 'The tool failed: it cancelled its own work.' };
      }
      const result = 'The user declined this call, or the tool returned nothing.';
      return { status: 'declined', result };
    }
  } catch {
    // What was thrown may have getters that throw.
  }
  return { status: 'error', result: `The tool failed: ${getErrorMessage(error)}` };
}
