import type * as vscode from 'vscode';
import { wrapModels } from '../../hosts/wrapModels';
import { diagnose } from '../../providers/faults';
import type { CallCard } from '../../turn/TurnHost';
import { chatApi } from '../../util/chatApi';
import { toJson } from '../../util/json';
import { isUsableTool } from '../tools';
import type { ModelFault } from './notes';

type Model = vscode.LanguageModelChat;

/** What is known of one call of the handler. */
export class WatchedTurn {
  /** The library runs this turn, and reports its calls itself. */
  isReported = false;
  /** Why the last request failed, unless a record says so. */
  fault: ModelFault | undefined;
  /** By the model's id, which it may use again in its next response. */
  private readonly open = new Map<string, { call: CallCard; start: number }>();
  private count = 0;

  constructor(
    readonly id: string,
    private readonly onCall: (call: CallCard) => void,
  ) {}

  /** A call starts when it is in a response. */
  noteCall(part: unknown): void {
    if (!(part instanceof chatApi.LanguageModelToolCallPart) || this.isReported) return;
    const { callId, name, input } = part;
    const id = `${this.id}-${++this.count}`;
    const call: CallCard = { id, name, input: toJson(input), status: 'running' };
    this.open.set(callId, { call, start: Date.now() });
    this.onCall(call);
  }

  /** It ends when a request has its result. Whether it ran, failed or was refused, that doesn't say. */
  noteResults(messages: readonly vscode.LanguageModelChatMessage[]): void {
    const parts = this.open.size ? messages.flatMap<unknown>(({ content }) => content) : [];
    for (const part of parts.reverse()) {
      if (!(part instanceof chatApi.LanguageModelToolResultPart)) continue;
      const { call, start = 0 } = this.open.get(part.callId) ?? {};
      if (!call) continue;
      this.open.delete(part.callId);
      const result = part.content.map(readText).join('');
      this.onCall({ ...call, status: 'answered', result, duration: Date.now() - start });
    }
  }
}

/**
 * A handler that doesn't use this library reports neither its calls nor its model's faults, so the
 * view reads them from the model's traffic. It also keeps that model from the tools that can't work.
 */
export class ModelWatcher {
  turn: WatchedTurn | undefined;
  readonly wrap = wrapModels((...args) => this.sendRequest(...args));

  private async sendRequest(
    model: Model,
    ...[messages, options, token]: Parameters<Model['sendRequest']>
  ): Promise<vscode.LanguageModelChatResponse> {
    const turn = this.turn!;
    turn.fault = undefined;
    turn.noteResults(messages);
    const fail = (error: unknown): never => {
      if (!turn.isReported) turn.fault = { kind: diagnose(error).kind };
      throw error;
    };
    async function* watch<Part>(parts: AsyncIterable<Part>): AsyncIterable<Part> {
      try {
        for await (const part of parts) {
          turn.noteCall(part);
          yield part;
        }
      } catch (error) {
        fail(error);
      }
    }

    const sent = withUsableTools(options);
    const response = await model.sendRequest(messages, sent, token).then(undefined, fail);
    if (turn.isReported) return response;
    return {
      get stream() {
        return watch(response.stream);
      },
      get text() {
        return watch(response.text);
      },
    };
  }
}

function withUsableTools(
  options: vscode.LanguageModelChatRequestOptions | undefined,
): vscode.LanguageModelChatRequestOptions | undefined {
  const tools = options?.tools?.filter(isUsableTool);
  if (tools?.length === options?.tools?.length) return options;
  return { ...options, tools, toolMode: tools?.length ? options?.toolMode : undefined };
}

/** The text of a part of a result, which may be a tree that prompt-tsx has rendered. */
function readText(part: unknown): string {
  type Node = { value?: unknown; node?: unknown; text?: unknown; children?: unknown[] };
  if (typeof part === 'string') return part;
  const { value, node, text, children = [] } = (part ?? {}) as Node;
  return [value, node, text, ...children].filter(Boolean).map(readText).join('');
}
