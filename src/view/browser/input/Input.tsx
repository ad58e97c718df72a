import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { InputData, Item, TurnData } from '../../protocol';
import { formatQuestion } from '../chat/Question';
import {
  announce,
  focusInput,
  format,
  Icon,
  IconButton,
  ItemLabel,
  onKeys,
  request,
  useSetup,
} from '../controls';
import { host } from '../host';
import type { PageState } from '../state';
import { useCompletions } from './Completions';
import { attachImages } from './images';
import './input.css';

/** Nothing, or a sticky command alone. */
const UNTYPED = /^\s*(\/\S+ )?$/;

type Props = Pick<PageState, 'input' | 'drafts' | 'completions'> & {
  last: TurnData | undefined;
  hidden: boolean;
};

/** The input box, with the queue, the attachments, completion and the model picker. */
export function Input({ input, drafts, completions, last, hidden }: Props) {
  const { strings } = useSetup();
  const box = useRef<HTMLTextAreaElement>(null);
  // The box itself holds the text. This is a copy to draw by.
  const [{ text, caret }, setTyped] = useState({ text: '', caret: 0 });
  const running = last?.status === 'running';

  const readBox = () => setTyped({ text: box.current!.value, caret: box.current!.selectionEnd });
  function onInput() {
    readBox();
    host.postMessage({ type: 'typed', text: box.current!.value });
  }
  function replace(next: string, start = 0, end = box.current!.value.length) {
    box.current!.setRangeText(next, start, end, 'end');
    onInput();
  }

  const taken = useRef(0);
  useLayoutEffect(() => {
    for (const { text: draft, onlyIfEmpty } of drafts.slice(taken.current)) {
      if (UNTYPED.test(box.current!.value)) replace(draft);
      else if (!onlyIfEmpty) replace(`${draft}\n`, 0, 0);
      if (!onlyIfEmpty) focusInput();
    }
    taken.current = drafts.length;
  }, [drafts]);

  const { list, keys, activeId } = useCompletions(
    text.slice(0, caret),
    completions,
    (word, choice) => {
      replace(choice.insert, caret - word.length, caret);
      if (choice.action) host.postMessage({ type: 'mention', key: choice.action });
    },
  );

  function send() {
    if (!text.trim()) return;
    request({ type: 'send', text });
    replace('');
    if (running) announce(strings.queued);
  }
  const stop = () => request({ type: 'stop' });

  function findKeyAction(key: string, { ctrlKey, metaKey }: KeyboardEvent) {
    if (keys[key]) return keys[key];
    if (key === 'Enter') return send;
    if (key === 'Escape') return running && stop;
    const recalls = key === 'ArrowUp' && !text && !ctrlKey && !metaKey;
    return recalls && last && (() => replace(formatQuestion(last)));
  }

  return (
    <div class="input" hidden={hidden}>
      {input.queue && input.queue.length > 0 && <Queue items={input.queue} />}
      <div
        class="box"
        onDragOver={(event) =>
          event.dataTransfer?.types.includes('Files') && event.preventDefault()
        }
        onDrop={(event) => attachImages(event, event.dataTransfer)}
      >
        {list}
        <Attachments {...input} />
        <textarea
          id="input"
          ref={box}
          rows={1}
          dir="auto"
          placeholder={last?.pause?.takesText ? strings.answerPlaceholder : strings.placeholder}
          aria-label={strings.input}
          aria-autocomplete="list"
          aria-controls={activeId && 'options'}
          aria-activedescendant={activeId}
          onInput={onInput}
          onKeyDown={onKeys(findKeyAction)}
          onKeyUp={readBox}
          onClick={readBox}
          onPaste={(event) => attachImages(event, event.clipboardData)}
        />
        <div class="actions">
          <IconButton
            icon="attach"
            label={strings.attach}
            onClick={() => request({ type: 'attach' })}
          />
          {!input.hidesModel && (
            <button
              class="model"
              title={strings.pickModel}
              aria-label={`${strings.pickModel}, ${input.model ?? ''}`}
              onClick={() => request({ type: 'pickModel' })}
            >
              <span class="label">{input.model ?? strings.pickModel}</span>
              <Icon name="chevron-down" />
            </button>
          )}
          <div class="tools">
            {running && <IconButton icon="stop-circle" label={strings.stop} onClick={stop} />}
            {(!running || text.trim()) && (
              <IconButton
                icon="arrow-up"
                label={running ? strings.queue : strings.send}
                disabled={!text.trim()}
                onClick={send}
              />
            )}
          </div>
        </div>
      </div>
    </div>
  );
}

function Queue({ items }: { items: Item[] }) {
  const { strings } = useSetup();
  return (
    <ul class="queue" aria-label={strings.queued}>
      {items.map(({ label, tooltip, action }) => (
        <li key={action} title={tooltip ?? label}>
          <small>{strings.queued}</small>
          <ItemLabel label={label} />
          <IconButton
            icon="close"
            label={format(strings.withdraw, label)}
            onClick={() => request({ type: 'withdraw', key: action! })}
          />
        </li>
      ))}
    </ul>
  );
}

function Attachments({ attachments, suggestion }: InputData) {
  const { strings } = useSetup();
  return (
    <div class="row">
      {attachments.map((item) => (
        <button
          class="chip"
          title={item.tooltip}
          aria-label={format(strings.remove, `${item.label} ${item.warning ?? ''}`.trim())}
          onClick={() => request({ type: 'detach', key: item.action! })}
        >
          <ItemLabel {...item} />
          <Icon name="close" />
        </button>
      ))}
      {suggestion && (
        <button
          class="chip suggestion"
          title={format(strings.attachSuggested, suggestion.tooltip ?? suggestion.label)}
          aria-label={format(strings.attachSuggested, suggestion.label)}
          onClick={() => request({ type: 'attachSuggested' })}
        >
          <ItemLabel icon="add" label={suggestion.label} />
        </button>
      )}
    </div>
  );
}
