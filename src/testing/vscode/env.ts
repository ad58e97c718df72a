import type * as vscode from 'vscode';
import { EventEmitter } from './events';
import { state } from './state';

export class TelemetryTrustedValue<T> {
  constructor(readonly value: T) {}
}

/** It adds none of VS Code's common properties, and removes no paths or addresses from the data. */
function createTelemetryLogger(
  sender: vscode.TelemetrySender,
  options: vscode.TelemetryLoggerOptions = {},
): vscode.TelemetryLogger {
  let isEnabled = true;
  const complete = (data: object = {}): object => ({
    ...Object.fromEntries(
      Object.entries(data).map(([key, value]) => [
        key,
        value instanceof TelemetryTrustedValue ? value.value : value,
      ]),
    ),
    ...options.additionalCommonProperties,
  });
  const log = (event: string | Error, data?: object): void => {
    if (!isEnabled) return;
    if (typeof event !== 'string') sender.sendErrorData(event, complete(data));
    else {
      sender.sendEventData(
        `${state.extensions[0]?.id ?? 'test.extension'}/${event}`,
        complete(data),
      );
    }
  };
  return {
    isUsageEnabled: true,
    isErrorsEnabled: true,
    onDidChangeEnableStates: new EventEmitter<vscode.TelemetryLogger>().event,
    logUsage: log,
    logError: log,
    dispose() {
      isEnabled = false;
      void sender.flush?.();
    },
  };
}

export const env = {
  appName: 'Visual Studio Code',
  appHost: 'desktop',
  uriScheme: 'vscode',
  isTelemetryEnabled: true,
  createTelemetryLogger,

  get language(): string {
    return state.language;
  },

  set language(language: string) {
    state.language = language;
  },

  clipboard: {
    readText: async (): Promise<string> => state.clipboard,
    writeText: async (text: string): Promise<void> => void (state.clipboard = text),
  },

  /** In a remote window VS Code drops the path, so nothing should rely on it. */
  asExternalUri: async (uri: vscode.Uri): Promise<vscode.Uri> => uri.with({ path: '/' }),
};
