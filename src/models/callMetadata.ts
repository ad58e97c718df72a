// Gemini signs a call itself, and VS Code's part has no place for that. The signatures are kept
// here and not in the model, since an author may make the model anew for each turn.
import type { AiSdkModel, ByProvider } from './specification';

const MAX_CALLS = 2000;

const byCall = new Map<string, ByProvider>();

const toKey = ({ provider, modelId }: AiSdkModel, callId: string): string =>
  [provider, modelId, callId].join('\n');

export const getCallMetadata = (model: AiSdkModel, callId: string): ByProvider | undefined =>
  byCall.get(toKey(model, callId));

export function setCallMetadata(
  model: AiSdkModel,
  callId: string,
  metadata: ByProvider = {},
): void {
  const key = toKey(model, callId);
  byCall.delete(key);
  // With its `itemId`, OpenAI would want the reasoning that led to a call, also in later turns.
  const kept = Object.entries(metadata).filter(([, fields]) => !fields?.itemId);
  if (kept.length) byCall.set(key, Object.fromEntries(kept));
  if (byCall.size > MAX_CALLS) byCall.delete(byCall.keys().next().value!);
}
