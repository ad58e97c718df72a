import vscode = require('vscode');
import { throwIfCancelled } from '../util/cancellation';
import { chatApi } from '../util/chatApi';
import { check, type Rule } from '../util/rules';
import { warnOnce } from '../util/warnings';
import { ledger } from '../tools/ApprovalLedger';
import { validateToolInput } from '../tools/schema/validateToolInput';
import { isTooLongForChat, showAsMarkdown, toShownCall, visible } from '../tools/showCall';
import { isAdHocTool, type AdHocChatTool } from '../tools/tool';
import { getCallTraits, registeredTools } from '../tools/traits';
import { runForCaller } from '../turn/findParent';
import { createManifestEntry, findDifferences } from './manifest';
import { withStatusProgress } from './withStatusProgress';

type Tool = AdHocChatTool<object>;

const TOOLS: Rule = [
  (tools) => Array.isArray(tools) && tools.every((tool) => tool?.name && isAdHocTool(tool)),
  'an array of tools from defineTool, defineAgentTool or defineParticipantTool',
];
const HOW_TO_DECLARE =
  'Run "npx chat-turn-machine manifest FILE" on the file that exports your tools, and reload the window.';

/**
 * Registers tools with VS Code, so that its agents and other extensions can call them. Their input is
 * checked and repaired as in a turn. `progress` is the line that the chat shows, `needsApproval` and
 * `describe` make VS Code's own confirmation, and `report` writes to the status bar.
 *
 * Each must be in `contributes.languageModelTools`, which `npx chat-turn-machine manifest` writes. If
 * one is missing, this throws and registers none. If one's description or schema differs there, it
 * warns in the console.
 *
 * @example
 * context.subscriptions.push(registerTools([ask, readFile, research]));
 */
export function registerTools(tools: readonly AdHocChatTool<object>[]): vscode.Disposable {
  check('registerTools: "tools"', tools, TOOLS);
  const names = tools.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new TypeError(`registerTools: two tools are named "${repeated}".`);
  checkManifest(tools);

  const registrations = tools.map((tool) => chatApi.lm.registerTool(tool.name, adapt(tool)));
  for (const tool of tools) registeredTools.set(tool.name, tool);
  return new vscode.Disposable(() => {
    for (const registration of registrations) registration.dispose();
    for (const tool of tools) {
      if (registeredTools.get(tool.name) === tool) registeredTools.delete(tool.name);
    }
  });
}

function checkManifest(tools: readonly Tool[]): void {
  const missing: string[] = [];
  for (const expected of tools.map(createManifestEntry)) {
    const declared = findDeclaration(expected.name);
    if (!declared) missing.push(`"${expected.name}"`);
    const fields = declared ? findDifferences(expected, declared) : [];
    if (!fields.length) continue;
    warnOnce(
      `The tool "${expected.name}" has another ${fields.join(' and ')} in package.json than in ` +
        `the code, and VS Code's agents go by package.json. ${HOW_TO_DECLARE}`,
    );
  }
  if (!missing.length) return;
  throw new Error(
    `registerTools: contributes.languageModelTools in package.json lacks ${missing.join(', ')}. ${HOW_TO_DECLARE}`,
  );
}

function findDeclaration(name: string): Parameters<typeof findDifferences>[1] | undefined {
  const listed = chatApi.lm.tools.find((tool) => tool.name === name);
  if (listed) return { modelDescription: listed.description, inputSchema: listed.inputSchema };
  // That list is empty early in a window's life, and may lack a tool whose `when` is false.
  return vscode.extensions.all
    .flatMap(({ packageJSON }) => packageJSON?.contributes?.languageModelTools ?? [])
    .find((entry) => entry?.name === name);
}

function adapt(tool: Tool): vscode.LanguageModelTool<object> {
  const validate = (input: unknown) => validateToolInput(tool, JSON.stringify(input ?? {}));
  const show = async (input: object) =>
    toShownCall({ name: tool.name, input }, await getCallTraits(tool, input));

  return {
    async prepareInvocation(options) {
      const { input: json, problem } = await validate(options.input);
      if (problem) return undefined;
      const input = JSON.parse(json) as object;
      const { title, progress, needsApproval } = await getCallTraits(tool, input);
      const invocationMessage = progress || undefined;
      const shown = needsApproval && (await show(input));
      // A call that is too long is asked about in a dialog, which can open all of it.
      if (!shown || isTooLongForChat(shown)) {
        // An earlier confirmation that the user refused must not count for this call.
        ledger.forgetConfirmations({ name: tool.name, input });
        return { invocationMessage };
      }

      ledger.expectConfirmation(shown);
      const question = vscode.l10n.t('Run the tool {0}?', visible(title ?? tool.name));
      const message = new vscode.MarkdownString(
        showAsMarkdown(shown, false) || vscode.l10n.t('It takes no input.'),
      );
      return { invocationMessage, confirmationMessages: { title: question, message } };
    },

    async invoke(options, token) {
      const { input: json, problem, warning } = await validate(options.input);
      if (problem) throw new Error(problem);
      if (warning) warnOnce(warning);
      const input = JSON.parse(json) as object;
      const { needsApproval } = await getCallTraits(tool, input);
      // The workspace may have changed while the user was reading, and Allow is for what they read.
      if (needsApproval && !ledger.takeConfirmation(await show(input))) {
        await ledger.admit(tool, { input });
        throwIfCancelled(token);
      }
      return withStatusProgress((report) => {
        const call = { ...options, input, report };
        return runForCaller({ name: tool.name, input: options.input }, token, () =>
          tool.invoke(needsApproval ? ledger.allow(tool, call) : call, token),
        );
      });
    },
  };
}
