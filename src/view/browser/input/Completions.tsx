import { useLayoutEffect, useState } from 'preact/hooks';
import type { Completion, CompletionGroup } from '../../protocol';
import { ItemLabel, useSetup } from '../controls';
import { host } from '../host';
import type { PageState } from '../state';

/** The `/command` at the start, or the `#word` anywhere, that ends at the caret. */
const WORD = /^\/\S*$|(?<=^|[\s(])#[^\s#]*$/;

/**
 * What can complete the word before the caret. `onPick` gets that word and the choice. A command's
 * `action` is empty.
 */
export function useCompletions(
  beforeCaret: string,
  found: PageState['completions'],
  onPick: (word: string, choice: Completion) => void,
) {
  const { strings, commands } = useSetup();
  // By what it inserts, so that the selection stays when a slow provider's group arrives above it.
  const [chosen, choose] = useState<string>();
  const [closedAt, close] = useState<string>();
  const word = (closedAt !== beforeCaret && WORD.exec(beforeCaret)?.[0]) || '';
  const query = word.slice(1);
  const isMention = word.startsWith('#');
  useLayoutEffect(() => {
    choose(undefined);
    if (isMention) host.postMessage({ type: 'complete', query });
  }, [word]);
  useLayoutEffect(() => close(undefined), [beforeCaret]);

  const isFresh = found?.query === query;
  const holdsQuery = (name: string) => name.toLowerCase().includes(query.toLowerCase());
  let groups: CompletionGroup[] = [];
  if (isMention) {
    // Until the extension answers, what it found for the word so far is narrowed down.
    groups = (found?.groups ?? []).map((group) =>
      isFresh
        ? group
        : { title: group.title, items: group.items.filter(({ label }) => holdsQuery(label)) },
    );
  } else if (word) {
    const items = commands
      .filter(({ name }) => name.toLowerCase().startsWith(query.toLowerCase()))
      .map(({ name, description }) => ({
        label: `/${name}`,
        description,
        insert: `/${name} `,
        action: '',
      }));
    groups = [{ title: '', items }];
  }
  groups = groups.filter(({ items, problem }) => items.length > 0 || problem);

  const options = groups.flatMap(({ items }) => items);
  const identify = ({ insert, description }: Completion) => `${insert}${description}`;
  const selected = Math.max(
    0,
    options.findIndex((option) => identify(option) === chosen),
  );
  const move = (step: number) => () =>
    choose(identify(options.at((selected + step) % options.length)!));
  const pick = () => onPick(word, options[selected]!);
  const keys: Record<string, () => void> = options.length
    ? { ArrowDown: move(1), ArrowUp: move(-1), Enter: pick, Tab: pick }
    : {};
  const isSearching = isMention && !(isFresh && found.isDone);
  const isOpen = groups.length > 0 || isSearching;
  if (isOpen) keys.Escape = () => close(beforeCaret);

  const renderOption = (option: Completion) => {
    const index = options.indexOf(option);
    return (
      <div
        id={`option-${index}`}
        role="option"
        aria-selected={index === selected}
        title={option.tooltip}
        ref={(row) => void (index === selected && row?.scrollIntoView({ block: 'nearest' }))}
        onClick={() => onPick(word, option)}
      >
        <ItemLabel {...option} />
        <small class="label" dir="auto">
          {option.description}
        </small>
      </div>
    );
  };

  return {
    keys,
    activeId: options.length ? `option-${selected}` : undefined,
    list: isOpen && (
      // A click must leave the focus, and so the caret, in the input box.
      <div class="completions" tabIndex={-1} onMouseDown={(event) => event.preventDefault()}>
        {options.length > 0 && (
          <div
            id="options"
            role="listbox"
            aria-label={isMention ? strings.completions : strings.commands}
          >
            {groups
              .filter(({ items }) => items.length)
              .map(({ title, items }) => (
                <div role="group" aria-label={title || undefined}>
                  {title && <small aria-hidden="true">{title}</small>}
                  {items.map(renderOption)}
                </div>
              ))}
          </div>
        )}
        <div role="status">
          {groups.map(({ title, problem }) => problem && <small>{`${title}: ${problem}`}</small>)}
          {isSearching && (isFresh || !options.length) && <small>{strings.searching}</small>}
        </div>
      </div>
    ),
  };
}
