import vscode = require('vscode');
import { stepOf } from '../../state/TurnState';
import { diagnose } from '../../providers/faults';
import { thinkingOptions } from '../../providers/thinking';
import { modelFault, type FaultDeps } from './faults';
import type { TurnHistory } from '../services/TurnHistory';
import type { Exchange, RenderedRequest } from '../services/Exchange';

export interface RequestDeps extends FaultDeps {
  history: TurnHistory;
  options: { requestJustification?: string; modelOptions?: Record<string, unknown> };
  trace?: { addRequest(step: number, request: RenderedRequest): void };
  send(
    model: vscode.LanguageModelChat,
    ...request: Required<Parameters<vscode.LanguageModelChat['sendRequest']>>
  ): PromiseLike<Pick<vscode.LanguageModelChatResponse, 'stream'>>;
}

/** The `request` state: sends the rendered request. A retry sends the same one again. */
export async function request(turn: RequestDeps): Promise<void> {
  const { model, prompt, dialect, tools, forced } = turn.exchange.rendered!;
  const { requestJustification: justification, modelOptions } = turn.options;
  const options: vscode.LanguageModelChatRequestOptions = {
    justification,
    ...(modelOptions && { modelOptions }),
    // Signatures are of use only beside calls.
    ...(tools.length > 0 && { tools: [...tools], ...thinkingOptions() }),
    ...(forced && !dialect.asksInWords && { toolMode: vscode.LanguageModelChatToolMode.Required }),
  };
  const { end, turns } = prompt.leftOut;
  turn.store.dispatch({
    type: 'requested',
    model: String(model.id),
    vendor: String(model.vendor),
    tokens: prompt.estimatedTokens,
    history: end ? { sent: turn.history.entries.length - end, leftOut: turns } : undefined,
    references: prompt.references(),
  });
  turn.trace?.addRequest(stepOf(turn.store.state), turn.exchange.rendered!);
  turn.signal.throwIfAborted();

  // Each request has a token of its own, so that one that stalls can be cancelled alone.
  turn.exchange.response?.source.dispose();
  const response = (turn.exchange.response = {
    source: new vscode.CancellationTokenSource(),
  } as Response);
  try {
    const { send } = turn;
    response.stream = (await send(model, prompt.messages(), options, response.source.token)).stream;
  } catch (error) {
    // VS Code rejects with something that is no Error when it cannot decode an image.
    const diagnosis = diagnose(error);
    const badImage = !(error instanceof Error) && diagnosis.kind === 'other';
    throw await modelFault(
      turn,
      error,
      badImage ? { ...diagnosis, repair: 'noImages' } : diagnosis,
    );
  }
}

type Response = NonNullable<Exchange['response']>;
