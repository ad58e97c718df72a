import type { CustomNode } from '../../../machines/customStates';
import {
  decided,
  type RecordedDecision,
  type RecordedRound,
  type TurnRecord,
} from '../../record/format';
import { EXITS_NOTE } from '../diagram';
import type { TracedRequest } from '../TurnTrace';
import { chartSvg } from './chart';
import { badge, duration, html, plural, preview, type Html } from './html';

/** A turn as the page shows it. */
export interface PageTurn {
  id: number;
  title: string;
  record: TurnRecord;
  /** If so, the record's outcome means nothing yet. */
  running: boolean;
  states: readonly CustomNode[];
  /** A stored record doesn't have them. */
  requests?: readonly TracedRequest[];
}

const statusOf = ({ running, record }: PageTurn): string => (running ? 'running' : record.outcome);

/** The latest round at a step. */
export const roundAt = ({ rounds }: TurnRecord, step: number): RecordedRound | undefined =>
  rounds.findLast((round) => round.step <= step);

export const decisionAt = (record: TurnRecord, step: number): RecordedDecision | undefined =>
  record.decisions?.find((decision) => decision.step === step);

/** The time spent in the state that a step entered, once it has been left. */
export function timeAt({ transitions }: TurnRecord, step: number): number | undefined {
  const next = transitions[step + 1];
  return next && next.at - transitions[step]!.at;
}

/** The list of turns, newest first. A version changes whenever its turn does. */
export function turnsPart(turns: readonly PageTurn[]): Html {
  return html`
    ${turns.toReversed().map((turn) => {
      const { transitions, rounds } = turn.record;
      const latest = rounds.at(-1);
      const finished = latest?.calls.filter(({ status }) => status !== 'cancelled');
      const version = [
        transitions.length,
        latest?.text.length,
        finished?.length,
        turn.running,
      ].join();
      return html`
        <li role="option" id="turn-${turn.id}" data-turn="${turn.id}" data-version="${version}">
          <span class="title">${preview(turn.title)}</span>
          ${badge(statusOf(turn))}
        </li>
      `;
    })}
  `;
}

/** A turn's heading, chart and timeline, each for the element of the page that has its id. */
export function turnPart(turn: PageTurn): Html {
  const { record, running } = turn;
  const { transitions, rounds } = record;
  const calls = rounds.reduce((sum, round) => sum + round.calls.length, 0);
  const facts = [
    plural(transitions.filter(({ to }) => to === 'request').length, 'request'),
    plural(calls, 'tool call'),
    duration((transitions.at(-1)?.at ?? 0) - (transitions[0]?.at ?? 0)),
  ];
  const longest = transitions.reduce((max, _, step) => Math.max(max, timeAt(record, step) ?? 0), 1);

  const row = ({ from, to }: TurnRecord['transitions'][number], step: number): Html => {
    const time = timeAt(record, step);
    return html`
      <li
        role="option"
        id="step-${step}"
        data-step="${step}"
        data-from="${from ?? ''}"
        data-to="${to}"
      >
        <span class="index">${step + 1}</span>
        <span class="name">${to}</span>
        <span class="gist">${gistAt(record, step)}</span>
        <span class="time" style="--share: ${(time ?? 0) / longest}">
          ${time !== undefined && duration(time)}
        </span>
      </li>
    `;
  };
  return html`
    <div data-for="summary">
      <h1>${preview(turn.title)}</h1>
      ${badge(statusOf(turn))}
      <span class="muted">${facts.join(' · ')}</span>
    </div>
    <div data-for="chart">
      ${chartSvg(turn.states, transitions, running)}
      <p class="muted">Dashed states are custom. Rare ways are drawn only once taken. ${EXITS_NOTE}</p>
    </div>
    <ol data-for="timeline">
      ${transitions.map(row)}
    </ol>
  `;
}

function gistAt(record: TurnRecord, step: number): string {
  const state = record.transitions[step]!.to;
  const decision = decisionAt(record, step);
  if (decision) {
    return decided(decision)
      .map(([kind]) => kind)
      .join(', ');
  }
  if (state !== 'invokeTools' && state !== 'stream') return '';
  const round = roundAt(record, step);
  if (state === 'invokeTools') return round?.calls.map(({ name }) => name).join(', ') ?? '';
  if (round?.step !== step) return '';
  return preview(round.text) || (round.calls.length ? plural(round.calls.length, 'call') : '');
}
