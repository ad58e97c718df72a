import type { ComponentChildren } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

/** Left and Right are for a narrow window, where the turns stand in a row. */
const MOVES: Record<string, number> = {
  ArrowUp: -1,
  ArrowLeft: -1,
  ArrowDown: 1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

interface ListboxProps {
  id: string;
  label: string;
  autofocus?: boolean;
  options: { id: string; children: ComponentChildren }[];
  selected: number;
  /** `key` is absent for a click. */
  onChoose(index: number, key?: string): void;
}

export function Listbox({ label, options, selected, onChoose, ...rest }: ListboxProps) {
  const active = options[selected]?.id;
  useLayoutEffect(() => {
    if (active) document.getElementById(active)!.scrollIntoView({ block: 'nearest' });
  }, [active]);

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    // Alt with Left or Right is the browser's Back and Forward.
    if (!move || event.altKey || !options.length) return;
    event.preventDefault();
    onChoose(Math.max(0, Math.min(options.length - 1, selected + move)), event.key);
  }
  const aria = { 'aria-label': label, 'aria-activedescendant': active };
  return (
    <ol {...rest} {...aria} role="listbox" tabIndex={0} onKeyDown={onKeyDown}>
      {options.map((option, index) => (
        <li
          {...option}
          key={option.id}
          role="option"
          aria-selected={index === selected || undefined}
          onClick={() => onChoose(index)}
        />
      ))}
    </ol>
  );
}
