import { isObject } from '../../text/json';
import type { Spend } from './Allowance';

/** The same text for equal values, whatever the order of their fields. */
export function keyOf(value: unknown, spend: Spend): string {
  let key: string;
  if (Array.isArray(value)) key = `[${value.map((item) => keyOf(item, spend)).join()}]`;
  else if (!isObject(value)) {
    key = typeof value === 'string' ? `${value.length}"${value}` : String(value);
  } else {
    key = '{';
    for (const name of Object.keys(value).sort()) {
      key += `${name.length}"${name}${keyOf(value[name], spend)},`;
    }
  }
  spend(2 + key.length / 200);
  return key;
}
