import { useState } from 'preact/hooks';
import type { Block, Item, TreeItem, TurnData, Vote } from '../../protocol';
import {
  Buttons,
  CopyButton,
  Fold,
  format,
  Icon,
  IconButton,
  ItemButton,
  ItemLabel,
  request,
  useSetup,
} from '../controls';
import { host } from '../host';
import { Markdown } from '../markdown/Markdown';
import { Card, listApprovals } from './Card';

interface Props {
  turn: TurnData;
  isLast: boolean;
}

export function Response({ turn, isLast }: Props) {
  const { strings } = useSetup();
  const { id, references, blocks, status, error, pause } = turn;
  const running = status === 'running';
  const open = ({ action }: Item) => host.postMessage({ type: 'action', turn: id, key: action! });
  const answer = ({ action }: Item) => request({ type: 'action', turn: id, key: action! });
  const end = blocks.at(-1);
  const showsWork =
    end?.kind === 'reasoning' ||
    (end?.kind === 'card' && end.card.status === 'running') ||
    (running && listApprovals(turn).length > 0);

  function renderBlock(block: Block, index: number) {
    const growing = running && block === end;
    switch (block.kind) {
      case 'markdown':
        return (
          <Markdown
            {...block}
            turn={id}
            block={index}
            growing={growing}
            incomplete={status !== 'done' || !!error}
          />
        );
      case 'reasoning': {
        const summary = growing ? (
          <ItemLabel icon="loading~spin" label={strings.thinking} />
        ) : (
          strings.reasoning
        );
        return (
          <Fold class="aside reasoning" summary={summary}>
            <Markdown text={block.text} turn={id} growing={growing} />
          </Fold>
        );
      }
      case 'card':
        return <Card key={block.card.id} card={block.card} turn={id} canAnswer={isLast} />;
      case 'tree':
        return <Tree items={block.items} onClick={open} />;
      case 'buttons':
        return <Buttons items={block.items} onClick={open} />;
    }
  }

  return (
    <div class="response">
      {references.length > 0 && (
        <Fold
          class="aside"
          summary={
            references.length > 1
              ? format(strings.references, references.length)
              : strings.oneReference
          }
        >
          <Tree items={references} onClick={open} />
        </Fold>
      )}
      {blocks.map(renderBlock)}
      {running && (turn.progress || !showsWork) && (
        <div class="progress">
          <Icon name="loading~spin" />
          <Markdown text={turn.progress ?? strings.working} icons turn={id} />
        </div>
      )}
      {status === 'stopped' && <div class="progress">{strings.stopped}</div>}
      {status === 'interrupted' && (
        <div class="message">
          <Icon name="warning" />
          {strings.interrupted}
        </div>
      )}
      {error && (
        <div class="message">
          <Icon name="error" />
          <div>
            <Markdown text={error} turn={id} />
            {isLast && (
              <Buttons
                choices
                items={[...(turn.fixes ?? []), { label: strings.retry }]}
                onClick={(item) =>
                  item.action ? answer(item) : request({ type: 'retry', turn: id })
                }
              />
            )}
          </div>
        </div>
      )}
      {isLast && turn.canContinue && (
        <Buttons
          items={[{ label: strings.continue }]}
          onClick={() => request({ type: 'continue', turn: id })}
        />
      )}
      {isLast && pause && pause.choices.length > 0 && (
        <div role="group" aria-label={strings.waiting}>
          <Buttons items={pause.choices} choices onClick={answer} />
        </div>
      )}
      {!running && !(isLast && pause) && <Toolbar turn={turn} isLast={isLast} />}
      {isLast &&
        turn.followups.map((item) => <ItemButton class="followup" item={item} onClick={answer} />)}
    </div>
  );
}

function Toolbar({ turn, isLast }: Props) {
  const { strings, canVote } = useSetup();
  const { id, blocks, error, usage } = turn;
  const [showsUsage, setShowsUsage] = useState(false);
  const texts = [
    ...blocks.flatMap((block) => (block.kind === 'markdown' ? block.text : [])),
    ...(error ? [error] : []),
  ];
  const renderVote = (vote: Vote, label: string) => (
    <IconButton
      icon={`thumbs${vote}${turn.vote === vote ? '-filled' : ''}`}
      label={label}
      pressed={turn.vote === vote}
      onClick={() => host.postMessage({ type: 'vote', turn: id, vote })}
    />
  );

  return (
    <div class="toolbar">
      {isLast && !error && (
        <IconButton
          icon="refresh"
          label={strings.retry}
          onClick={() => request({ type: 'retry', turn: id })}
        />
      )}
      {texts.length > 0 && <CopyButton label={strings.copy} getText={() => joinForCopy(texts)} />}
      {canVote && [renderVote('up', strings.helpful), renderVote('down', strings.unhelpful)]}
      {usage && (
        <button
          class="usage"
          title={usage.tooltip}
          aria-expanded={showsUsage}
          onClick={() => setShowsUsage(!showsUsage)}
        >
          <span class="label">{usage.label}</span>
        </button>
      )}
      {showsUsage && <small>{usage?.tooltip}</small>}
    </div>
  );
}

/** An anchor's address means nothing outside the view. */
const joinForCopy = (texts: string[]) =>
  texts
    .map((text) => text.replace(/^\n+/, '').trimEnd())
    .join('\n\n')
    .replace(/\[((?:\\.|[^\\[\]])*)\]\(anchor:\d+\)/g, '$1');

const Tree = ({ items, onClick }: { items: TreeItem[]; onClick(item: Item): void }) => (
  <ul class="tree">
    {items.map((item) => (
      <li>
        {item.children ? (
          <details open>
            <summary>
              <ItemLabel icon="chevron-right" label={item.label} />
            </summary>
            <Tree items={item.children} onClick={onClick} />
          </details>
        ) : (
          <ItemButton class="file" item={item} onClick={onClick} />
        )}
      </li>
    ))}
  </ul>
);
