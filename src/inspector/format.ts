import type { Usage } from '../record/format';
import { compact } from '../util/collections';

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
