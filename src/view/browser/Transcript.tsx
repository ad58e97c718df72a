import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { announce, useSetup } from './controls';
import type { PageState } from './state';
import { Turn } from './Turn';

/** A long chat opens on its last turns. The earlier ones follow, this many at a time. */
const BATCH = 10;

export function Transcript({ turns, note }: Pick<PageState, 'turns' | 'note'>) {
  const { strings } = useSetup();
  const scroller = useRef<HTMLDivElement>(null);
  const last = turns.at(-1)!;

  const [hidden, setHidden] = useState(Math.max(0, turns.length - BATCH));
  useEffect(() => {
    if (hidden > 0) setHidden(Math.max(0, hidden - BATCH));
  }, [hidden]);

  // The column is reversed, so 0 is its end, where the browser keeps it while an answer grows.
  useLayoutEffect(() => scroller.current!.scrollTo({ top: 0 }), [last.id]);

  // A live region would read each piece as it arrives. This reads the answer once it is whole.
  const opened = useRef(last);
  useEffect(() => {
    if (last === opened.current && last.status !== 'running') return;
    const selector = last.status === 'running' ? '.progress' : '.response > *';
    const parts = scroller.current!.querySelectorAll<HTMLElement>(`.turn:last-child ${selector}`);
    // `innerText` leaves out what is folded away, but also markdown that is out of sight.
    const read = (part: HTMLElement) =>
      part.matches('.markdown') ? part.textContent : part.innerText;
    announce([...parts].map(read).join('\n'));
  }, [last.id, last.status, last.progress]);

  return (
    <div class="transcript" ref={scroller} role="region" aria-label={strings.chat} tabIndex={0}>
      <div>
        {note && <p class="turn progress">{note}</p>}
        {turns.slice(hidden).map((turn) => (
          <Turn key={turn.id} turn={turn} isLast={turn === last} />
        ))}
      </div>
    </div>
  );
}
