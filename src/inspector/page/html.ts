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

export const badge = (status: string): Html =>
  html`<span class="badge" data-status="${status}">${status}</span>`;

export const number = (value: number): string => value.toLocaleString('en-US');

export const plural = (amount: number, noun: string): string =>
  `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const duration = (ms: number): string =>
  ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;

export const preview = (text: string): string => text.slice(0, 160).toWellFormed();
