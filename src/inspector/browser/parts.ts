// The library makes all markup. The page only loads it in parts, and puts those in place.
import { Idiomorph } from 'idiomorph';

/** A live page fetches its parts. Any other holds them all as templates. */
export const isLive = 'live' in document.body.dataset;

const parts = new Map(
  [...document.querySelectorAll('template')].map((one) => [one.dataset.part, one.innerHTML]),
);

let stopped = false;
export const hasStopped = (): boolean => stopped;

/** A part's markup. Once the extension has stopped, it is what was loaded before. */
export async function load(path: string): Promise<string | undefined> {
  if (!isLive) return parts.get(path);
  try {
    const response = await fetch(`parts/${path}`);
    const text = await response.text();
    // In a remote window, a proxy answers for a server that has gone.
    stopped = !response.headers.has('x-turn-trace');
    if (!stopped && response.status !== 404) {
      if (!response.ok) return '<p class="warning">This part could not be made.</p>';
      parts.set(path, text);
    }
  } catch {
    stopped = true;
  }
  return parts.get(path);
}

export function parse(markup = ''): DocumentFragment {
  const template = document.createElement('template');
  template.innerHTML = markup;
  for (const time of template.content.querySelectorAll('time')) {
    if (time.dataset.at) time.textContent = new Date(Number(time.dataset.at)).toLocaleTimeString();
  }
  return template.content;
}

/** Changes nodes in place, so that a click, a scrolled box, a selection and an open fold outlast it. */
export function patch(parent: Element, next: ParentNode): void {
  void Idiomorph.morph(parent, [...next.childNodes], {
    morphStyle: 'innerHTML',
    callbacks: {
      beforeAttributeUpdated: (name) => name !== 'open',
      // To set a text anew would drop a selection in it.
      beforeNodeMorphed(old: Node, node) {
        if (!(old instanceof Text && node instanceof Text && node.data.startsWith(old.data))) {
          return true;
        }
        old.appendData(node.data.slice(old.length));
        return false;
      },
    },
  });
}
