import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chip, TurnData } from '../../protocol';
import { focusInput, IconButton, ItemButton, onKeys, request, useSetup } from '../controls';
import { host } from '../host';

/** A question as it was typed. */
export const formatQuestion = ({ command, prompt }: TurnData) =>
  command ? `/${command} ${prompt}` : prompt;

const markMentions = (prompt: string, attachments: Chip[]) =>
  prompt
    .split(/(#[^\s#]*[\p{L}\d_])/u)
    .map((piece) =>
      attachments.some(({ label }) => piece === `#${label}`) ? (
        <bdi class="command">{piece}</bdi>
      ) : (
        piece
      ),
    );

export function Question({ turn }: { turn: TurnData }) {
  const { strings } = useSetup();
  const [editing, setEditing] = useState(false);
  const { id, command, prompt, attachments } = turn;
  return (
    <div class="request">
      {editing ? (
        <Editor turn={turn} onEnd={() => setEditing(false)} />
      ) : (
        <div class="bubble">
          <h2 id={`question-${id}`} dir="auto">
            {command && <bdi class="command">/{command}</bdi>}
            {command && prompt && ' '}
            {markMentions(prompt, attachments)}
          </h2>
          <IconButton
            icon="edit"
            label={strings.edit}
            describedBy={`question-${id}`}
            onClick={() => setEditing(true)}
          />
        </div>
      )}
      <div class="row">
        {attachments.map((item) => (
          <ItemButton
            class="chip"
            item={item}
            onClick={() => host.postMessage({ type: 'action', turn: id, key: item.action! })}
          />
        ))}
      </div>
    </div>
  );
}

function Editor({ turn, onEnd }: { turn: TurnData; onEnd(): void }) {
  const { strings } = useSetup();
  const [text, setText] = useState(formatQuestion(turn));
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => box.current!.focus(), []);
  function cancel() {
    focusInput();
    onEnd();
  }
  function send() {
    if (!text.trim()) return;
    request({ type: 'edit', turn: turn.id, text });
    onEnd();
  }

  return (
    <div class="box" onKeyDown={onKeys((key) => key === 'Escape' && cancel)}>
      <textarea
        ref={box}
        rows={1}
        dir="auto"
        value={text}
        aria-label={strings.edit}
        aria-description={strings.editHint}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeys((key) => key === 'Enter' && send)}
      />
      <div class="actions">
        <small>{strings.editHint}</small>
        <IconButton icon="close" label={strings.cancel} onClick={cancel} />
        <IconButton icon="arrow-up" label={strings.send} disabled={!text.trim()} onClick={send} />
      </div>
    </div>
  );
}
