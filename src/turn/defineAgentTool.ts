import type * as vscode from 'vscode';
import { findParent } from './findParent';
import type { TurnRecord } from '../record/format';
import { isBlank } from '../text/markdown';
import { defineTool } from '../tools/defineTool';
import { INNER_TOOLS } from '../tools/innerTools';
import type { AdHocChatTool } from '../tools/tool';
import { checkOptions } from './checkOptions';
import { runNamedTurn, type RunTurnOptions } from './runTurn';

interface AgentDefinition<Props> extends Omit<
  RunTurnOptions<unknown, Props>,
  'model' | 'question' | 'token'
> {
  name: string;
  /** Tells the outer model what the agent can do, and when to use it. */
  description: string;
  /** Default: the outer turn's. */
  model?: vscode.LanguageModelChat;
}

/**
 * A tool that runs a turn of its own, whose rounds stay out of the outer window. The outer turn's
 * approvals, redactions, budget and Stop all reach into it.
 *
 * @example
 * const research = defineAgentTool({ name: 'research', description: 'Looks into a question.', tools });
 */
export function defineAgentTool<Props>(definition: AgentDefinition<Props>): AdHocChatTool<object> {
  const { name, description, output, attachments, history, ...options } = definition;
  checkOptions(options);
  const task = {
    type: 'string',
    description: 'All that the agent must know. It cannot see this chat.',
  };
  const tool = defineTool<{ task: string }>({
    name,
    description,
    inputSchema: { type: 'object', properties: { task }, required: ['task'] },
    async invoke({ input }, token) {
      // Without the outer turn, its approvals could not apply.
      const outer = findParent(token)?.turn;
      if (!outer) {
        throw new Error(
          `The agent "${name}" runs only as an ad hoc tool of a turn, with the token that the turn gives it.`,
        );
      }
      const model = options.model ?? outer.models.current;
      const all = { ...options, model, output, attachments, history, token };
      const result = await runNamedTurn({ ...all, question: input.task }, name);
      if (output) return JSON.stringify(result.output) ?? '';
      const lack = whyNoAnswer(result.record, result.text);
      if (lack) throw new Error(`The agent ended with no answer, as ${lack}`);
      return result.text;
    },
  });
  return Object.assign(tool, { [INNER_TOOLS]: options.tools });
}

function whyNoAnswer({ outcome, limit, rounds }: TurnRecord, text: string): string | undefined {
  if (outcome === 'ended') return `a state ended its turn: ${rounds.at(-1)!.text}`;
  if (!isBlank(text) && !rounds.at(-1)!.calls.length && limit !== 'ms') return undefined;
  return limit ? `it reached its limit (${limit}).` : 'its model gave none.';
}
