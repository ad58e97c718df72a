// The small pieces that all parts of the page share.
import { createContext, type ComponentChildren } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Chip, FromPage, Item, Setup } from '../protocol';
import { host } from './host';

export const SetupContext = createContext<Setup>(undefined as never);
export const useSetup = () => useContext(SetupContext);

/** VS Code's display language, for dates and numbers. */
export const LOCALE = document.documentElement.lang;

export const format = (message: string, value: string | number) =>
  message.replace('{0}', () => String(value));

/** Focuses the input box, or the search box while past chats are shown. */
export const focusInput = () =>
  (document.getElementById('search') ?? document.getElementById('input'))?.focus();

/** For a button that is about to go, or after which the user types: the focus must not get lost. */
export function request(message: FromPage): void {
  focusInput();
  host.postMessage(message);
}

/** Has a screen reader say something. */
export function announce(text: string): void {
  document.getElementById('status')!.replaceChildren(text);
}

/** A listener that takes the keys for which `find` has an action, and keeps them from VS Code. */
export const onKeys =
  (find: (key: string, event: KeyboardEvent) => (() => void) | false | undefined) =>
  (event: KeyboardEvent) => {
    const { key, shiftKey, altKey, isComposing } = event;
    const action = !shiftKey && !altKey && !isComposing && find(key, event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };

export const Icon = ({ name }: { name: string }) => (
  <i class={`codicon codicon-${name.replace('~', ' ')}`} aria-hidden="true" />
);

/** Text, with `$(name)` as an icon. */
export const withIcons = (text: string) =>
  text.split(/(\\?\$\([a-z\d-]+(?:~spin)?\))/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return piece.startsWith('\\') ? piece.slice(1) : <Icon name={piece.slice(2, -1)} />;
  });

export function IconButton(props: {
  icon: string;
  label: string;
  disabled?: boolean;
  pressed?: boolean;
  /** The id of the text that it is about. */
  describedBy?: string;
  onClick(): void;
}) {
  return (
    <button
      class={`icon codicon codicon-${props.icon}`}
      title={props.label}
      aria-label={props.label}
      aria-describedby={props.describedBy}
      aria-pressed={props.pressed}
      disabled={props.disabled}
      onClick={props.onClick}
    />
  );
}

/** Shows a check mark for a moment once it has copied. */
export function CopyButton({ label, getText }: { label: string; getText(): string }) {
  const { strings } = useSetup();
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(getText());
    announce(strings.copied);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return <IconButton icon={copied ? 'check' : 'copy'} label={label} onClick={() => void copy()} />;
}

export const ItemLabel = ({ icon, label, image, warning }: Chip) => (
  <>
    {image ? <img src={image} alt="" /> : icon && <Icon name={icon} />}
    <span class="label" dir="auto">
      {label}
    </span>
    {warning && (
      <span class="warning">
        <Icon name="warning" /> {warning}
      </span>
    )}
  </>
);

export function ItemButton(props: {
  item: Chip;
  class?: string;
  disabled?: boolean;
  onClick(item: Item): void;
}) {
  const { item } = props;
  return (
    <button
      class={props.class}
      title={item.tooltip}
      disabled={props.disabled || !item.action}
      onClick={() => props.onClick(item)}
    >
      <ItemLabel {...item} />
    </button>
  );
}

/** In a row of `choices`, only the first stands out. */
export const Buttons = (props: { items: Item[]; choices?: boolean; onClick(item: Item): void }) => (
  <div class={props.choices ? 'row choices' : 'row'}>
    {props.items.map((item) => (
      // With a key, a button that has the focus never turns into another.
      <button
        key={item.action}
        class="button"
        title={item.tooltip}
        onClick={() => props.onClick(item)}
      >
        {withIcons(item.label)}
      </button>
    ))}
  </div>
);

/** What is folded away is not drawn. */
export function Fold(props: {
  class: string;
  summary: ComponentChildren;
  children: ComponentChildren;
}) {
  const [open, setOpen] = useState(false);
  return (
    <details class={props.class} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {props.summary}
        <Icon name="chevron-right" />
      </summary>
      {open && props.children}
    </details>
  );
}

/** The extension's icon. */
export function Logo() {
  const { icon = { codicon: 'comment-discussion' } } = useSetup();
  if ('codicon' in icon) return <Icon name={icon.codicon} />;
  // In an image, `currentColor` is black in every theme.
  const [, svg = ''] = icon.image.split('image/svg+xml;base64,');
  return atob(svg).includes('currentColor') ? (
    <i class="logo mask" style={{ maskImage: `url("${icon.image}")` }} />
  ) : (
    <img class="logo" src={icon.image} alt="" />
  );
}
