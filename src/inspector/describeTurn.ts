import type { RecordedCall } from '../record/format';
import { compact } from '../util/collections';
import { parseJson } from '../util/json';
import { describeStep } from './describeStep';
import { toFlow } from './flow';
import { duration, facts, plural, preview, usageText } from './format';
import type { Field, Link, ListedTurn, PageCall, PageTurn } from './protocol';
import { findInnerTurns, type TracedTurn } from './TracedTurn';

const isAsking = ({ record }: TracedTurn): boolean => record.transitions.at(-1)?.to === '$ask';

function getStatus(turn: TracedTurn): string {
  if (turn.running) return isAsking(turn) ? 'waiting' : 'running';
  if (turn.next) return turn.next.continues ? 'continued' : 'dropped';
  return turn.record.outcome;
}

export function listTurn(turn: TracedTurn): ListedTurn {
  const last = turn.resumptions?.at(-1);
  return {
    id: turn.id,
    title: preview(turn.title.trim()) || '(no question)',
    status: getStatus(turn),
    isRunning: !!turn.running,
    // A resumed turn is listed beside the one that paused, and has its question.
    startedAt: turn.record.transitions[last?.turn ? last.step : 0]?.at,
    sequel:
      last && facts(last.turn && `continues #${last.turn}`, `after "${preview(last.choice)}"`),
  };
}

export function describeTurn(turn: TracedTurn): PageTurn {
  const { record, outer, next } = turn;
  const { transitions, rounds, faults = [], usage } = record;
  const inners = findInnerTurns(turn);
  const recorded = rounds.flatMap((round) => round.calls);
  const calls = recorded.map((call) => describeCall(turn, call, inners));
  const steps = transitions.map((_, step) => describeStep({ ...turn, calls, inners }, step));
  const models = [...rounds, ...faults].sort((a, b) => a.step - b.step).map(({ model }) => model);
  const earlier = turn.resumptions?.at(-1)?.turn;
  const onward = next?.continues
    ? `Goes on in turn ${next.id} →`
    : `Not answered: turn ${next?.id} asked something else →`;
  return {
    ...listTurn(turn),
    facts: facts(
      plural(transitions.filter(({ to }) => to === 'request').length, 'request'),
      plural(calls.length, 'tool call'),
      faults.length && plural(faults.length, 'fault'),
      duration(steps.reduce((sum, { ms = 0 }) => sum + ms, 0)),
      usage && usageText(usage),
      compact(...new Set(models)).join(', '),
    ),
    links: compact<Link>(
      outer && { text: `← Inside: ${outer.turn.title}`, turn: outer.turn.id, step: outer.step },
      earlier && { text: `← Continues turn ${earlier}`, turn: earlier },
      record.resumed && { text: 'It continues a turn whose earlier steps are not here.' },
      next && { text: onward, turn: next.id },
    ),
    chart: toFlow(turn.states, transitions),
    steps,
    calls,
  };
}

function describeCall(turn: TracedTurn, call: RecordedCall, inners: TracedTurn[]): PageCall {
  const { id, name, input, originalInput, result, images, allowed, duration: ms } = call;
  const inner = inners.find(({ outer }) => outer!.call === call);
  // The record of a running turn has a call with no result yet as if the turn had been stopped.
  const isOpen = turn.running && ['cancelled', 'unknown'].includes(call.status);
  const open = ms !== undefined ? 'running' : isAsking(turn) ? 'waiting' : 'pending';
  const status = isOpen ? open : call.status.replace('unknown', 'may have run');
  const ranBefore = !!call.earlierRuns?.length;
  return {
    id,
    name,
    images,
    ms: isOpen ? undefined : ms,
    marks: compact(
      status,
      allowed && 'allowed',
      inner && 'sub-agent',
      ranBefore && 'started before',
    ),
    fields: compact<Field>(
      originalInput !== undefined && ['Input from the model', indentJson(originalInput)],
      ['Input', indentJson(input)],
      !isOpen && status !== 'waiting' && ['Result', result],
    ),
    inner: inner && { text: "Open the sub-agent's turn →", turn: inner.id },
  };
}

const indentJson = (json: string): string => JSON.stringify(parseJson(json), null, 2) ?? json;
