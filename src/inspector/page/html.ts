import type { Usage } from '../../record/format';

/** Markup. Anything else that is put into markup is escaped, and stays text. */
export class Html {
  constructor(private readonly markup: string) {}

  toString(): string {
    return this.markup;
  }
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function serialize(content: Content): string {
  if (content === undefined || content === false) return '';
  if (content instanceof Html) return content.toString();
  if (Array.isArray(content)) return content.map(serialize).join('');
  return String(content).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export const html = (strings: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(strings.reduce((markup, next, i) => markup + serialize(values[i - 1]) + next));

/** HTML drops one line break at the start of a `pre`, so it gets one to drop. */
export const pre = (text: string): Html => new Html(`<pre>\n${serialize(text)}</pre>`);

export function prettyJson(json: string): Html {
  try {
    return pre(JSON.stringify(JSON.parse(json), null, 2));
  } catch {
    return pre(json);
  }
}

export const badge = (status: string, text = status): Html =>
  html`<span class="badge" data-status="${status}">${text}</span>`;

export const note = (text: Content): Html => html`<p class="muted">${text}</p>`;

export const warning = (text: Content): Html => html`<p class="warning">${text}</p>`;

export const heading = (text: string): Html => html`<h3>${text}</h3>`;

export const field = (name: string, value: Html): Html => html`<h4>${name}</h4>${value}`;

/** A link within the page. */
export const link = (text: Content, turn: string, step?: number): Html =>
  html`<a href="#turn=${turn}${step !== undefined && `&step=${step + 1}`}">${text}</a>`;

export const facts = (...all: (string | false | undefined)[]): string =>
  all.filter(Boolean).join(' · ');

export const number = (value: number): string => value.toLocaleString('en-US');

export const plural = (amount: number, noun: string): string =>
  `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const duration = (ms: number): string =>
  ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;

export const usageText = ({ input, output, cached, estimated }: Usage): string =>
  `${estimated ? 'about ' : ''}${number(input)} tokens in` +
  `${cached === undefined ? '' : ` (${number(cached)} cached)`}, ${number(output)} out`;

export const preview = (text: string): string => text.slice(0, 160).toWellFormed();
