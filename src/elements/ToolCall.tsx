import {
  PromptElement,
  PromptMetadata,
  PromptReference,
  ToolMessage,
  type BasePromptElementProps,
  type PromptPiece,
  type PromptSizing,
} from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { MESSAGE_TOKENS } from '../providers/costs';
import { readToolOutput } from '../record/toolOutput';
import { chatApi } from '../util/chatApi';
import { fitOutput, promptTsxNodes } from './fitOutput';
import { inAnyCopy } from './copies/inAnyCopy';
import { outputContent } from './renderRound';

/** The props of {@link ToolCall}. */
export interface IToolCallElementProps extends BasePromptElementProps {
  /** The call, as the model made it. */
  call: vscode.LanguageModelToolCallPart;
  /** `request.toolInvocationToken`, which shows the call in the chat. */
  invocationToken: vscode.ChatParticipantToolToken | undefined;
  /** A known result. With it the tool is not invoked, and need not exist. */
  result?: vscode.LanguageModelToolResult;
}

/** The whole result of a {@link ToolCall}. Keep it, and pass it as `result` in later renders. */
export class ToolResultMetadata extends PromptMetadata {
  constructor(
    /** The `callId` of the call. */
    readonly toolCallId: string,
    /** What the tool returned, before any cut. */
    readonly result: vscode.LanguageModelToolResult,
  ) {
    super();
  }
}

/**
 * The message that answers one tool call, for a tool-calling loop of your own. It invokes the tool
 * unless `result` is given, and cuts the result to its budget.
 *
 * @example
 * <ToolCall call={call} invocationToken={request.toolInvocationToken} flexGrow={1} />
 */
export class ToolCall extends PromptElement<IToolCallElementProps, void> {
  async render(
    _state: void,
    sizing: PromptSizing,
    _progress?: unknown,
    token?: vscode.CancellationToken,
  ): Promise<PromptPiece | undefined> {
    const { callId } = this.props.call;
    const count = async (text: string): Promise<number> => sizing.countTokens(text, token);
    const budget = Math.max(0, sizing.tokenBudget - 2 * MESSAGE_TOKENS);
    const returned =
      this.props.result ?? (await this.invoke({ tokenBudget: budget, countTokens: count }, token));
    const output = returned
      ? await fitOutput({ ...readToolOutput(returned), returned }, budget, count)
      : { result: 'Tool not found' };

    return inAnyCopy(
      <ToolMessage toolCallId={callId}>
        {returned && <meta value={new ToolResultMetadata(callId, returned)} />}
        {returned && <references value={findReferences(returned)} />}
        {outputContent(output)}
      </ToolMessage>,
    );
  }

  private async invoke(
    tokenizationOptions: vscode.LanguageModelToolTokenizationOptions,
    token?: vscode.CancellationToken,
  ): Promise<vscode.LanguageModelToolResult | undefined> {
    const { call, invocationToken: toolInvocationToken } = this.props;
    if (!chatApi.lm.tools.some((tool) => tool.name === call.name)) return undefined;
    const options = { input: call.input, toolInvocationToken, tokenizationOptions };
    return chatApi.lm.invokeTool(call.name, options, token);
  }
}

const findReferences = (result: vscode.LanguageModelToolResult): PromptReference[] =>
  promptTsxNodes(result)
    .flatMap((node) => ('references' in node && node.references) || [])
    .map(PromptReference.fromJSON);
