// The tools of a plan. Each run goes into the turn's log.
import * as vscode from 'vscode';
import { defineAgentTool } from '../../src';
import { PNG, result } from '../support/chat';

/** Every result has it when the plan has a state that redacts. */
export const SECRET = '¤secret¤';
export const NEEDS_APPROVAL = 'fs.write';

export const resultText = (stage, { text = '' }) => (stage.redacts ? SECRET + text + SECRET : text);

export function toolsOf(stage) {
  const { agents, manyTools } = stage.plan;
  const plain = ['read', NEEDS_APPROVAL].map((name) => toolOf(stage, name));
  const spare = Array.from({ length: manyTools ? 140 : 0 }, (_, i) => toolOf(stage, `spare_${i}`));
  return [...plain, ...(agents ? [agentOf(plain, 1)] : []), ...spare];
}

/** The last is one deeper than a turn allows. */
const agentOf = (tools, depth) =>
  defineAgentTool({
    name: 'agent',
    description: 'Works on a task.',
    tools: depth < 6 ? [...tools, agentOf(tools, depth + 1)] : tools,
    maxRounds: 2,
    modelOptions: { depth },
  });

const toolOf = (stage, name) => ({
  name,
  description: name.replace('_', ' '),
  inputSchema: { properties: { count: { type: 'number' } } },
  async invoke({ input }, token) {
    const { log } = stage;
    const run = {
      name,
      input,
      wasApproved: log.approved.has(input.serial),
      wasStopped: token.isCancellationRequested,
    };
    log.runs.push(run);
    stage.moment();
    const call = log.calls.get(input.serial) ?? {};
    const text = resultText(stage, call);
    if (call.does === 'hangs') await stage.hang();
    if (call.does === 'slow') await stage.sleep(10, token);
    // What a tool returns counts as finished once the turn has had a moment to take it.
    setImmediate(() => (run.finished = !token.isCancellationRequested && !log.stopped));
    if (call.does === 'throws') throw new Error(text);
    if (call.does === 'nothing') return undefined;
    return call.does === 'image'
      ? result(text, new vscode.LanguageModelDataPart(PNG, 'image/png'))
      : result(text);
  },
});
