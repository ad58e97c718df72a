import { badge, facts, html, preview, type Html } from './html';
import { getStatus, type PageTurn } from './PageTurn';

export const getTitle = ({ title }: PageTurn): string => preview(title.trim()) || '(no question)';

/** The list of turns, newest first. A version changes whenever its turn may have. */
export function listPart(turns: readonly PageTurn[]): Html {
  return html`${turns.toReversed().map((turn) => {
    const { id, running, record, resumptions } = turn;
    const status = getStatus(turn);
    const last = resumptions?.at(-1);
    // A resumed turn is listed beside the one that paused, and has its question.
    const began = record.transitions[last?.turn ? last.step : 0]?.at;
    return html`<li role="option" id="turn-${id}" data-turn="${id}" data-version="${running ? Date.now() : status}">
<span class="title" title="${getTitle(turn)}">${getTitle(turn)}</span>
<span class="muted"><b>#${id}</b> <time data-at="${began}"></time></span>${badge(status)}
${last && html`<span class="gist">${facts(last.turn && `continues #${last.turn}`, `after "${preview(last.choice)}"`)}</span>`}</li>`;
  })}`;
}
