import type * as vscode from 'vscode';
import { throwIfCancelled } from '../util/cancellation';
import { setCallMetadata } from './callMetadata';
import { hideKeyInEvents } from './hideKey';
import { createNoKeyError, isKeyRefused, ProviderError, toProviderError } from './ProviderError';
import { convertRequest, type Request } from './request';
import { convertEvents } from './response';
import { checkModel, type AiSdkModel, type StreamEvent } from './specification';
import type { StoredKey } from './StoredKey';

export type CreateModel = (apiKey: string) => AiSdkModel | PromiseLike<AiSdkModel>;

/** Sends a request, and once more with a new key if the first is refused. A refusal is not billed. */
export async function* sendWithKey(
  createModel: CreateModel,
  stored: StoredKey,
  request: Request,
  token?: vscode.CancellationToken,
): AsyncGenerator<unknown> {
  let refusal: { key: string; error: ProviderError } | undefined;
  while (true) {
    const key = await stored.get(token, refusal?.key);
    throwIfCancelled(token);
    if (!key) throw refusal?.error ?? createNoKeyError();
    let hasBegun = false;
    try {
      const model = checkModel(await createSafely(createModel, key));
      for await (const part of send(model, request, token, key)) {
        hasBegun = true;
        yield part;
      }
      return;
    } catch (error) {
      if (refusal || hasBegun || !(error instanceof ProviderError && isKeyRefused(error))) {
        throw error;
      }
      refusal = { key, error };
    }
  }
}

async function createSafely(createModel: CreateModel, key: string): Promise<AiSdkModel> {
  try {
    return await createModel(key);
  } catch (error) {
    throw toProviderError(error, '', key);
  }
}

export async function* send(
  model: AiSdkModel,
  request: Request,
  token?: vscode.CancellationToken,
  key?: string,
): AsyncGenerator<unknown> {
  throwIfCancelled(token);
  const options = convertRequest(model, request);
  const controller = new AbortController();
  const listener = token?.onCancellationRequested(() => controller.abort());
  try {
    const { stream } = await model.doStream({
      ...options,
      abortSignal: controller.signal,
    } as never);
    yield* convertEvents(hideKeyInEvents(stream as AsyncIterable<StreamEvent>, key), {
      hasOwnLimit: request.modelOptions?.maxOutputTokens !== undefined,
      onCall: (id, metadata) => setCallMetadata(model, id, metadata),
    });
  } catch (error) {
    throwIfCancelled(token);
    throw toProviderError(error, model.modelId, key);
  } finally {
    listener?.dispose();
    controller.abort();
  }
}
