import { createContext } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { CardDetails, Card as CardData, Excerpt, TurnData } from '../../protocol';
import { Buttons, Fold, Icon, ItemButton, LOCALE, request, useSetup } from '../controls';
import { host } from '../host';
import { CodeBlock } from '../markdown/CodeBlock';
import { Markdown } from '../markdown/Markdown';
import { detailsKey, type PageState } from '../state';
import './card.css';

export const DetailsContext = createContext<PageState['details']>(undefined);

const ICONS: Record<CardData['status'], string> = {
  waiting: 'shield',
  running: 'loading~spin',
  ok: 'check',
  error: 'error',
  skipped: 'circle-slash',
  unknown: 'warning',
  answered: 'tools',
};

const formatIn = (unit: string, maximumFractionDigits: number) =>
  new Intl.NumberFormat(LOCALE, {
    style: 'unit',
    unit,
    unitDisplay: 'narrow',
    maximumFractionDigits,
  });
const [MILLISECONDS, SECONDS] = [formatIn('millisecond', 0), formatIn('second', 1)];
const formatDuration = (ms: number) =>
  ms < 1000 ? MILLISECONDS.format(ms) : SECONDS.format(ms / 1000);

const listOpen = (card: CardData): CardData[] => [
  ...(card.choices?.length ? [card] : []),
  ...(card.children ?? []).flatMap(listOpen),
];

/** The cards that have buttons. A sub-agent's has them while the turn still runs. */
export const listApprovals = ({ blocks }: TurnData) =>
  blocks.flatMap((block) => (block.kind === 'card' ? listOpen(block.card) : []));

interface Props {
  card: CardData;
  turn: number;
  canAnswer?: boolean;
}

/** A tool call. One that waits for approval cannot be folded, and nothing in it is cut or scrolls. */
export function Card({ card, turn, canAnswer }: Props) {
  const { strings } = useSetup();
  const { title, status, statusLabel, duration, error, children, details, choices } = card;
  const heading = (
    <>
      <Icon name={ICONS[status]} />
      <span class="title" dir="auto">
        {title}
      </span>
      {/* Where the icon says enough, only a screen reader gets the word. */}
      <small class={/ok|running|waiting/.test(status) ? 'unseen' : 'status'}>{statusLabel}</small>
      {duration !== undefined && <small>{formatDuration(duration)}</small>}
    </>
  );

  return (
    <div class={`card ${status}`} role="group" aria-label={title}>
      {details ? (
        <>
          <div class="heading">
            {heading}
            {details.name !== title && <small class="name">{details.name}</small>}
          </div>
          <div class="body">
            <ExcerptView {...details.input} turn={turn} />
          </div>
        </>
      ) : (
        <Fold class="call" summary={heading}>
          <FetchedDetails card={card} turn={turn} />
        </Fold>
      )}
      {error && (
        <p class="failure" dir="auto">
          {error}
        </p>
      )}
      {children && children.length > 0 && (
        <div class="nested">
          {children.map((child) => (
            <Card key={child.id} card={child} turn={turn} canAnswer={canAnswer} />
          ))}
        </div>
      )}
      {canAnswer && choices && (
        <div class="answer" role="group" aria-label={strings.waiting}>
          <Buttons
            items={choices}
            choices
            onClick={({ action }) => request({ type: 'action', turn, key: action! })}
          />
        </div>
      )}
    </div>
  );
}

function FetchedDetails({ card, turn }: Props) {
  const { strings } = useSetup();
  const details: CardDetails | undefined = useContext(DetailsContext)?.[detailsKey(turn, card.id)];
  useEffect(() => host.postMessage({ type: 'unfold', turn, card: card.id }), [card.status]);
  if (!details) return null;
  return (
    <div class="body">
      <small>
        {strings.cardInput} <code>{details.name}</code>
      </small>
      <ExcerptView {...details.input} turn={turn} />
      {details.result && (
        <>
          <small>{strings.cardResult}</small>
          <ExcerptView {...indentJson(details.result)} turn={turn} />
        </>
      )}
    </div>
  );
}

/** Only if nothing else changes. Parsing could round a long number, or drop a repeated key. */
function indentJson(excerpt: Excerpt): Excerpt {
  const { text, format } = excerpt;
  try {
    const value: unknown = format === 'json' && JSON.parse(text);
    if (!value || JSON.stringify(value) !== text) return excerpt;
    const indented = JSON.stringify(value, undefined, 2);
    // What is nested very deep would be mostly spaces.
    return indented.length > 10 * text.length ? excerpt : { ...excerpt, text: indented };
  } catch {
    return excerpt;
  }
}

const ExcerptView = ({ text, format, more, turn }: Excerpt & { turn: number }) => (
  <>
    {format === 'markdown' ? (
      <Markdown text={text} turn={turn} />
    ) : (
      <CodeBlock code={text} language={format} />
    )}
    {more && (
      <ItemButton
        class="followup"
        item={more}
        onClick={() => host.postMessage({ type: 'action', turn, key: more.action! })}
      />
    )}
  </>
);
