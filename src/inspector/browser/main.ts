import { onChoose, select } from './listbox';
import { hasStopped, isLive, load, parse, patch } from './parts';
import './style.css';

/** What the user is looking at. The address holds it. With step 0, the page follows a running turn. */
interface Place {
  turn: string;
  step: number;
}

const byId = (id: string): HTMLElement => document.getElementById(id)!;
const [turns, timeline, chart, detail] = [
  byId('turns'),
  byId('timeline'),
  byId('chart'),
  byId('detail'),
];

let place = readPlace(location.hash);
const shown: { turn?: string; version?: string; found?: boolean; path?: string; markup?: string } =
  {};

function readPlace(hash: string): Place {
  const query = new URLSearchParams(hash.slice(1));
  const turn = /^[\d.-]+$/.exec(query.get('turn') ?? '')?.[0] ?? document.body.dataset.turn ?? '';
  return { turn, step: Number(query.get('step')) };
}

function writePlace(replace: boolean): void {
  const hash = `#turn=${place.turn}${place.step ? `&step=${place.step}` : ''}`;
  try {
    history[replace ? 'replaceState' : 'pushState'](null, '', hash);
  } catch {
    // A sandboxed frame has no history of its own.
  }
}

function go(next: Place, replace = false): void {
  const isSame = next.turn === place.turn && next.step === place.step;
  place = next;
  writePlace(replace || isSame);
  void show();
}

/** The entry of the list for the turn on show, or for the one that it runs inside. */
const findListed = (): HTMLElement | null =>
  document.getElementById(`turn-${place.turn.split('.')[0]}`);

/** @param isUpdate The turn has changed, and the user has not moved. */
async function show(isUpdate = false): Promise<void> {
  const mine = place;
  select(turns, findListed());
  if (isUpdate || shown.turn !== mine.turn) {
    const version = findListed()?.dataset.version;
    const markup = mine.turn && (await load(mine.turn));
    if (place !== mine) return;
    const fresh = parse(markup);
    for (const id of ['summary', 'chart', 'key', 'timeline']) {
      patch(byId(id), fresh.querySelector(`[data-for=${id}]`) ?? parse());
    }
    Object.assign(shown, { turn: mine.turn, version, found: !!markup });
  }

  const steps = [...timeline.querySelectorAll('li')];
  const option = steps[mine.step - 1] ?? steps.at(-1);
  if (option && !mine.step && !chart.querySelector('.live')) {
    mine.step = steps.length;
    writePlace(true);
  }
  select(timeline, option);
  const { from, to, step } = option?.dataset ?? {};
  for (const { dataset, classList } of chart.querySelectorAll('g')) {
    const isStep = dataset.state === to || (dataset.from === from && dataset.to === to);
    classList.toggle('selected', !!option && isStep);
  }

  const path = `${mine.turn}/${step}`;
  const markup = option && (await load(path));
  if (place === mine) showDetail(path, markup, isUpdate);
}

function showDetail(path: string, markup: string | undefined, isUpdate: boolean): void {
  if (shown.path !== path) {
    detail.replaceChildren();
    detail.scrollTop = 0;
    chart.querySelector('.state.selected')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    if (!isUpdate) detail.scrollIntoView({ block: 'nearest' });
  } else if (shown.markup === markup) return;
  Object.assign(shown, { path, markup });
  const lack = hasStopped()
    ? 'This was not loaded before the extension stopped.'
    : 'No steps to show.';
  patch(detail, parse(markup ?? `<p class="muted">${lack}</p>`));
}

function describeStatus(): string {
  if (hasStopped()) {
    return 'The extension has stopped, so this page no longer updates. Traces end when the window is closed or reloaded.';
  }
  return place.turn && !(findListed() && shown.found) ? 'That turn is no longer kept.' : '';
}

async function refresh(): Promise<void> {
  patch(turns, parse(await load('turns')));
  place.turn ||= turns.querySelector('li')?.dataset.turn ?? '';
  const version = findListed()?.dataset.version;
  select(turns, findListed());
  if (!shown.path || (!hasStopped() && version && version !== shown.version)) await show(true);
  byId('status').textContent = describeStatus();
  if (isLive) setTimeout(refresh, hasStopped() ? 2000 : 400);
}

onChoose(turns, ({ dataset }, key) => go({ turn: dataset.turn!, step: 0 }, !!key));
onChoose(timeline, ({ dataset }, key) =>
  go({ turn: shown.turn!, step: key === 'End' ? 0 : Number(dataset.step) + 1 }, !!key),
);
addEventListener('click', (event) => {
  const link = (event.target as Element).closest('a');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(readPlace(link.getAttribute('href')!));
});
addEventListener('popstate', () => {
  place = readPlace(location.hash);
  void show();
});
byId('fold').toggleAttribute('open', innerWidth > 860 && innerHeight > 560);
void refresh();
