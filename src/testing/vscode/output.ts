import { EventEmitter } from './events';
import { state } from './state';

export enum LogLevel {
  Off = 0,
  Trace = 1,
  Debug = 2,
  Info = 3,
  Warning = 4,
  Error = 5,
}

function format(value: unknown): string {
  if (value instanceof Error) return value.stack ?? value.message;
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function createOutputChannel(name: string, options?: string | { log: true }): object {
  if (!name.trim()) throw new Error('illegal argument `name`. must not be falsy');
  let isClosed = false;
  const replace = (text: string): void => {
    if (isClosed) throw new Error('Channel has been closed');
    state.output.set(name, text);
  };
  const append = (text: string): void => replace((state.output.get(name) ?? '') + text);
  append('');
  const channel = {
    name,
    append,
    appendLine: (text: string) => append(`${text}\n`),
    replace,
    clear: () => replace(''),
    show() {},
    hide() {},
    dispose: () => void (isClosed = true),
  };
  if (typeof options !== 'object' || !options.log) return channel;

  const logAs =
    (level: string) =>
    (...values: unknown[]) =>
      append(`[${level}] ${values.map(format).join(' ')}\n`);
  return {
    ...channel,
    // VS Code starts at Info. A test wants to see every line.
    logLevel: LogLevel.Trace,
    onDidChangeLogLevel: new EventEmitter<LogLevel>().event,
    append: logAs('info'),
    appendLine: logAs('info'),
    trace: logAs('trace'),
    debug: logAs('debug'),
    info: logAs('info'),
    warn: logAs('warning'),
    error: logAs('error'),
  };
}
