import { host } from '../../src/testing';
import { openPage, toShownView } from '../../src/testing/openView';
import { registerChatView } from '../../src/view';
import { scripted } from './chat';

export const VIEW = 'guide.chat';

/**
 * Registers a view and opens it, as `host.openView` does. It also has the `view` that the author
 * gets, the `page` with the protocol's own data, and the `context`, with which to open a second window.
 */
export async function openView(options, context = host.createContext()) {
  const model = 'models' in options ? undefined : scripted([]);
  const view = registerChatView(context, VIEW, { model, ...options });
  const page = await openPage(VIEW);
  async function reload(changes = {}) {
    view.dispose();
    return openView({ ...options, ...changes }, context);
  }
  return Object.defineProperties(
    Object.assign(toShownView(page), { view, page, context, reload }),
    {
      last: { get: () => toShownView(page).turns.at(-1) },
      /** The last turn, as the page was sent it. */
      data: { get: () => page.turns.at(-1) },
    },
  );
}

/** The context of an extension that has the setting `guide.local.model`. */
export function contextWithSettings() {
  const contributes = {
    views: { guide: [{ type: 'webview', id: VIEW }] },
    configuration: { properties: { 'guide.local.model': { type: 'string' } } },
  };
  return { ...host.createContext(), extension: { packageJSON: { contributes } } };
}

/** A promise for a handler or a tool to wait on, and `reached`, which tells a test that it does. */
export function createGate() {
  let open, reach;
  const opened = new Promise((resolve) => (open = resolve));
  const reached = new Promise((resolve) => (reach = resolve));
  const wait = (token?) => (token?.onCancellationRequested(open), reach(), opened);
  return { open, reached, wait };
}

/** Waits until a running turn's batch of changes has reached the page. */
export async function until(test) {
  while (!test()) await new Promise((resolve) => setTimeout(resolve, 5));
}
