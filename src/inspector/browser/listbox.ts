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

/** Lets the user choose an option by mouse or by keys. `key` is absent for a click. */
export function onChoose(
  list: HTMLElement,
  choose: (option: HTMLElement, key?: string) => void,
): void {
  list.addEventListener('click', ({ target }) => {
    const option = (target as Element).closest('li');
    if (option) choose(option);
  });
  list.addEventListener('keydown', (event) => {
    const move = MOVES[event.key];
    // Alt with Left or Right is the browser's Back and Forward.
    if (!move || event.altKey) return;
    const options = [...list.querySelectorAll('li')];
    const at = options.findIndex((option) => option.hasAttribute('aria-selected'));
    const option = options[Math.max(0, Math.min(options.length - 1, at + move))];
    if (!option) return;
    event.preventDefault();
    choose(option, event.key);
  });
}

/** Marks an option, and brings it into view if another was marked before. */
export function select(list: HTMLElement, option: Element | null | undefined): void {
  const id = option?.id ?? '';
  if (list.getAttribute('aria-activedescendant') !== id) {
    option?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
  list.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
  option?.setAttribute('aria-selected', 'true');
  list.setAttribute('aria-activedescendant', id);
}
