import type { Usage } from '../record/format';

/** The items that are there, of a list in which each has a condition. */
export const compact = <T>(...items: (T | false | 0 | '' | undefined)[]): T[] =>
  items.filter(Boolean) as T[];

export const facts = (...all: (string | false | 0 | undefined)[]): string =>
  compact(...all).join(' · ');

export const number = (value: number): string => value.toLocaleString('en-US');

export const plural = (amount: number, noun: string): string =>
  `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const duration = (ms?: number): string =>
  ms === undefined ? '' : ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;

export const usageText = ({ input, output, cached, estimated }: Usage): string =>
  `${estimated ? 'about ' : ''}${number(input)} tokens in` +
  `${cached === undefined ? '' : ` (${number(cached)} cached)`}, ${number(output)} out`;

export const preview = (text: string): string => text.slice(0, 160);
