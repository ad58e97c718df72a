// The small pieces that turns and the input box share.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { FromPage, Item, Setup } from '../protocol';
import { host } from './host';

export const SetupContext = createContext<Setup>(undefined as never);
export const useSetup = () => useContext(SetupContext);

export const format = (message: string, value: string | number) =>
  message.replace('{0}', () => String(value));

export const focusInput = () => document.querySelector('textarea')?.focus();

/** For a button that is about to go, or after which the user types: the focus must not get lost. */
export function request(message: FromPage): void {
  focusInput();
  host.postMessage(message);
}

/** Has a screen reader say something. */
export function announce(text: string): void {
  document.getElementById('status')!.replaceChildren(text);
}

/** Copies a text, and shows a check mark on the icon button for a moment. */
export async function copy(text: string, button: Element, confirmation: string): Promise<void> {
  await navigator.clipboard.writeText(text);
  announce(confirmation);
  button.classList.replace('codicon-copy', 'codicon-check');
  setTimeout(() => button.classList.replace('codicon-check', 'codicon-copy'), 1500);
}

export const Icon = ({ name }: { name: string }) => (
  <i class={`codicon codicon-${name}`} aria-hidden="true" />
);

export function IconButton(props: {
  icon: string;
  label: string;
  disabled?: boolean;
  onClick(button: HTMLButtonElement): void;
}) {
  return (
    <button
      class={`icon codicon codicon-${props.icon}`}
      title={props.label}
      aria-label={props.label}
      disabled={props.disabled}
      onClick={(event) => props.onClick(event.currentTarget)}
    />
  );
}

export const ItemLabel = ({ icon, label }: Item) => (
  <>
    {icon && <Icon name={icon} />}
    <span class="label">{label}</span>
  </>
);

export function ItemButton(props: { item: Item; class: string; onClick(item: Item): void }) {
  const { item } = props;
  return (
    <button
      class={props.class}
      title={item.tooltip}
      disabled={!item.action}
      onClick={() => props.onClick(item)}
    >
      <ItemLabel {...item} />
    </button>
  );
}
