import vscode = require('vscode');
import { MESSAGE_TOKENS } from '../costs';
import { refusal } from '../ErrorPattern';
import { callsAsText } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

const NO_TOOLS = 'Whatever is said of tools below, you can call none. Answer with what you have.';

/** The model has no template for tools, or its server was started without the flag for them. */
export const noTools: RepairDefinition = {
  name: 'noTools',
  description: 'offer no tools',
  errors: [
    refusal(
      /tools param requires|Unsupported param: tools|requires --enable-auto-tool-choice/,
      /(not|n't|that) support (tools\b|tool[ _](use|call(ing|s\b))|function[ _]call(ing|s\b))/,
      /\b(tools|tool[ _](use|calling)|(?<!forced )function[ _]call(ing)?)\W? (is |are )?(currently )?not (supported|enabled)/,
    ),
  ],
  apply(request) {
    if (!request.tools.length) return request;
    const messages = [
      vscode.LanguageModelChatMessage.User(NO_TOOLS),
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
