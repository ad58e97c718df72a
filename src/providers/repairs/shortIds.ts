import vscode = require('vscode');
import { refusal } from '../ErrorPattern';
import { isCall, isResult, mapParts, shortCallId } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

/** Mistral's rule, also in vLLM when it serves Mistral's models. */
export const shortIds: RepairDefinition = {
  name: 'shortIds',
  description: 'have call ids of nine characters',
  errors: [refusal(/tool.?call.?ids?\b.{0,160}(length of 9|length 9|9 (alphanumeric|char))/)],
  apply: (request) =>
    mapParts(request, (part) => {
      if (!isCall(part) && !isResult(part)) return part;
      const id = shortCallId(part.callId);
      if (id === part.callId) return part;
      return isCall(part)
        ? new vscode.LanguageModelToolCallPart(id, part.name, part.input)
        : new vscode.LanguageModelToolResultPart(id, part.content);
    }),
  overhead: { perCall: 16 },
};
