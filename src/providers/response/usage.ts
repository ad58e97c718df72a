import { parseObject, isObject } from '../../util/json';
import { isDataPart } from '../hostParts';

interface Reported {
  input: number;
  output: number;
  cached?: number;
}

const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 0;

/** The figures in Copilot's last part of a response. They may be absent, or -1. */
export function readUsage(part: unknown): Reported | undefined {
  if (!isDataPart(part) || part.mimeType !== 'usage' || !ArrayBuffer.isView(part.data)) {
    return undefined;
  }
  const usage = parseObject(new TextDecoder().decode(part.data));
  const { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: details } = usage;
  // No request is empty, so an input of 0 is a provider's way of saying nothing.
  if (!isCount(input) || !input || !isCount(output)) return undefined;
  const cached = isObject(details) ? details.cached_tokens : undefined;
  return { input, output, ...(isCount(cached) && { cached }) };
}
