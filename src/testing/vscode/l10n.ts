import { state } from './state';

type Values = Record<string, unknown> | unknown[];
type Message = { message: string; args?: Values; comment?: string | string[] };

export const l10n = {
  t(first: string | Message, ...rest: unknown[]): string {
    const values = (rest[0] && typeof rest[0] === 'object' ? rest[0] : rest) as Values;
    const {
      message,
      args = [],
      comment = [],
    } = typeof first === 'string' ? { message: first, args: values } : first;
    const comments = [comment].flat().join('');
    const translation = state.bundle?.[comments ? `${message}/${comments}` : message];
    return (typeof translation === 'string' ? translation : message).replace(
      /\{([^}]+)\}/g,
      (whole, key: string) => String((args as Record<string, unknown>)[key] ?? whole),
    );
  },

  get bundle(): Record<string, string> | undefined {
    return state.bundle;
  },
};
