import {
  AssistantMessage,
  Chunk,
  PromptElement,
  UserMessage,
  type BasePromptElementProps,
  type PromptPiece,
  type PromptSizing,
} from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { FilesContext, type IFilesToInclude } from '../elements/FilesContext';
import { HistoryMessages } from '../elements/History';
import { inAnyCopy } from '../elements/copies/inAnyCopy';
import { toToolCall } from '../elements/renderRound';
import { Tag } from '../elements/Tag';
import { ToolCall, type IToolCallElementProps } from '../elements/ToolCall';
import { toPiece, type ElementAndProps } from '../prompt/participant';
import { getAttachments, getInstructionFiles } from '../prompt/attachments/references';
import type { ToolCallRound } from '../record/original';
import { isAdHocTool, type AdHocChatTool } from '../tools/tool';

/** The props of {@link ToolUserPrompt}. */
export interface ToolUserProps extends BasePromptElementProps {
  request: vscode.ChatRequest;
  context: vscode.ChatContext;
  /** This turn's responses so far. */
  toolCallRounds: ToolCallRound[];
  /** The known results, by call id. Any other call runs while this renders. */
  toolCallResults: Record<string, vscode.LanguageModelToolResult>;
  /** The participant's instructions. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- the original takes any props
  libUserPrompt?: string | ElementAndProps<any>;
  /** Needed for ad hoc tools. Registered ones are found by name. */
  tools?: readonly (vscode.LanguageModelChatTool | AdHocChatTool<object>)[];
}

const GUIDANCE =
  'Use the tools to find out what you need before you answer, as often as it takes, and ' +
  "without asking first. The user doesn't see their results.";
const CLOSING = "Go on from the tools' results above. The user has not seen them.";

/**
 * The whole prompt of a tool-calling loop of your own, as in @vscode/chat-extension-utils. It runs
 * each call that has no result yet, and gives every result as `ToolResultMetadata`.
 *
 * @example
 * const props = { request, context, toolCallRounds, toolCallResults };
 * const { messages, metadata } = await renderPrompt(ToolUserPrompt, props, endpoint, model);
 */
export class ToolUserPrompt extends PromptElement<ToolUserProps, void> {
  render(_state: void, _sizing: PromptSizing): PromptPiece {
    const { request, context, toolCallRounds: rounds, libUserPrompt: prompt } = this.props;
    const files = [getInstructionFiles, getAttachments]
      .flatMap((select) => select(request.references))
      .map(({ value, label }) => ({ value, label }) as IFilesToInclude);
    // The higher its flexGrow, the sooner an element takes its room.
    return inAnyCopy(
      <>
        <UserMessage>
          <Tag name="instructions">{GUIDANCE}</Tag>
        </UserMessage>
        <HistoryMessages history={context.history} replayToolCalls priority={10} flexGrow={1} />
        {files.length > 0 && (
          <UserMessage priority={20} flexGrow={2} flexReserve={rounds.length ? '/4' : 0}>
            <Tag name="context">
              <FilesContext files={files} />
            </Tag>
          </UserMessage>
        )}
        {prompt &&
          (typeof prompt === 'string' ? <UserMessage>{prompt}</UserMessage> : toPiece(prompt))}
        <UserMessage>{request.prompt}</UserMessage>
        {rounds.map((round) => this.round(round))}
        {rounds.length > 0 && <UserMessage>{CLOSING}</UserMessage>}
      </>,
    );
  }

  private round({ response, toolCalls }: ToolCallRound): PromptPiece {
    const { request, toolCallResults: known, tools } = this.props;
    const calls = toolCalls.map(({ callId, name, input }) =>
      toToolCall({ id: callId, name, input: JSON.stringify(input) }),
    );
    return (
      <Chunk flexGrow={3}>
        <AssistantMessage toolCalls={calls}>{response}</AssistantMessage>
        {toolCalls.map((call) => (
          <AnyToolCall
            call={call}
            invocationToken={request.toolInvocationToken}
            result={Object.hasOwn(known, call.callId) ? known[call.callId] : undefined}
            tool={tools?.find(({ name }) => name === call.name)}
            flexGrow={1}
          />
        ))}
      </Chunk>
    );
  }
}

/** A `ToolCall` that also runs ad hoc tools. */
class AnyToolCall extends PromptElement<
  IToolCallElementProps & { tool?: vscode.LanguageModelChatTool }
> {
  async render(_state: void, sizing: PromptSizing): Promise<PromptPiece> {
    const { call, invocationToken, tool } = this.props;
    let { result } = this.props;
    if (!result && tool && isAdHocTool(tool)) {
      const countTokens = async (text: string): Promise<number> => sizing.countTokens(text);
      result = await tool.invoke({
        input: call.input,
        toolInvocationToken: invocationToken,
        tokenizationOptions: { tokenBudget: sizing.tokenBudget, countTokens },
      });
    }
    return <ToolCall call={call} invocationToken={invocationToken} result={result} />;
  }
}
