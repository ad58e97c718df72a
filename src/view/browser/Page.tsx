import { useLayoutEffect, useReducer } from 'preact/hooks';
import { NO_TURN, type Item, type Notice } from '../protocol';
import { DetailsContext } from './chat/Card';
import { focusQuestion, Transcript } from './chat/Transcript';
import {
  Buttons,
  focusInput,
  Icon,
  IconButton,
  ItemButton,
  Logo,
  onKeys,
  request,
  SetupContext,
  useSetup,
} from './controls';
import { host, listen } from './host';
import { Input } from './input/Input';
import { Markdown } from './markdown/Markdown';
import { PastChats } from './PastChats';
import { reduce, type PageState } from './state';

const EMPTY: PageState = { turns: [], drafts: [], input: { attachments: [] } };

const act = ({ action }: Item) => request({ type: 'action', turn: NO_TURN, key: action! });

/** The keys of VS Code's own chat that a browser leaves to the page. */
function findShortcut({ key, ctrlKey, metaKey, target }: KeyboardEvent, startChat: () => void) {
  if (key === 'l') return ctrlKey && !metaKey && startChat;
  // On a Mac, these keys also take the caret to the start or the end of what is typed.
  const isEditing = metaKey && target instanceof HTMLTextAreaElement && target.value;
  if (!(ctrlKey || metaKey) || isEditing) return false;
  return key === 'ArrowUp'
    ? () => focusQuestion(-1)
    : key === 'ArrowDown' && (() => focusQuestion(1));
}

export function Page() {
  const [state, dispatch] = useReducer(reduce, EMPTY);
  const { setup, turns, input, reveal } = state;
  const showsChats = reveal?.target === 'chats';
  const showChat = () => dispatch({ type: 'reveal', target: 'input' });
  function startChat() {
    host.postMessage({ type: 'newChat' });
    showChat();
  }

  useLayoutEffect(() => {
    listen(dispatch);
    host.postMessage({ type: 'ready' });
    document.body.addEventListener(
      'keydown',
      onKeys((_, event) => findShortcut(event, startChat)),
    );
  }, []);
  useLayoutEffect(() => void (document.hasFocus() && focusInput()), [!setup, reveal]);
  if (!setup) return null;
  const { strings } = setup;

  return (
    <SetupContext.Provider value={setup}>
      {/* It stays while it is hidden, and so keeps its place and what is unfolded. */}
      <div class="chat" inert={showsChats}>
        <DetailsContext.Provider value={state.details}>
          {turns.length > 0 ? <Transcript {...state} /> : <Welcome />}
        </DetailsContext.Provider>
      </div>
      <div role="alert">{input.notice && <NoticeBar {...input.notice} />}</div>
      {/* After the notice, so that Undo is next to the search box, however long the list. */}
      {showsChats && <PastChats found={state.chats} onClose={showChat} />}
      <Input {...state} last={turns.at(-1)} hidden={showsChats} />
      {/* It is drawn at the top, but Tab reaches it from the input box, however long the chat. */}
      <header>
        {showsChats ? (
          <>
            <IconButton icon="arrow-left" label={strings.backToChat} onClick={showChat} />
            <h1 class="label">{strings.pastChats}</h1>
          </>
        ) : (
          turns.length > 0 && (
            <>
              <Logo />
              <h1 class="label" dir="auto" title={state.title}>
                {state.title ?? setup.title}
              </h1>
            </>
          )
        )}
        <div class="tools">
          <IconButton icon="add" label={strings.newChat} onClick={startChat} />
          {!showsChats && (
            <IconButton
              icon="history"
              label={strings.pastChats}
              onClick={() => dispatch({ type: 'reveal', target: 'chats' })}
            />
          )}
        </div>
      </header>
      <div id="status" class="unseen" role="status" />
    </SetupContext.Provider>
  );
}

function Welcome() {
  const { title, description, welcome, starters = [] } = useSetup();
  return (
    <div class="welcome">
      <Logo />
      <h1 dir="auto">{title}</h1>
      {welcome ? <Markdown {...welcome} turn={NO_TURN} /> : <p dir="auto">{description}</p>}
      <div class="row">
        {starters.map((item) => (
          <ItemButton class="starter" item={item} onClick={act} />
        ))}
      </div>
    </div>
  );
}

function NoticeBar({ text, severity, actions }: Notice) {
  const { strings } = useSetup();
  return (
    <div class="message notice">
      <Icon name={severity} />
      <div>
        <span dir="auto">{text}</span>
        <Buttons items={actions} choices onClick={act} />
      </div>
      <IconButton
        icon="close"
        label={strings.dismiss}
        onClick={() => request({ type: 'dismissNotice' })}
      />
    </div>
  );
}
