// Repairs for providers that refuse tools, a forced call, or the ids of calls.
import vscode = require('vscode');
import { chatApi } from '../../util/chatApi';
import { MESSAGE_TOKENS } from '../costs';
import { refusedWith } from '../errorPatterns';
import { appendUserText, callsAsText, isCall, isResult, mapParts, shortCallId } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

const NO_TOOLS = 'Whatever is said of tools below, you can call none. Answer with what you have.';

/** The model has no template for tools, or its server was started without the flag for them. */
export const noTools: RepairDefinition = {
  description: 'offer no tools',
  errors: refusedWith(
    /tools param requires|Unsupported param: tools|requires --enable-auto-tool-choice/,
    /(not|n't|that) support (tools\b|tool[ _](use|call(ing|s\b))|function[ _]call(ing|s\b))/,
    /\b(tools|tool[ _](use|calling)|(?<!forced )function[ _]call(ing)?)\W? (is |are )?(currently )?not (supported|enabled)/,
  ),
  apply(request) {
    if (!request.tools.length) return request;
    const messages = [
      chatApi.LanguageModelChatMessage.User(NO_TOOLS),
      ...callsAsText(request.messages),
    ];
    return { messages, tools: [], forced: false };
  },
  overhead: { perRequest: MESSAGE_TOKENS + NO_TOOLS.length, perCall: 48 },
  warning: ({ name }) =>
    vscode.l10n.t(
      '{0} takes no tools, so it answers without them. Choose a model that supports tools, or turn them on in its server (--jinja for llama.cpp, --enable-auto-tool-choice for vLLM).',
      name,
    ),
};

/** Many models cannot be forced to call a tool while they reason, and some servers cannot at all. */
export const asksInWords: RepairDefinition = {
  description: 'ask for a tool in words',
  errors: refusedWith(
    /tool[_ ]choice.{0,100}(forces|requires|support|incompatible|not allowed|must be)|(support|invalid).{0,60}tool[_ ]choice/,
    /forced (function|tool) (calling|use).{0,80}support/,
  ),
  apply: (request) =>
    request.forced
      ? appendUserText(
          { ...request, forced: false },
          `Call the tool ${request.tools[0]!.name} now.`,
        )
      : request,
  overhead: { perRequest: 48 },
};

/** Mistral's rule, also in vLLM when it serves Mistral's models. */
export const shortIds: RepairDefinition = {
  description: 'have call ids of nine characters',
  errors: refusedWith(/tool.?call.?ids?\b.{0,160}(length of 9|length 9|9 (alphanumeric|char))/),
  apply: (request) =>
    mapParts(request, (part) => {
      if (!isCall(part) && !isResult(part)) return part;
      const id = shortCallId(part.callId);
      if (id === part.callId) return part;
      return isCall(part)
        ? new chatApi.LanguageModelToolCallPart(id, part.name, part.input)
        : new chatApi.LanguageModelToolResultPart(id, part.content);
    }),
  overhead: { perCall: 16 },
};
