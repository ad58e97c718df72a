import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ChatSummary } from '../protocol';
import { IconButton, LOCALE, onKeys, request, useSetup } from './controls';
import { host } from './host';
import './pastChats.css';
import type { PageState } from './state';

const TIME = new Intl.DateTimeFormat(LOCALE, { timeStyle: 'short' });
const DATE = new Intl.DateTimeFormat(LOCALE, { dateStyle: 'medium' });
const RELATIVE = new Intl.RelativeTimeFormat(LOCALE, { numeric: 'auto' });
const DAY_MS = 24 * 60 * 60 * 1000;

function describeDate(time: number): string {
  const midnight = (when: number) => new Date(when).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(time) - midnight(Date.now())) / DAY_MS);
  return `${Math.abs(days) > 1 ? DATE.format(time) : RELATIVE.format(days, 'day')}, ${TIME.format(time)}`;
}

/** Moves the focus through the search box and the rows. */
function moveFocus(step: number): void {
  const stops = [...document.querySelectorAll<HTMLElement>('#search, .chats .open')];
  stops[
    stops.findIndex(
      (stop) => stop.parentElement!.matches('li:focus-within') || stop.matches(':focus'),
    ) + step
  ]?.focus();
}

export function PastChats({ found, onClose }: { found: PageState['chats']; onClose(): void }) {
  const { strings } = useSetup();
  const [query, setQuery] = useState('');
  useLayoutEffect(() => host.postMessage({ type: 'listChats', query }), [query]);
  const keys: Record<string, () => void> = {
    Escape: onClose,
    ArrowDown: () => moveFocus(1),
    ArrowUp: () => moveFocus(-1),
  };

  return (
    <section class="chats" aria-label={strings.pastChats} onKeyDown={onKeys((key) => keys[key])}>
      <input
        id="search"
        type="search"
        dir="auto"
        placeholder={strings.searchChats}
        aria-label={strings.searchChats}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <p role="status">
        {found?.chats.length === 0 && (found.query ? strings.noMatches : strings.noChats)}
      </p>
      <ul aria-busy={found?.query !== query}>
        {found?.chats.map((chat) => (
          <Row key={chat.id} {...chat} onOpen={onClose} />
        ))}
      </ul>
    </section>
  );
}

function Row({ id, title, time, match, isCurrent, onOpen }: ChatSummary & { onOpen(): void }) {
  const { strings } = useSetup();
  const [renaming, setRenaming] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const rename = () => setRenaming(true);
  const remove = () => request({ type: 'deleteChat', id });
  function open() {
    host.postMessage({ type: 'openChat', id });
    onOpen();
  }
  function endRenaming(next: string) {
    setRenaming(false);
    if (next && next !== title) host.postMessage({ type: 'renameChat', id, title: next });
  }

  return (
    <li>
      <button
        class="open"
        ref={opener}
        title={title}
        aria-current={isCurrent}
        onClick={open}
        onKeyDown={onKeys((key) => (key === 'F2' ? rename : key === 'Delete' && remove))}
      >
        <span class="label" dir="auto">
          {title}
        </span>
        {match && (
          <small class="match" dir="auto">
            {match}
          </small>
        )}
        <small class="label">{describeDate(time)}</small>
      </button>
      {renaming && (
        <TitleBox title={title} onEnd={endRenaming} leave={() => opener.current!.focus()} />
      )}
      <div class="tools" role="group" aria-label={title}>
        <IconButton icon="edit" label={strings.rename} onClick={rename} />
        <IconButton
          icon="export"
          label={strings.export}
          onClick={() => host.postMessage({ type: 'exportChat', id })}
        />
        <IconButton icon="trash" label={strings.delete} onClick={remove} />
      </div>
    </li>
  );
}

/** As in VS Code's Explorer, leaving it keeps the new name, and Escape the old one. */
function TitleBox({
  title,
  onEnd,
  leave,
}: {
  title: string;
  onEnd(title: string): void;
  leave(): void;
}) {
  const { strings } = useSetup();
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    box.current!.focus();
    box.current!.select();
  }, []);
  function cancel() {
    box.current!.value = title;
    leave();
  }
  return (
    <input
      ref={box}
      dir="auto"
      defaultValue={title}
      aria-label={strings.rename}
      onBlur={(event) => onEnd(event.currentTarget.value.trim())}
      onKeyDown={onKeys((key) => (key === 'Enter' ? leave : key === 'Escape' && cancel))}
    />
  );
}
