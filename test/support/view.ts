import vscode = require('vscode');
import { createScriptedModel, host } from '../../src/testing';
import { registerChatView } from '../../src/view';
import { workView } from './viewPage';

const noEvent = () => new vscode.Disposable(() => {});

/**
 * Registers a chat view on the stand-in, and gives it a webview whose page is the caller. Pass an
 * earlier view's `context` to play a reload.
 */
export function registerView(options, { context = host.createContext(), onMessage }) {
  let provider, receive;
  const replaced = [
    [vscode.window, 'registerWebviewViewProvider', (_id, given) => ((provider = given), noEvent())],
    [vscode.window, 'onDidChangeActiveTextEditor', noEvent],
    [vscode.window, 'onDidChangeTextEditorSelection', noEvent],
  ].map(([owner, name, value]) => {
    const before = owner[name];
    owner[name] = value;
    return () => (owner[name] = before);
  });
  const model = createScriptedModel([]);
  const webview = {
    onDidReceiveMessage: (listener) => ((receive = listener), noEvent()),
    postMessage: async (message) => onMessage(JSON.parse(JSON.stringify(message))),
  };
  try {
    const view = registerChatView(context, 'guide.chat', { model, ...options });
    provider.resolveWebviewView({ webview, onDidDispose: noEvent });
    return { view, context, html: webview.html, post: receive };
  } finally {
    for (const restore of replaced) restore();
  }
}

/** The real page in a plain browser, joined to a view on the stand-in. `load` opens it anew. */
export async function openInBrowser(browser, options, context?) {
  const page = await browser.newPage({ viewport: { width: 400, height: 600 } });
  const problems = [];
  page.on('pageerror', ({ message }) => problems.push(message));
  page.on('console', (line) => line.type() === 'error' && problems.push(line.text()));
  const onMessage = (message) =>
    page
      .evaluate((json) => postMessage(JSON.parse(json), '*'), JSON.stringify(message))
      .catch(() => {});
  const registered = registerView(options, { context, onMessage });
  await page.exposeFunction('toExtension', (message) => void registered.post(message));
  await page.addInitScript(`
    window.acquireVsCodeApi = () => ({
      postMessage: toExtension,
      getState: () => JSON.parse(sessionStorage.state ?? 'null'),
      setState: (state) => (sessionStorage.state = JSON.stringify(state)),
    });`);
  await page.route('http://127.0.0.1/', (route) =>
    route.fulfill({ contentType: 'text/html', body: registered.html }),
  );
  const load = () => page.goto('http://127.0.0.1/');
  await load();
  return { ...registered, ...workView(() => page), page, problems, load };
}
