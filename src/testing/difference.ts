import type { Transition } from '../../machines/transitions';
import { getDecisionEntries, type TurnRecord } from '../record/format';

/** The first transition in which a replay differs from its record. */
export interface ReplayDifference {
  /** Its index in `transitions`. */
  index: number;
  /** The record's transition, unless the record ends sooner. */
  expected: Transition | undefined;
  /** The replay's transition, unless the replay ended sooner. */
  actual: Transition | undefined;
  /** Both in words, with what the state before each decided or did. */
  message: string;
}

export function firstDifference(
  record: TurnRecord,
  replayed: TurnRecord,
): ReplayDifference | undefined {
  const [expected, actual] = [comparable(record), comparable(replayed)];
  for (let i = 0; i < Math.max(expected.length, actual.length); i++) {
    const [was, is] = [
      describe(record, expected[i], record),
      describe(replayed, actual[i], record),
    ];
    if (was === is) continue;
    const index = expected[i]?.index ?? record.transitions.length;
    return {
      index,
      expected: record.transitions[index],
      actual: replayed.transitions[actual[i]?.index ?? -1],
      message: `Transition ${index} was ${was}, but is now ${is}.`,
    };
  }
  return undefined;
}

type Indexed = Transition & { index: number };

/**
 * The transitions without the detours that change nothing of the flow: through `$ask` and back,
 * through `$resume`, and through a render on the way to `request`. Records differ in these by their
 * release, and a replay by how long a person took.
 */
function comparable({ transitions }: TurnRecord): Indexed[] {
  const kept: Indexed[] = [];
  for (const [index, transition] of transitions.entries()) {
    const last = kept.at(-1);
    const next = { ...transition, index };
    const isRender = ['isStale', 'canRepair'].includes(last?.guard ?? '') && next.to === 'request';
    if (last?.to === '$ask' && next.to === last.from) kept.pop();
    else if (last && (isRender || last.to === '$resume')) {
      kept.splice(-1, 1, { ...last, to: next.to });
    } else kept.push(next.to === '$rebuild' ? { ...next, to: 'rerender' } : next);
  }
  return kept.map((one) =>
    one.to === 'request' && one.guard !== 'canRepair' ? { ...one, guard: undefined } : one,
  );
}

/** Approving a call and rejecting it take the same edge, so a transition includes its cause. */
function describe(
  { decisions, rounds }: TurnRecord,
  transition: Indexed | undefined,
  recorded: TurnRecord,
): string {
  if (!transition) return 'absent';
  const { from, to, event, guard, index } = transition;
  const facts = guard ? [guard] : [];

  const decision = decisions?.find(({ step }) => step === index - 1);
  for (const [kind, value] of decision ? getDecisionEntries(decision) : []) {
    if (kind === 'allow' || kind === 'note' || kind === 'data') continue;
    // A replay gets the results as they were rewritten, and may find nothing more to do with them.
    if (
      kind === 'rewrite' &&
      (value as string[]).every((id) => wasRewritten(recorded, decision!.state, id))
    ) {
      continue;
    }
    // Texts and model ids can change, or be shrunk in the record, with no change to the flow.
    facts.push(Array.isArray(value) || kind === 'goto' ? `${kind} ${String(value)}` : kind);
  }
  // Which calls had finished when a turn was stopped is a matter of time, and a replay takes none.
  if (from === 'invokeTools' && to !== 'cancelled' && event !== 'timeUp') {
    const calls = rounds.findLast(({ step }) => step < index)?.calls ?? [];
    facts.push(...calls.map(({ name, status }) => `${name} ${status}`));
  }
  return `${from ?? 'start'} → ${to}${facts.length ? ` (${facts.join('; ')})` : ''}`;
}

export const wasRewritten = ({ decisions = [] }: TurnRecord, state: string, id: string): boolean =>
  decisions.some((decision) => decision.state === state && decision.rewrite?.includes(id));
