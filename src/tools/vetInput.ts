import { checkInput } from './checkInput';
import type { Tool } from './tool';

export async function vetInput(
  tool: Tool,
  input: string,
): Promise<{ input: string; problem?: string }> {
  let value: unknown;
  try {
    value = JSON.parse(input);
  } catch {
    // It is then refused as no object.
  }
  const problem = checkInput(value, tool.inputSchema ?? {})?.message;
  return { input, ...(problem && { problem }) };
}
