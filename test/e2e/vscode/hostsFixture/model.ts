import * as vscode from 'vscode';
import { createScriptedModel } from '../../../../src/testing/scriptedModel';

export const LONG_ANSWER = Array.from({ length: 2500 }, (_, i) => `Zeile ${i}: größer 🙂`).join(
  '\n',
);

/** It goes only by its request, so it knows of earlier turns what history gave it. */
function reply({ lines }) {
  const results = lines.flatMap((line) => /^user: \[result\] ([^]*)/.exec(line)?.[1] ?? []);
  const last = lines.at(-1);
  if (last.includes('[result]')) return `The tool said: ${results.at(-1)}`;
  if (last.includes('earlier')) return `Earlier results: ${results.join(', ') || 'none'}`;
  if (last.includes('long')) return LONG_ANSWER;
  const [, call, input = '{}'] = /Call (\w+)(?: (\{.*\}))?/.exec(last) ?? [];
  return call ? { call, input: JSON.parse(input) } : 'Nothing to do.';
}

export const model = createScriptedModel(reply, { check: false });

export const registerModel = () =>
  vscode.lm.registerLanguageModelChatProvider('hosts', {
    provideLanguageModelChatInformation: () => [
      {
        ...{ id: 'hosts', name: 'Hosts', family: 'hosts', version: '1' },
        ...{ maxInputTokens: 200_000, maxOutputTokens: 1000, isUserSelectable: true },
        capabilities: { toolCalling: true },
        isDefault: true,
      },
    ],
    async provideLanguageModelChatResponse(_model, messages, options, progress, token) {
      const { stream } = await model.sendRequest(messages, options, token);
      for await (const part of stream) progress.report(part);
    },
    provideTokenCount: (_model, text) => model.countTokens(text),
  });
