import type { HTMLTracer } from '@vscode/prompt-tsx';
import { contentSecurityPolicy } from './page';

/** The methods behind the router's `route`, which would leave their rejections unhandled. */
interface Router {
  getHTML(): Promise<string>;
  onRegen(url: URL, request: undefined, response: object): Promise<void>;
}

const getRouter = (tracer: HTMLTracer): Router => tracer.serveRouter('') as unknown as Router;

const DARK = `@media (prefers-color-scheme: dark) {
  html { background: #fff; filter: invert(0.9) hue-rotate(180deg); }
}`;

/**
 * prompt-tsx's own view of a render. It writes prompt text into its script unescaped, each constant
 * as one line of JSON, so those lines are escaped here.
 */
export async function tracerPage(tracer: HTMLTracer): Promise<string> {
  const nonce = crypto.randomUUID();
  const lines = (await getRouter(tracer).getHTML()).split('\n').map((line) => {
    if (/^\s*<script>$/.test(line)) return `<script nonce="${nonce}">`;
    if (/^\s*const SERVER_ADDRESS = /.test(line)) return "const SERVER_ADDRESS = './';";
    return /^\s*const \w+ = /.test(line) ? line.replaceAll('<', '\\u003c') : line;
  });
  const head = `<meta charset="utf-8">${contentSecurityPolicy(nonce)}<style>${DARK}</style>`;
  return `<!doctype html><html lang="en"><head>${head}</head>${lines.join('\n')}</html>`;
}

/** The tree as it would be pruned for the budget that the view's slider asks for. */
export async function tracerTree(tracer: HTMLTracer, query: URLSearchParams): Promise<object> {
  let json = '';
  const response = { setHeader() {}, end: (body: string) => (json = body) };
  await getRouter(tracer).onRegen(new URL(`tracer:?${query}`), undefined, response);
  return JSON.parse(json) as object;
}
