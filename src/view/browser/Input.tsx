import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { InputData, TurnData } from '../protocol';
import { focusInput, format, Icon, IconButton, ItemLabel, request, useSetup } from './controls';
import { host } from './host';
import type { PageState } from './state';

/** Nothing, or a sticky command alone. */
const UNTYPED = /^\s*(\/\S+ )?$/;

type Props = Pick<PageState, 'input' | 'drafts'> & { last: TurnData | undefined };

/** The input box, with its attachments, the completion of commands, and the model picker. */
export function Input({ input, drafts, last }: Props) {
  const { strings, commands } = useSetup();
  const [text, setText] = useState(host.getState()?.draft ?? '');
  // The selected completion, or -1 once Escape has closed the list.
  const [selected, select] = useState(0);
  const running = last?.status === 'running';
  const typed = selected < 0 ? undefined : /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  const matches =
    typed === undefined ? [] : commands.filter(({ name }) => name.toLowerCase().startsWith(typed));

  useLayoutEffect(() => host.setState({ draft: text }), [text]);
  const taken = useRef(0);
  useLayoutEffect(() => {
    for (const { text: draft, onlyIfEmpty } of drafts.slice(taken.current)) {
      setText((now) => (UNTYPED.test(now) ? draft : onlyIfEmpty ? now : `${draft}\n${now}`));
      if (!onlyIfEmpty) focusInput();
    }
    taken.current = drafts.length;
  }, [drafts]);

  function edit(next: string) {
    setText(next);
    select(0);
    focusInput();
  }

  function send() {
    if (running || !text.trim()) return;
    host.postMessage({ type: 'send', text });
    edit('');
  }

  function findKeyAction({ key, shiftKey, isComposing }: KeyboardEvent) {
    if (shiftKey || isComposing) return undefined;
    const { length } = matches;
    if (length) {
      if (key === 'ArrowDown') return () => select((selected + 1) % length);
      if (key === 'ArrowUp') return () => select((selected + length - 1) % length);
      if (key === 'Enter' || key === 'Tab') return () => edit(`/${matches[selected]!.name} `);
      if (key === 'Escape') return () => select(-1);
    }
    if (key === 'Enter') return send;
    if (key === 'Escape' && running) return () => host.postMessage({ type: 'stop' });
    if (key === 'ArrowUp' && !text && last) {
      return () => edit(last.command ? `/${last.command} ${last.prompt}` : last.prompt);
    }
    return undefined;
  }

  function onKeyDown(event: KeyboardEvent) {
    const action = findKeyAction(event);
    if (action) event.preventDefault();
    action?.();
  }

  return (
    <div class="input">
      {matches.length > 0 && (
        <ul id="commands" role="listbox" aria-label={strings.commands}>
          {matches.map(({ name, description }, index) => (
            <li
              id={`command-${index}`}
              role="option"
              aria-selected={index === selected}
              ref={(row) => void (index === selected && row?.scrollIntoView({ block: 'nearest' }))}
              onClick={() => edit(`/${name} `)}
            >
              /{name} <span class="label">{description}</span>
            </li>
          ))}
        </ul>
      )}
      <Attachments {...input} />
      <textarea
        rows={1}
        value={text}
        placeholder={last?.pause?.takesText ? strings.answerPlaceholder : strings.placeholder}
        aria-label={strings.input}
        aria-autocomplete="list"
        aria-controls={matches.length ? 'commands' : undefined}
        aria-activedescendant={matches.length ? `command-${selected}` : undefined}
        onInput={(event) => edit(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="actions">
        <IconButton
          icon="attach"
          label={strings.attach}
          onClick={() => request({ type: 'attach' })}
        />
        <button
          class="model"
          title={strings.pickModel}
          aria-label={`${strings.pickModel}, ${input.model ?? ''}`}
          onClick={() => request({ type: 'pickModel' })}
        >
          <span class="label">{input.model ?? strings.pickModel}</span>
          <Icon name="chevron-down" />
        </button>
        <IconButton
          icon={running ? 'stop-circle' : 'send'}
          label={running ? strings.stop : strings.send}
          disabled={!running && !text.trim()}
          onClick={running ? () => request({ type: 'stop' }) : send}
        />
      </div>
    </div>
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
          aria-label={format(strings.remove, item.label)}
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
