import { useMemo } from 'preact/hooks';
import { CopyButton, IconButton, ItemButton, useSetup } from '../controls';
import { host } from '../host';
import './colours.css';
import { colourByGrammar } from './grammars';
import { highlight } from './highlight';

/** Longer code is not highlighted. Code that still grows is highlighted again for each piece. */
const MAX_HIGHLIGHTED = { growing: 5_000, complete: 100_000 };
/** These can make code read differently from how it runs. */
const BIDI_CONTROL = /([\u202a-\u202e\u2066-\u2069])/;

interface Props {
  code: string;
  language: string;
  /** The turn whose answer it is in. Other code can only be copied. */
  turn?: number;
  growing?: boolean;
  /** Its end is missing. `DELETE FROM t` must not be run before its `WHERE` has arrived. */
  partial?: boolean;
}

export function CodeBlock({ code, language, turn, growing, partial }: Props) {
  const { strings, codeActions = [] } = useSetup();
  const fits = code.length <= MAX_HIGHLIGHTED[growing ? 'growing' : 'complete'];
  const content = useMemo(() => renderCode(code, fits ? language : ''), [code, language, fits]);
  const actions = codeActions.filter(
    ({ languages }) => turn !== undefined && (!languages || languages.includes(language)),
  );

  return (
    <div class="code" dir="ltr">
      <div class={turn === undefined ? 'tools floating' : 'tools'}>
        {turn !== undefined && <span class="label">{language}</span>}
        {actions.map((item) => {
          const run = () =>
            host.postMessage({ type: 'code', turn: turn!, key: item.action, code, language });
          // An action for certain languages is the extension's own, so an icon alone says too little.
          return item.icon && !item.languages ? (
            <IconButton icon={item.icon} label={item.label} disabled={partial} onClick={run} />
          ) : (
            <ItemButton item={item} disabled={partial} onClick={run} />
          );
        })}
        <CopyButton label={strings.copyCode} getText={() => code} />
      </div>
      <pre>{content}</pre>
    </div>
  );
}

function renderCode(code: string, language: string) {
  const pieces = code.split(BIDI_CONTROL);
  if (pieces.length > 1) {
    const reveal = (control: string) => (
      <mark>U+{control.charCodeAt(0).toString(16).toUpperCase()}</mark>
    );
    return <code>{pieces.map((piece, index) => (index % 2 ? reveal(piece) : piece))}</code>;
  }
  const spans = colourByGrammar(code, language);
  if (spans) {
    return (
      <code>
        {spans.map(({ text, kind }) => (kind ? <span class={`hljs-${kind}`}>{text}</span> : text))}
      </code>
    );
  }
  // The only HTML in the page. highlight.js escapes the code.
  const html = highlight(code, language);
  return html ? (
    <code key="html" dangerouslySetInnerHTML={{ __html: html }} />
  ) : (
    <code>{code}</code>
  );
}
