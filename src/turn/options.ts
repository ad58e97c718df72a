import type { PromptElement } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { InspectionEvent, Observer } from 'xstate';
import type { ElementAndProps, PromptElementAndProps } from '../prompt/participant';
import type { Budget } from './services/BudgetMeter';
import type { TurnEvent } from './observers/turnEvents';
import type { Tracer } from './observers/Spans';
import type { CustomState } from '../states/defineState';
import type { AdHocChatTool } from '../tools/tool';

/**
 * The options of `sendChatParticipantRequest`. All are optional. A wrong value rejects `result`
 * with a `TypeError` that names the option. An unknown option is ignored, with a warning that
 * gives the nearest name.
 */
export interface ChatHandlerOptions<T extends Pick<PromptElement, 'props'> = PromptElement> {
  /**
   * The participant's instructions: a string, or a prompt-tsx element that yields messages and is
   * rendered again for every request.
   */
  prompt?: string | PromptElementAndProps<T>;
  /** Default: `request.model`, the one that the user picked. */
  model?: vscode.LanguageModelChat;
  /**
   * Entries of `vscode.lm.tools`, and ad hoc tools with an `invoke` of their own. Each `#tool` in
   * the question forces that tool for one request, in order, and offers it for the whole turn,
   * even if it is not listed here. A set such as `#search` is offered, and not forced. A model
   * whose capabilities deny tools gets none, with a note, so a provider must declare
   * `toolCalling`.
   */
  tools?: ReadonlyArray<vscode.LanguageModelChatTool | AdHocChatTool<object>>;
  /** Shown to the user when VS Code asks for consent to use the model. */
  requestJustification?: string;
  /** What to write to the participant's stream. */
  responseStreamOptions?: {
    stream: vscode.ChatResponseStream;
    /** Report the references that were sent to the model, once each. Default: false. */
    references?: boolean;
    /**
     * Write the model's text as it comes, and the message of a pause or a limit. Without it, write
     * the returned `stream` to the chat yourself; a pause then has no links. Default: false.
     */
    responseText?: boolean;
    /** Show progress lines for ad hoc tools and for waits before a retry. Default: true. */
    progress?: boolean;
  };
  /**
   * Pass `context.extensionMode`. In `Development`, the response starts with a link to a trace of
   * the turn. With no stream, the link goes to the console.
   */
  extensionMode?: vscode.ExtensionMode;
  /** Rounds of tool calls or redirects, after which one last request asks for an answer. Default: 25. */
  maxRounds?: number;
  /** The participant's name, as typed after `@`. With it, a pause has links that outlast a reload. */
  participant?: string;
  /** States of your own, made with `defineState`. Those before one state run in array order. */
  states?: readonly CustomState[];
  /** XState's inspection callback or observer. It gets no prompt text and no tool payloads. */
  inspect?: ((event: InspectionEvent) => void) | Observer<InspectionEvent>;
  /**
   * How a failed turn ends. `throw` rejects. `result` resolves with `errorDetails` and the record.
   * The default, `auto`, rejects until a tool has started, and resolves after that, because VS Code
   * drops the metadata of a handler that throws.
   */
  errorMode?: 'auto' | 'throw' | 'result';
  /** How often one request is retried after a passing fault of the provider. Default: 2. */
  retries?: number;
  /**
   * How long a response may be silent before it is cancelled and retried. It also limits counting
   * tokens and reading each attachment, but not the wait for the user's consent. Default: five
   * minutes.
   */
  stallTimeoutMs?: number;
  /**
   * A lower limit than the model's own on the tokens of a request. Default: the model's, or the
   * context size that the user picked.
   */
  maxInputTokens?: number;
  /** Limits on calls, tokens and time, sub-agents included. The outcome is then `roundLimit`. */
  budget?: Budget;
  /** Whether to offer `read_more` and `find_tools` when they are needed. Default: true. */
  builtInTools?: boolean;
  /**
   * Gets the text of each response as it comes, and yields what is shown and stored in its place.
   * If the response breaks off, what it still holds is dropped. It then starts again with the
   * text so far, and what it yields for that is not shown twice. If it throws, the turn fails,
   * and its error is kept only as the `cause`. It doesn't see the input of calls, nor reasoning.
   */
  transformText?: (text: AsyncIterable<string>) => AsyncIterable<string>;
  /**
   * An OpenTelemetry tracer. By the conventions for generative AI, the turn is an `invoke_agent`
   * span under the active one, each request a `chat` span, and each call that runs an
   * `execute_tool` span. They hold usage and no content. One that fails has the fault's kind, the
   * call's status or `cancelled` as its `error.type`.
   */
  tracer?: Tracer;
  /**
   * Hears what happens in the turn as it happens, for live UI or telemetry. It gets only what redaction
   * has let through. If it throws, the turn goes on. Of a sub-agent, it hears only the usage.
   */
  onEvent?: (event: TurnEvent) => void;
  /**
   * Gets a line for each event, with names and sizes but no content. Text is logged at the level
   * `debug`, and all else at `info`.
   */
  log?: vscode.LogOutputChannel;
  /** How long one tool call may take, with any wait for confirmation. Default: no limit. */
  toolTimeoutMs?: number;
  /** How many calls of a round run at once. Default: all. */
  toolConcurrency?: number;
  /** Above this size, the results in the stored record shrink. Default: 512 KB. */
  maxRecordBytes?: number;
  /** Replaces the built-in guidance on using tools, sent only with tools. `false` removes it. */
  instructions?: string | false;
  /** Passed to the model as they are. */
  modelOptions?: Record<string, unknown>;
}

/** The options, in a form from which the compiler infers the props of the participant's element. */
export type OptionsFor<Props> = Omit<ChatHandlerOptions, 'prompt'> & {
  /** The participant's instructions: a string, or a prompt-tsx element that yields messages. */
  prompt?: string | ElementAndProps<Props>;
};

/** What `sendChatParticipantRequest` returns. Use either, both, or leave `stream` early. */
export interface ChatHandlerResult {
  /** Return this from the handler: it holds the record, from which later turns replay this one. */
  result: Promise<vscode.ChatResult>;
  /**
   * The model's text and the tools' results, as they come. It throws exactly when `result` rejects.
   * While 16 million characters of results wait unread, further results are replaced by a note.
   */
  stream: AsyncIterable<vscode.LanguageModelTextPart | vscode.LanguageModelToolResult>;
}
