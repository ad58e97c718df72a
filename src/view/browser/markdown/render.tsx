// Markdown becomes Preact's nodes, never HTML. So all text stays text, and an element that is drawn
// again keeps its focus, its selection and its scroll position.
import MarkdownIt, { type Token } from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';
import { h, type ComponentChild, type ComponentChildren } from 'preact';
import { parseLink } from '../../links';
import type { MarkdownBlock } from '../../protocol';
import { Icon, withIcons } from '../controls';
import { host } from '../host';
import { CodeBlock } from './CodeBlock';
import { verbatim } from './verbatim';

/** Deeper elements are left out, though not their text. Thousands would overflow the stack. */
const MAX_DEPTH = 40;

export interface Options extends Pick<MarkdownBlock, 'trust' | 'icons'> {
  turn: number;
  /** Which block of the turn it is, if any. Only there does code have actions. */
  block?: number;
  /** Set while text may be added at the end. */
  growing?: boolean;
  /** Set if the answer did not come to its end, or not yet. */
  incomplete?: boolean;
}

/** A paragraph, list, table or the like, and the line that it starts on. */
export interface Chunk {
  node: ComponentChild;
  line: number;
}

const markdown = new MarkdownIt({ html: false, linkify: true }).use(cjkFriendly).use(verbatim);
// Otherwise a file name such as README.md would become a web address.
markdown.linkify.set({ fuzzyLink: false });
// `renderLink` decides, so that a refused link shows as its label and not as its source.
markdown.validateLink = () => true;

/** The address is no `href`, which VS Code would open by itself, and it is always the tooltip. */
function renderLink(href: string, label: ComponentChildren, { trust, turn, block = -1 }: Options) {
  const link = parseLink(href, trust);
  if (!link) return <a>{label}</a>;
  const follow = (event: MouseEvent) => {
    event.preventDefault();
    // Otherwise VS Code's own listener follows the link too.
    event.stopPropagation();
    host.postMessage({ type: 'link', turn, block, href });
  };
  return link.kind === 'anchor' ? (
    <a href="#" class="chip" onClick={follow}>
      <Icon name="file" />
      {label}
    </a>
  ) : (
    <a href="#" title={link.kind === 'command' ? link.command : href} onClick={follow}>
      {label}
    </a>
  );
}

function renderElement(token: Token, children: ComponentChild[], options: Options) {
  const { tag, level, hidden } = token;
  if (hidden) return <>{children}</>;
  if (tag === 'a') return renderLink(String(token.attrGet('href')), children, options);
  if (tag === 'table') {
    return (
      <div class="table" dir="auto">
        <table>{children}</table>
      </div>
    );
  }
  const dir = token.block && level === 0 ? 'auto' : undefined;
  // The attributes are markdown-it's own: where a list starts, and how a cell is aligned.
  return h(tag, { ...Object.fromEntries(token.attrs ?? []), dir }, children);
}

function renderLeaf(token: Token, options: Options, inCell: boolean): ComponentChild {
  const { content } = token;
  switch (token.type) {
    case 'inline':
      return renderTokens(token.children!, options, inCell);
    case 'softbreak':
    case 'hardbreak':
      return [<br />, '\n'];
    case 'br':
      return inCell ? <br /> : content;
    case 'hr':
      return <hr />;
    case 'code_inline':
      return <code dir="ltr">{content}</code>;
    case 'tex':
      return h(token.tag, { class: 'tex', dir: 'ltr' }, content);
    case 'image': {
      // Loading an image would tell its server whatever a model has put into the address.
      const source = String(token.attrGet('src'));
      const isData = /^data:image\/(png|jpeg|gif|webp);/.test(source);
      return isData ? (
        <img src={source} alt={content} />
      ) : (
        renderLink(source, content || source, options)
      );
    }
    case 'fence':
    case 'code_block': {
      const [first, end] = token.map!;
      const isClosed = end - first > content.replace(/\n$/, '').split('\n').length + 1;
      return (
        <CodeBlock
          code={content.replace(/\n$/, '')}
          language={token.info.trim().split(/\s/)[0]!.toLowerCase()}
          turn={options.block === undefined ? undefined : options.turn}
          growing={options.growing}
          partial={options.incomplete && !isClosed}
        />
      );
    }
    default:
      return options.icons ? withIcons(content) : content;
  }
}

function renderTokens(tokens: Token[], options: Options, inCell = false): ComponentChild[] {
  const open: { token?: Token; children: ComponentChild[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting > 0) {
      open.push({ token, children: [] });
    } else if (token.nesting === 0) {
      const { token: parent, children } = open.at(-1)!;
      children.push(renderLeaf(token, options, inCell || /^t[dh]$/.test(parent?.tag ?? '')));
    } else {
      const { token: opening, children } = open.pop()!;
      const nodes =
        open.length > MAX_DEPTH ? children : [renderElement(opening!, children, options)];
      for (const node of nodes) open.at(-1)!.children.push(node);
    }
  }
  return open[0]!.children;
}

/** Renders each top-level block apart, so that a finished one need not be drawn again. */
export function renderMarkdown(text: string, options: Options): Chunk[] {
  const chunks: Chunk[] = [];
  let tokens: Token[] = [];
  for (const token of markdown.parse(text, {})) {
    tokens.push(token);
    if (token.level > 0 || token.nesting > 0) continue;
    chunks.push({ node: renderTokens(tokens, options)[0], line: tokens[0]!.map![0] });
    tokens = [];
  }
  return chunks;
}

/** Renders a text that only grows, at a cost that doesn't grow with it. */
export class StreamRenderer {
  private settled: Chunk[] = [];
  private settledText = '';

  render(text: string, options: Options): Chunk[] {
    // A response that is asked for again starts anew.
    if (!text.startsWith(this.settledText)) [this.settled, this.settledText] = [[], ''];
    const rest = text.slice(this.settledText.length);
    const chunks = renderMarkdown(rest, options);
    // The last block may yet join the one before it, as "2" joins a list once its dot arrives.
    const open = chunks.slice(-2);
    if (chunks.length > open.length) {
      const lines = rest.split(/(?<=\n|\r(?!\n))/, open[0]!.line).join('');
      this.settled.push(...renderMarkdown(lines, { ...options, growing: false }));
      this.settledText += lines;
    }
    return [...this.settled, ...open];
  }
}
