import type { Verdict } from '../../state/events';
import { pendingCalls, type OpenCall } from '../../state/TurnState';
import { validateToolInput } from '../../tools/schema/validateToolInput';
import type { TurnStore } from '../../state/TurnStore';
import type { TurnTools } from '../services/TurnTools';
import type { Exchange } from '../services/Exchange';

export interface VetDeps {
  store: TurnStore;
  tools: TurnTools;
  exchange: Exchange;
}

/**
 * Mends the pending calls, and finds those that cannot run. This comes before any custom state sees
 * them, so that what is approved is what runs.
 *
 * @param by The state whose decision has changed calls or tools.
 */
export function vetCalls(turn: VetDeps, by?: string): Promise<void> {
  return vetEach(turn, (call) => vet(turn, call), by);
}

/** After a pause the tools may be others. No call that waited may change, or begin to be valid. */
export function vetWaitingCalls(turn: VetDeps): Promise<void> {
  return vetEach(turn, async (call) => {
    const { input, refusal } = call.refusal ? call : await vet(turn, call);
    if (input === call.input) return { input, refusal };
    const result = 'The tool was not run, as its schema changed while the call waited.';
    return { input: call.input, refusal: { status: 'invalid', result } };
  });
}

async function vetEach(
  turn: VetDeps,
  judge: (call: OpenCall) => Promise<Verdict>,
  by?: string,
): Promise<void> {
  const verdicts: Record<string, Verdict> = {};
  const calls = pendingCalls(turn.store.state);
  for (const call of calls) {
    verdicts[call.id] = await judge(call);
  }
  const isNews = ({ id, input, refusal }: OpenCall): boolean =>
    verdicts[id]!.input !== input || verdicts[id]!.refusal !== refusal;
  if (calls.some(isNews)) turn.store.dispatch({ type: 'vetted', verdicts, by });
}

async function vet({ tools, exchange }: VetDeps, call: OpenCall): Promise<Verdict> {
  const toolset = tools.current;
  const tool = toolset.get(call.name);
  if (!tool) {
    const known = exchange.rendered?.offered.filter(({ name }) =>
      toolset.get(toolset.ownName(name)),
    );
    const names = (known ?? toolset.tools).map(({ name }) => name).join(', ') || 'none';
    const result = `The tool ${call.name} is not available. Available tools: ${names}.`;
    return { input: call.input, refusal: { status: 'unavailable', result } };
  }
  const { input, problem } = await validateToolInput(tool, call.input);
  return { input, refusal: problem ? { status: 'invalid', result: problem } : undefined };
}
