import { omitUndefined, type TurnRecord, type Usage } from './format';

type Spending = {
  readonly [Key in keyof Pick<TurnRecord, 'rounds' | 'faults' | 'asides'>]: Readonly<
    TurnRecord[Key]
  >;
};

/** The sum for all the requests of a record, or `undefined` if none was answered. */
export function totalUsage({ rounds, faults = [], asides = [] }: Spending): Usage | undefined {
  const inner = [...rounds.flatMap(({ calls }) => calls), ...asides].map(({ record }) => record);
  const all = [...rounds, ...faults, ...inner].flatMap((part) => part?.usage ?? []);
  if (!all.length) return undefined;
  const sum = (key: 'input' | 'output' | 'cached'): number =>
    all.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  return omitUndefined({
    input: sum('input'),
    output: sum('output'),
    cached: all.some((usage) => 'cached' in usage) ? sum('cached') : undefined,
    estimated: all.some((usage) => usage.estimated) || undefined,
  });
}

export const withUsage = (record: TurnRecord): TurnRecord =>
  omitUndefined({ ...record, usage: totalUsage(record) });
