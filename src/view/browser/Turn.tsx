import { Component } from 'preact';
import type { Item, TreeItem, TurnData } from '../protocol';
import {
  copy,
  format,
  Icon,
  IconButton,
  ItemButton,
  ItemLabel,
  request,
  useSetup,
} from './controls';
import { host } from './host';
import { Markdown } from './Markdown';
import { renderIcons } from './renderMarkdown';

interface Props {
  turn: TurnData;
  isLast: boolean;
}

type Act = (item: Item) => void;

export class Turn extends Component<Props> {
  shouldComponentUpdate({ turn, isLast }: Props) {
    return turn !== this.props.turn || isLast !== this.props.isLast;
  }

  render({ turn, isLast }: Props) {
    const act: Act = ({ action }) =>
      host.postMessage({ type: 'action', turn: turn.id, key: action! });
    return (
      <article class="turn" aria-busy={turn.status === 'running'}>
        <div class="request">
          <h2>
            {turn.command && <span class="command">/{turn.command}</span>}
            {turn.command && turn.prompt ? ` ${turn.prompt}` : turn.prompt}
          </h2>
          <div class="row">
            {turn.attachments.map((item) => (
              <ItemButton class="chip" item={item} onClick={act} />
            ))}
          </div>
        </div>
        <Response turn={turn} isLast={isLast} act={act} />
      </article>
    );
  }
}

function Response({ turn, isLast, act }: Props & { act: Act }) {
  const { strings } = useSetup();
  const { id, references, blocks, status, error, pause } = turn;
  const running = status === 'running';
  const text = blocks.flatMap((block) => (block.kind === 'markdown' ? block.text : []));
  const follow = (block: number) => (href: string) =>
    host.postMessage({ type: 'link', turn: id, block, href });
  const answer: Act = ({ action }) => request({ type: 'action', turn: id, key: action! });
  const retry = () => request({ type: 'retry', turn: id });

  return (
    <div class="response">
      {references.length > 0 && (
        <details class="references">
          <summary>
            <Icon name="chevron-right" />
            {references.length > 1
              ? format(strings.references, references.length)
              : strings.oneReference}
          </summary>
          <Tree items={references} act={act} />
        </details>
      )}
      {blocks.map((block, index) =>
        block.kind === 'markdown' ? (
          <Markdown
            {...block}
            growing={running && index === blocks.length - 1}
            onLink={follow(index)}
          />
        ) : block.kind === 'tree' ? (
          <Tree items={block.items} act={act} />
        ) : (
          <Buttons items={block.items} act={act} />
        ),
      )}
      {running && (
        <div class="progress">
          <Icon name="loading spin" />
          <Markdown text={turn.progress ?? strings.working} icons onLink={follow(-1)} />
        </div>
      )}
      {status === 'stopped' && <div class="progress">{strings.stopped}</div>}
      {error && (
        <div class="message error">
          <Icon name="error" />
          <div>
            <Markdown text={error} onLink={follow(-1)} />
            {isLast && <Buttons items={[{ label: strings.retry }]} act={retry} />}
          </div>
        </div>
      )}
      {isLast && pause && (
        <div class="pause" role="group" aria-label={strings.waiting}>
          <Buttons items={pause.choices} act={answer} />
        </div>
      )}
      {!running && !error && !(isLast && pause) && (
        <div class="row toolbar">
          {isLast && <IconButton icon="refresh" label={strings.retry} onClick={retry} />}
          {text.length > 0 && (
            <IconButton
              icon="copy"
              label={strings.copy}
              onClick={(button) => void copy(joinForCopy(text), button, strings.copied)}
            />
          )}
        </div>
      )}
      {isLast &&
        turn.followups.map((item) => <ItemButton class="followup" item={item} onClick={answer} />)}
    </div>
  );
}

/** An anchor's address means nothing outside the view. */
const joinForCopy = (texts: string[]) =>
  texts.join('\n\n').replace(/\[((?:\\.|[^\\[\]])*)\]\(anchor:\d+\)/g, '$1');

const Buttons = ({ items, act }: { items: Item[]; act: Act }) => (
  <div class="row">
    {items.map((item) => (
      <button
        class="button"
        title={item.tooltip}
        onClick={() => act(item)}
        dangerouslySetInnerHTML={{ __html: renderIcons(item.label) }}
      />
    ))}
  </div>
);

const Tree = ({ items, act }: { items: TreeItem[]; act: Act }) => (
  <ul class="tree">
    {items.map((item) => (
      <li>
        {item.children ? (
          <details open>
            <summary>
              <ItemLabel icon="chevron-right" label={item.label} />
            </summary>
            <Tree items={item.children} act={act} />
          </details>
        ) : (
          <ItemButton class="file" item={item} onClick={act} />
        )}
      </li>
    ))}
  </ul>
);
