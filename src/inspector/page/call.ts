import type { RecordedCall, RecordedRound } from '../../record/format';
import { callStatus } from './atStep';
import { badge, duration, facts, field, html, link, plural, pre, prettyJson } from './html';
import { usageText, type Content, type Html } from './html';
import { thumbnail } from './image';
import { findInnerTurns, getStatus, type PageTurn } from './PageTurn';

/** The calls of a round, or those of them that have these ids. */
export function callsView(turn: PageTurn, round?: RecordedRound, ids?: readonly string[]): Content {
  const inners = findInnerTurns(turn);
  return round?.calls.map(
    (call) => (!ids || ids.includes(call.id)) && callView(turn, round, call, inners),
  );
}

function callView(
  turn: PageTurn,
  round: RecordedRound,
  call: RecordedCall,
  inners: PageTurn[],
): Html {
  const { id, name, input, originalInput, result, images, allowed } = call;
  const status = callStatus(turn, round, call);
  const hasEnded = !['pending', 'running', 'waiting'].includes(status);
  const inner = inners.find(({ outer }) => outer!.call === call);
  return html`<section class="call"><h3>${name} ${badge(status)} ${allowed && badge('allowed')}
<span class="muted">${facts(id, hasEnded && call.duration !== undefined && duration(call.duration))}</span></h3>${[
    inner && innerLink(inner, "Open the sub-agent's turn"),
    originalInput !== undefined && field('Input from the model', prettyJson(originalInput)),
    field('Input', prettyJson(input)),
    hasEnded && field('Result', pre(result)),
    images?.map(thumbnail),
  ]}</section>`;
}

export function innerLink(inner: PageTurn, text: string): Html {
  const { transitions, usage } = inner.record;
  return html`<p>${link(`${text} →`, inner.id)} ${badge(getStatus(inner))}
<span class="muted">${facts(plural(transitions.length, 'step'), usage && usageText(usage))}</span></p>`;
}
