import type { Transition } from '../../machines/transitions';
import { decided, type TurnRecord } from '../record/format';

/** The first transition in which a replay differs from its record. */
export interface ReplayDifference {
  /** Its index in `transitions`. */
  index: number;
  expected: Transition | undefined;
  actual: Transition | undefined;
  /** Both in words, with what the state before each decided or did. */
  message: string;
}

export function firstDifference(
  record: TurnRecord,
  replayed: TurnRecord,
): ReplayDifference | undefined {
  const length = Math.max(record.transitions.length, replayed.transitions.length);
  for (let index = 0; index < length; index++) {
    const [was, is] = [describe(record, index), describe(replayed, index)];
    if (was === is) continue;
    return {
      index,
      expected: record.transitions[index],
      actual: replayed.transitions[index],
      message: `Transition ${index} was ${was}, but is now ${is}.`,
    };
  }
  return undefined;
}

/** Approving a call and rejecting it take the same edge, so a transition includes its cause. */
function describe({ transitions, decisions, rounds }: TurnRecord, index: number): string {
  const transition = transitions[index];
  if (!transition) return 'absent';
  const { from, to, guard } = transition;
  const facts = guard ? [guard] : [];

  const decision = decisions?.find(({ step }) => step === index - 1);
  for (const [kind, value] of decision ? decided(decision) : []) {
    // Texts, data and model ids can change, or be shrunk in the record, with no change to the flow.
    facts.push(Array.isArray(value) || kind === 'goto' ? `${kind} ${String(value)}` : kind);
  }
  if (from === 'invokeTools' && to !== 'cancelled') {
    const calls = rounds.findLast(({ step }) => step < index)?.calls ?? [];
    facts.push(...calls.map(({ name, status }) => `${name} ${status}`));
  }
  return `${from ?? 'start'} → ${to}${facts.length ? ` (${facts.join('; ')})` : ''}`;
}
