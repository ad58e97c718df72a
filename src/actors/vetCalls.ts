import { pendingCalls, type OpenCall } from '../journal/TurnState';
import type { CallEnd } from '../record/format';
import { vetInput } from '../tools/vetInput';
import type { Turn } from './Turn';

/** Finds out which pending calls cannot run as they are. */
export async function vetCalls(turn: Turn): Promise<void> {
  const verdicts: Record<string, { refusal?: CallEnd }> = {};
  const calls = pendingCalls(turn.state);
  for (const call of calls) verdicts[call.id] = await vet(turn, call);
  if (calls.length) turn.append({ type: 'vetted', verdicts });
}

async function vet({ toolset }: Turn, { name, input }: OpenCall): Promise<{ refusal?: CallEnd }> {
  const offered = toolset.get(name);
  if (!offered) {
    const names = toolset.definitions.map((tool) => tool.name).join(', ') || 'none';
    const result = `The tool ${name} is not available. Available tools: ${names}.`;
    return { refusal: { status: 'unavailable', result } };
  }
  const { problem } = await vetInput(offered.tool, input);
  return problem ? { refusal: { status: 'invalid', result: problem } } : {};
}
