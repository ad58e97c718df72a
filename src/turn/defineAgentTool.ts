import type * as vscode from 'vscode';
import { findCaller, findParent, presumeParent } from './findParent';
import type { TurnRecord } from '../record/format';
import { isBlank } from '../util/markdown';
import { defineTool } from '../tools/defineTool';
import { INNER_TOOLS, type AdHocChatTool } from '../tools/tool';
import { splitTraits, type ToolTraits } from '../tools/traits';
import { checkOptions } from './checkOptions';
import { runChatlessTurn, type RunTurnOptions } from './runTurn';

interface AgentDefinition<Props>
  extends
    Omit<RunTurnOptions<unknown, Props>, 'model' | 'question' | 'token'>,
    ToolTraits<{
      task: string;
    }> {
  name: string;
  /** Tells the outer model what the agent can do, and when to use it. */
  description: string;
  /** Default: the outer turn's, or with no outer turn what `selectModel` picks. */
  model?: vscode.LanguageModelChat;
}

/**
 * A tool that runs a turn of its own, whose rounds stay out of the outer window. The outer turn's
 * approvals, redactions, budget and Stop all reach into it. It can also be given to `registerTools`.
 * With no outer turn, approval of its own tools is asked in a dialog.
 *
 * Its input is `{ task }`, and its result is its answer, or its `output` as JSON. With no answer, the
 * call fails. The user sees its progress lines, and none of its text. The outer turn's states before
 * `invokeTools` run after its own, with the outer `request` and `data`. They may narrow its tools,
 * but not add any, or choose its model. Its record is at `calls[].record`.
 *
 * @example
 * const research = defineAgentTool({ name: 'research', description: 'Looks into a question.', tools });
 */
export function defineAgentTool<Props>(definition: AgentDefinition<Props>): AdHocChatTool<object> {
  const [traits, rest] = splitTraits<{ task: string }, typeof definition>(definition);
  const { name, description, output, attachments, history, ...options } = rest;
  checkOptions(options);
  const task = {
    type: 'string',
    description: 'All that the agent must know. It cannot see this chat.',
  };
  const tool = defineTool<{ task: string }>({
    ...traits,
    name,
    description,
    inputSchema: { type: 'object', properties: { task }, required: ['task'] },
    async invoke({ input, toolInvocationToken }, token) {
      const parent = findParent(token) ?? findCaller(name, input.task) ?? presumeParent();
      const all = { ...options, output, attachments, history, token, question: input.task };
      const result = await runChatlessTurn(all, { parent, agent: name, toolInvocationToken });
      if (output) return JSON.stringify(result.output) ?? '';
      const lack = explainNoAnswer(result.record, result.text);
      if (lack) throw new Error(`The agent ended with no answer, as ${lack}`);
      return result.text;
    },
  });
  return Object.assign(tool, { [INNER_TOOLS]: options.tools });
}

function explainNoAnswer({ outcome, limit, rounds }: TurnRecord, text: string): string | undefined {
  if (outcome === 'ended') return `a state ended its turn: ${rounds.at(-1)!.text}`;
  if (!isBlank(text) && !rounds.at(-1)!.calls.length && limit !== 'ms') return undefined;
  return limit ? `it reached its limit (${limit}).` : 'its model gave none.';
}
