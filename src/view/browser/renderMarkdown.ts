// The only source of HTML in the page. Raw HTML is off, so all that the text holds is escaped.
import MarkdownIt, { type Token } from 'markdown-it';
import { parseLink } from '../links';
import type { MarkdownBlock } from '../protocol';
import { highlight } from './highlight';

/** Longer code is not highlighted. Code that still grows is highlighted again for each piece. */
const MAX_HIGHLIGHTED = { growing: 5_000, complete: 100_000 };

type Options = Pick<MarkdownBlock, 'trust' | 'icons'> & { growing?: boolean; copyLabel: string };

/** A paragraph, list, table or the like, and the line that it starts on. */
export interface Chunk {
  html: string;
  line: number;
}

const markdown = new MarkdownIt({ html: false, linkify: true });
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;

// Otherwise a file name such as README.md would become a web address.
markdown.linkify.set({ fuzzyLink: false });
// `openLink` decides, so that a refused link shows as its label and not as its source.
markdown.validateLink = () => true;

/** The address is no `href`, which VS Code would open by itself, and it is always the tooltip. */
function openLink(href: string, { trust }: Options): string {
  const link = parseLink(href, trust);
  if (!link) return '<a>';
  const start = `<a href="#" data-href="${escapeHtml(href)}"`;
  if (link.kind === 'anchor') {
    return `${start} class="chip"><i class="codicon codicon-file" aria-hidden="true"></i>`;
  }
  return `${start} title="${escapeHtml(link.kind === 'command' ? link.command : href)}">`;
}

rules.link_open = (tokens, index, _, env) =>
  openLink(String(tokens[index]!.attrGet('href')), env as Options);

// Loading an image would tell its server whatever a model has put into the address.
rules.image = (tokens, index, _, env) => {
  const source = String(tokens[index]!.attrGet('src'));
  const label = escapeHtml(tokens[index]!.content);
  return /^data:image\/(png|jpeg|gif|webp);/.test(source)
    ? `<img src="${escapeHtml(source)}" alt="${label}">`
    : `${openLink(source, env as Options)}${label || escapeHtml(source)}</a>`;
};

rules.text = (tokens, index, _, env) => {
  const { content } = tokens[index]!;
  return (env as Options).icons ? renderIcons(content) : escapeHtml(content);
};

rules.fence = rules.code_block = (tokens, index, _, env) => {
  const { content, info } = tokens[index]!;
  const { growing, copyLabel } = env as Options;
  const code = content.replace(/\n$/, '');
  const fits = code.length <= MAX_HIGHLIGHTED[growing ? 'growing' : 'complete'];
  const html = (fits && highlight(code, info.trim().split(/\s/)[0]!)) || escapeHtml(code);
  const label = escapeHtml(copyLabel);
  return (
    `<div class="code"><button class="icon codicon codicon-copy" data-copy title="${label}" ` +
    `aria-label="${label}"></button><pre><code>${html}</code></pre></div>`
  );
};

rules.table_open = () => '<div class="table"><table>';
rules.table_close = () => '</table></div>';
// The content security policy refuses the `style` that markdown-it aligns cells with.
rules.th_open = rules.td_open = (tokens, index) => {
  const cell = tokens[index]!;
  return `<${cell.tag} class="${/right|center/.exec(String(cell.attrGet('style'))) ?? ''}">`;
};

/** Text as HTML, with `$(name)` as an icon. */
export function renderIcons(text: string): string {
  return escapeHtml(text).replace(
    /(\\)?\$\(([a-z\d-]+)(~spin)?\)/g,
    (whole, escaped: string, name: string, spin: string) =>
      escaped
        ? whole.slice(1)
        : `<i class="codicon codicon-${name}${spin ? ' spin' : ''}" aria-hidden="true"></i>`,
  );
}

/** Renders each top-level block apart, so that those that stay the same keep their elements. */
export function renderMarkdown(text: string, options: Options): Chunk[] {
  const chunks: Chunk[] = [];
  const env = { ...options };
  let tokens: Token[] = [];
  for (const token of markdown.parse(text, env)) {
    tokens.push(token);
    if (token.level > 0 || token.nesting > 0) continue;
    const html = markdown.renderer.render(tokens, markdown.options, env);
    chunks.push({ html, line: tokens[0]!.map![0] });
    tokens = [];
  }
  return chunks;
}

/** Renders a text that only grows, at a cost that doesn't grow with it. */
export class StreamRenderer {
  private readonly settled: Chunk[] = [];
  private offset = 0;

  render(text: string, options: Options): Chunk[] {
    const rest = text.slice(this.offset);
    const chunks = renderMarkdown(rest, { ...options, growing: true });
    // The last block may yet join the one before it, as "2" joins a list once its dot arrives.
    const open = chunks.slice(-2);
    if (chunks.length > open.length) {
      const lines = rest.split(/(?<=\n|\r(?!\n))/, open[0]!.line).join('');
      this.settled.push(...renderMarkdown(lines, options));
      this.offset += lines.length;
    }
    return [...this.settled, ...open];
  }
}
