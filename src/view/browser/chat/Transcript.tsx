import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { announce, focusInput, IconButton, useSetup } from '../controls';
import type { PageState } from '../state';
import './chat.css';
import { Turn } from './Turn';

/** The last turns are drawn at once. The others wait until they are near the screen. */
const DRAWN_AT_ONCE = 3;

export function Transcript({ turns, opened, note }: PageState) {
  const { strings } = useSetup();
  const scroller = useRef<HTMLDivElement>(null);
  const [isAway, setAway] = useState(false);
  const last = turns.at(-1)!;

  // The column is reversed, so 0 is its end, where the browser keeps it while an answer grows.
  const scrollToEnd = () => scroller.current!.scrollTo({ top: 0 });
  useLayoutEffect(scrollToEnd, [last.id]);

  // A live region would read each piece as it arrives. This reads the answer once it is whole.
  useEffect(() => {
    if (last === opened && last.status !== 'running') return;
    const selector = last.status === 'running' ? '.progress' : '.response > :not(.toolbar)';
    const parts = scroller.current!.querySelectorAll<HTMLElement>(`.turn:last-child ${selector}`);
    // `innerText` leaves out what is folded away, but also markdown that is out of sight.
    const read = (part: HTMLElement) =>
      part.querySelector('.group + .group') ? part.textContent : part.innerText;
    announce([last.pause ? strings.waiting : '', ...[...parts].map(read)].join('\n'));
  }, [last.id, last.status, last.progress, last.pause && last.blocks.length]);

  return (
    <>
      <div
        class="transcript"
        ref={scroller}
        role="region"
        aria-label={strings.chat}
        tabIndex={0}
        onScroll={(event) => setAway(event.currentTarget.scrollTop < -100)}
      >
        <div>
          {note && <p class="turn progress">{note}</p>}
          {turns.map((turn, index) => (
            <Turn
              key={turn.id}
              turn={turn}
              isLast={turn === last}
              isRecent={index >= turns.length - DRAWN_AT_ONCE}
            />
          ))}
        </div>
      </div>
      {isAway && (
        <IconButton
          icon="chevron-down"
          label={strings.scrollDown}
          onClick={() => {
            scrollToEnd();
            focusInput();
          }}
        />
      )}
    </>
  );
}
