import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { announce, focusInput, IconButton, useSetup } from '../controls';
import type { PageState } from '../state';
import { listApprovals } from './Card';
import './chat.css';
import { Turn } from './Turn';

/** The last turns are drawn at once. The others wait until they are near the screen. */
const DRAWN_AT_ONCE = 3;

/** Moves the focus to the question before or after the one that has it, and at last to the input box. */
export function focusQuestion(step: 1 | -1): void {
  const turns = [...document.querySelectorAll('article')];
  const current = turns.findIndex((turn) => turn.matches(':focus-within'));
  const next = turns[Math.max(0, (current < 0 ? turns.length : current) + step)];
  if (next) next.querySelector<HTMLElement>('.request :is(button, textarea)')!.focus();
  else focusInput();
}

export function Transcript({ turns, opened, note }: PageState) {
  const { strings } = useSetup();
  const scroller = useRef<HTMLDivElement>(null);
  const [isAway, setAway] = useState(false);
  const last = turns.at(-1)!;

  // The column is reversed, so 0 is its end, where the browser keeps it while an answer grows.
  const scrollToEnd = () => scroller.current!.scrollTo({ top: 0 });
  useLayoutEffect(scrollToEnd, [last.id]);

  const approvals = listApprovals(last).map(({ id }) => id);
  const isWaiting = !!last.pause || approvals.length > 0;

  // A live region would read each piece as it arrives. This reads the answer once it is whole.
  useEffect(() => {
    if (last === opened && last.status !== 'running') return;
    const whileRunning = isWaiting ? '.card:has(> .answer)' : '.progress';
    const selector = last.status === 'running' ? whileRunning : '.response > :not(.toolbar)';
    const parts = scroller.current!.querySelectorAll<HTMLElement>(`.turn:last-child ${selector}`);
    // `innerText` leaves out what is folded away, but also markdown that is out of sight.
    const read = (part: HTMLElement) =>
      part.querySelector('.group + .group') ? part.textContent : part.innerText;
    announce([isWaiting ? strings.waiting : '', ...[...parts].map(read)].join('\n'));
  }, [last.id, last.status, last.progress, last.pause && last.blocks.length, approvals.join()]);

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
