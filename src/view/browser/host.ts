// The page's line to the extension.
import type { FromPage, ToPage } from '../protocol';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): { draft: string } | undefined;
  setState(state: { draft: string }): void;
};

export const host = acquireVsCodeApi();

/** Listens to the extension, until the returned function is called. */
export function listen(listener: (message: ToPage) => void): () => void {
  const receive = ({ data }: MessageEvent<ToPage>) => listener(data);
  addEventListener('message', receive);
  return () => removeEventListener('message', receive);
}
