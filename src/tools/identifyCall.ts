import { isObject } from '../util/json';

const sortKeys = (_key: string, value: unknown): unknown =>
  isObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** A key that is the same for two calls of one tool with one input, whatever the order of its keys. */
export const identifyCall = ({ name, input }: { name: string; input: object }): string =>
  JSON.stringify([name, input], sortKeys);
