import type * as vscode from 'vscode';
import { isObject } from '../util/json';
import {
  LanguageModelPromptTsxPart,
  LanguageModelTextPart,
  LanguageModelToolResult,
  MID,
} from './vscode/languageModel';

const MID_REGEXP = 2;

/**
 * A result as a later turn finds it in history. Metadata goes through JSON, from which only the
 * classes of tool results are revived, and a cycle or a BigInt loses all of it.
 */
export function throughHistory({ metadata, ...rest }: vscode.ChatResult): vscode.ChatResult {
  let json: string | undefined;
  try {
    json = JSON.stringify(metadata);
  } catch {
    return rest;
  }
  return json
    ? { ...rest, metadata: JSON.parse(json, revive) as vscode.ChatResult['metadata'] }
    : rest;
}

function revive(_key: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  switch (value.$mid) {
    case MID.toolResult:
      return new LanguageModelToolResult(value.content as unknown[]);
    case MID.textPart:
      return new LanguageModelTextPart(value.value as string);
    case MID.promptTsxPart:
      return new LanguageModelPromptTsxPart(value.value);
    case MID_REGEXP:
      try {
        new RegExp(value.source as string, value.flags as string);
        return value;
      } catch (cause) {
        throw new Error('VS Code could not load this chat again: its metadata has a "$mid" key.', {
          cause,
        });
      }
    default:
      return value;
  }
}
