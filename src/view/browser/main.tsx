/*! Bundles preact (MIT, © Jason Miller), markdown-it with linkify-it, mdurl, uc.micro and punycode.js
 * (MIT, © Vitaly Puzrin, Alex Kocharin, Mathias Bynens), entities (BSD-2-Clause, © Felix Böhm),
 * highlight.js (BSD-3-Clause, © Ivan Sagalaev) and Codicons (CC BY 4.0, © Microsoft Corporation). */
import '@vscode/codicons/dist/codicon.css';
import { render } from 'preact';
import { useLayoutEffect, useReducer } from 'preact/hooks';
import type { Setup } from '../protocol';
import { focusInput, Icon, request, SetupContext } from './controls';
import { host, listen } from './host';
import { Input } from './Input';
import './markdown.css';
import './page.css';
import { reduce, type PageState } from './state';
import { Transcript } from './Transcript';

const EMPTY: PageState = { turns: [], drafts: [], input: { attachments: [] } };

function Page() {
  const [{ setup, turns, note, drafts, input }, dispatch] = useReducer(reduce, EMPTY);
  useLayoutEffect(() => {
    listen(dispatch);
    host.postMessage({ type: 'ready' });
  }, []);
  useLayoutEffect(() => void (document.hasFocus() && focusInput()), [setup]);
  if (!setup) return null;

  return (
    <SetupContext.Provider value={setup}>
      {turns.length > 0 && (
        <header>
          <button onClick={() => request({ type: 'newChat' })}>
            <Icon name="add" />
            {setup.strings.newChat}
          </button>
        </header>
      )}
      {turns.length > 0 ? <Transcript turns={turns} note={note} /> : <Welcome {...setup} />}
      {input.notice && (
        <div class="message notice" role="alert">
          <Icon name="warning" />
          {input.notice}
        </div>
      )}
      <Input input={input} drafts={drafts} last={turns.at(-1)} />
      <div id="status" role="status" />
    </SetupContext.Provider>
  );
}

const Welcome = ({ title, description }: Setup) => (
  <div class="welcome">
    <Icon name="comment-discussion" />
    <h1>{title}</h1>
    <p>{description}</p>
  </div>
);

// When VS Code focuses the view, the user wants to type.
addEventListener('focus', () => document.activeElement === document.body && focusInput());
render(<Page />, document.querySelector('main')!);
