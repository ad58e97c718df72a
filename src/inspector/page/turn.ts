import { getDecisionEntries } from '../../record/format';
import { EXITS_NOTE } from '../diagram';
import { callsAt, callStatus, decisionsAt, faultAt, responseAt, timeAt } from './atStep';
import { chartSvg } from './chart';
import { badge, duration, facts, html, link, note, plural, preview, usageText } from './html';
import type { Content, Html } from './html';
import { getTitle } from './list';
import { getStatus, type PageTurn } from './PageTurn';

/** A turn's heading, chart and timeline, each for the element of the page that has its id. */
export function turnPart(turn: PageTurn): Html {
  const { transitions, rounds, faults = [], usage } = turn.record;
  // The wait for the user's choice is no time that the turn took.
  const times = transitions.map((_, step) =>
    transitions[step + 1]?.from === null ? undefined : timeAt(turn, step),
  );
  const longest = times.reduce((max: number, time = 0) => Math.max(max, time), 1);
  const models = [...rounds, ...faults].sort((a, b) => a.step - b.step).map(({ model }) => model);
  const about = facts(
    plural(transitions.filter(({ to }) => to === 'request').length, 'request'),
    plural(rounds.flatMap(({ calls }) => calls).length, 'tool call'),
    faults.length > 0 && plural(faults.length, 'fault'),
    duration(times.reduce((sum: number, time = 0) => sum + time, 0)),
    usage && usageText(usage),
    [...new Set(models)].filter(Boolean).join(', '),
  );

  const rows = transitions.map(({ to }, step) => {
    const time = times[step];
    const [gist, marks] = summaryAt(turn, step);
    return html`<li role="option" id="step-${step}" data-step="${step}" data-from="${transitions[step - 1]?.to}" data-to="${to}">
<span class="index">${step + 1}</span><span class="name">${to}</span><span class="gist">${preview(gist)}</span>
<span class="time" style="--share:${(time ?? 0) / longest}">${time !== undefined && duration(time)}</span>
<span class="marks">${marks}</span></li>`;
  });
  return html`<div data-for="summary"><h1>${getTitle(turn)}</h1>${badge(getStatus(turn))}${note(about)}<p>${relatives(turn)}</p></div>
<div data-for="chart">${chartSvg(turn.states, transitions, !!turn.running)}</div>
<div data-for="key">Dashed states are custom. Rare transitions are drawn only once taken. ${EXITS_NOTE}</div>
<ol data-for="timeline">${rows}</ol>`;
}

function relatives({ outer, resumptions, continuedIn, droppedBy, record }: PageTurn): Content {
  const earlier = resumptions?.at(-1)?.turn;
  return [
    outer && link(`← Inside: ${getTitle(outer.turn)}`, outer.turn.id, outer.step),
    earlier && link(`← Continues turn ${earlier}`, earlier),
    record.resumed && 'It continues a paused turn whose earlier steps are not here.',
    droppedBy && link(`Not answered: turn ${droppedBy} asked something else →`, droppedBy),
    continuedIn && link(`Goes on in turn ${continuedIn} →`, continuedIn),
  ];
}

/** A step in a few words, and marks for what should catch the eye. */
function summaryAt(turn: PageTurn, step: number): [gist: string, marks: Content] {
  const { record } = turn;
  const { from, to, guard, event } = record.transitions[step]!;
  const fault = faultAt(record, step);
  const decisions = decisionsAt(record, step);
  const decides = (kind: 'model' | 'pause' | 'summary') => decisions.some((one) => one[kind]);
  const marks = [
    fault && badge('failed', fault.kind),
    guard === 'canRepair' && 'repair',
    event === 'timeUp' && 'time limit',
    from === null && (step > 0 || !!record.resumed) && 'resumed',
    decides('pause') && 'paused',
    decides('summary') && 'summary',
    decides('model') &&
      (faultAt(record, step - 1) || record.transitions[step + 1]?.guard === 'rescues'
        ? 'fallback'
        : 'model'),
  ];
  let gist = decisions
    .flatMap((one) => one.model ?? one.pause ?? getDecisionEntries(one).map(([kind]) => kind))
    .join(', ');

  const ofCalls = new Map<string, Html>();
  if (to === 'request') {
    gist = (fault ?? faultAt(record, step + 1) ?? responseAt(record, step + 1).whole)?.model ?? '';
  } else if (to === 'stream') {
    const { text, whole } = responseAt(record, step);
    gist = text || (whole?.calls.length ? plural(whole.calls.length, 'call') : '');
  } else if (to === 'invokeTools') {
    const round = callsAt(record, step);
    const calls = round?.calls ?? [];
    gist = calls.map(({ name }) => name).join(', ');
    for (const call of calls) {
      const status = callStatus(turn, round!, call);
      const isAgent = !!(call.record ?? turn.findChild?.(call.id));
      // Among several tools, a mark must say which one it is about.
      const tool = calls.some(({ name }) => name !== call.name) ? `${call.name}: ` : '';
      for (const mark of [
        status !== 'ok' && status,
        call.allowed && 'allowed',
        isAgent && 'sub-agent',
      ]) {
        if (mark) ofCalls.set(tool + mark, badge(mark, tool + mark));
      }
    }
  }
  return [
    gist,
    [marks.map((mark) => (typeof mark === 'string' ? badge(mark) : mark)), [...ofCalls.values()]],
  ];
}
