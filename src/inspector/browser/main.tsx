import { render } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { duration } from '../format';
import type { ListedTurn, PageTurn } from '../protocol';
import { Chart } from './Chart';
import { hasStopped, isLive, linkedTurn, useJson, useTick } from './data';
import { Listbox } from './Listbox';
import { Badge, Links, Step } from './Step';
import './style.css';

const LIFETIME = 'Traces end when the window is closed or reloaded.';
const hasRoomForChart = innerWidth > 860 && innerHeight > 560;

/** What the user is looking at. Steps count from 1, and with 0 the page follows a running turn. */
function readPlace(hash: string): { id: string; step: number } {
  const query = new URLSearchParams(hash.slice(1));
  const id = /^[\d.-]+$/.exec(query.get('turn') ?? '')?.[0] ?? linkedTurn;
  return { id, step: Number(query.get('step')) || 0 };
}

function App() {
  const [place, setPlace] = useState(readPlace(location.hash));
  function go(id: string, step: number, replaces = false): void {
    setPlace({ id, step });
    try {
      history[replaces ? 'replaceState' : 'pushState'](null, '', `#turn=${id}&step=${step}`);
    } catch {
      // A sandboxed frame has no history of its own.
    }
  }
  onpopstate = () => setPlace(readPlace(location.hash));
  onclick = (event) => {
    const link = (event.target as Element).closest('a');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { id, step } = readPlace(link.hash);
    go(id, step);
  };

  const tick = useTick();
  const turns = useJson<ListedTurn[]>('turns', tick)?.toReversed();
  const id = place.id || (turns?.[0]?.id ?? '');
  const listed = turns?.find((one) => one.id === id.split('.')[0]);
  const turn = useJson<PageTurn>(
    listed && `turns/${id}`,
    listed?.isRunning ? tick : listed?.status,
  );
  const steps = turn?.steps ?? [];
  const selected = steps[place.step - 1] ? place.step - 1 : steps.length - 1;
  useLayoutEffect(() => {
    if (!place.step && steps.length && !turn!.isRunning) go(id, steps.length, true);
  });

  const longest = steps.reduce((max, { ms = 0 }) => Math.max(max, ms), 1);
  const status = hasStopped
    ? `The extension has stopped, so this page no longer updates. ${LIFETIME}`
    : !!turns?.length && !listed && 'That turn is no longer kept.';
  return (
    <>
      <nav>
        <h2>Turns</h2>
        <Listbox
          id="turns"
          label="Turns"
          selected={turns?.indexOf(listed!) ?? -1}
          onChoose={(index, key) => go(turns![index]!.id, 0, !!key)}
          options={(turns ?? []).map((one) => ({
            id: `turn-${one.id}`,
            children: <Turn {...one} />,
          }))}
        />
        <p class="muted">
          Tab moves between the lists, and the arrow keys within one. {isLive && LIFETIME}
        </p>
      </nav>
      <header>
        <p id="status" class="warning" role="status">
          {status}
        </p>
        {turn && (
          <div id="summary">
            <h1>{turn.title}</h1>
            <Badge mark={turn.status} />
            <p class="muted">{turn.facts}</p>
            <Links links={turn.links} />
          </div>
        )}
      </header>
      <details id="fold" open={hasRoomForChart}>
        <summary class="muted">Chart</summary>
        {turn && <Chart turn={turn} selected={selected} />}
      </details>
      <Listbox
        id="timeline"
        label="Timeline"
        autofocus
        selected={selected}
        onChoose={(index, key) => go(id, key === 'End' ? 0 : index + 1, !!key)}
        options={steps.map(({ state, gist, ms, faults, marks }, index) => ({
          id: `step-${index}`,
          'data-to': state,
          children: (
            <>
              <span class="index">{index + 1}</span>
              <b>{state}</b>
              <span class="gist">{gist}</span>
              <span class="time" style={{ '--share': (ms ?? 0) / longest }}>
                {duration(ms)}
              </span>
              <span class="marks">
                {faults.map(({ step, kind }) => step === index && <Badge mark={kind} tone="bad" />)}
                {marks.map((mark) => (
                  <Badge mark={mark} />
                ))}
              </span>
            </>
          ),
        }))}
      />
      <main id="detail" tabIndex={0} key={`${id}/${selected}`}>
        {turn && (steps.length ? <Step turn={turn} index={selected} /> : <p>No steps to show.</p>)}
      </main>
    </>
  );
}

const Turn = ({ id, title, status, startedAt, sequel }: ListedTurn) => (
  <>
    <span class="title" title={title}>
      {title}
    </span>
    <span class="muted">
      #{id} {startedAt && new Date(startedAt).toLocaleTimeString()}
    </span>
    <Badge mark={status} />
    {sequel && <span class="gist">{sequel}</span>}
  </>
);

render(<App />, document.getElementById('page')!);
