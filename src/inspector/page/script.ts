/**
 * The page's script. It is a string so that no bundler of an extension can change it, and so its
 * comments are here. All markup is made by the library: this loads parts, keeps the place, and polls.
 *
 * - The address holds the place. With no step in it, the page follows a running turn.
 * - `load` takes only what has our header, as a proxy answers for a server that has gone. From then
 *   on it gives what it has loaded before.
 * - `patch` changes nodes in place, so that a click, a scrolled box, a selection and what the user
 *   has opened all outlast an update.
 */
export const SCRIPT = `
const $ = (id) => document.getElementById(id);
const live = 'live' in document.body.dataset;
const parts = new Map([...document.querySelectorAll('template')].map((one) => [one.dataset.part, one.innerHTML]));
const shown = {};
let place, stopped;

async function load(path) {
  if (live) try {
    const response = await fetch('parts/' + path);
    const text = await response.text();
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

function parse(markup) {
  const template = document.createElement('template');
  template.innerHTML = markup;
  for (const time of template.content.querySelectorAll('time')) {
    if (time.dataset.at) time.textContent = new Date(+time.dataset.at).toLocaleTimeString();
  }
  return template.content;
}

function patch(parent, next) {
  let old = parent.firstChild;
  for (const node of [...next.childNodes]) {
    if (old?.nodeName !== node.nodeName || old.id !== node.id) {
      parent.insertBefore(node, old);
      continue;
    }
    if (node.attributes) {
      for (const { name } of [...old.attributes, ...node.attributes]) {
        const value = node.getAttribute(name);
        if (name === 'open' || old.getAttribute(name) === value) continue;
        if (value === null) old.removeAttribute(name);
        else old.setAttribute(name, value);
      }
      patch(old, node);
    } else if (!node.data.startsWith(old.data)) old.data = node.data;
    else if (node.length > old.length) old.appendData(node.data.slice(old.length));
    old = old.nextSibling;
  }
  while (old?.nextSibling) old.nextSibling.remove();
  old?.remove();
}

function select(list, option) {
  list.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
  option?.setAttribute('aria-selected', 'true');
  list.setAttribute('aria-activedescendant', option?.id ?? '');
}

const listed = () => $('turn-' + place.turn.split('.')[0]);

function name(method) {
  try {
    history[method](null, '', '#turn=' + place.turn + (place.step ? '&step=' + place.step : ''));
  } catch {}
}

async function show(update) {
  const mine = place;
  const { turn } = mine;
  const { children } = $('timeline');
  select($('turns'), listed());
  if (update || shown.turn !== turn) {
    const version = listed()?.dataset.version;
    const markup = turn && await load(turn);
    if (place !== mine) return;
    const fresh = [...parse(markup ?? '').children];
    for (const id of ['summary', 'chart', 'key', 'timeline']) {
      patch($(id), fresh.find((part) => part.dataset.for === id) ?? parse(''));
    }
    Object.assign(shown, { turn, version, known: !!markup });
  }
  const option = children[mine.step - 1] ?? children[children.length - 1];
  if (option && !mine.step && !$('chart').querySelector('.live')) {
    mine.step = children.length;
    name('replaceState');
  }
  select($('timeline'), option);
  const { from, to, step } = option?.dataset ?? {};
  for (const { dataset, classList } of $('chart').querySelectorAll('g')) {
    classList.toggle('selected', !!option && (dataset.state === to || (dataset.from === from && dataset.to === to)));
  }
  const path = turn + '/' + step;
  if (shown.path !== path) option?.scrollIntoView({ block: 'nearest' });
  const markup = option && await load(path);
  if (place !== mine) return;
  if (shown.path !== path) {
    $('detail').replaceChildren();
    $('detail').scrollTop = 0;
    if (!update) $('detail').scrollIntoView({ block: 'nearest' });
  } else if (shown.markup === markup) return;
  Object.assign(shown, { path, markup });
  const lack = stopped ? 'This was not loaded before the extension stopped.' : 'No steps to show.';
  patch($('detail'), parse(markup ?? '<p class="muted">' + lack + '</p>'));
}

function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  place = { turn: /^[\\d.-]+$/.exec(query.get('turn'))?.[0] ?? document.body.dataset.turn, step: +query.get('step') };
}

function go(turn, step, method = 'pushState') {
  if (turn === place.turn && step === place.step) method = 'replaceState';
  place = { turn, step };
  name(method);
  show();
}

async function refresh() {
  patch($('turns'), parse(await load('turns') ?? ''));
  place.turn ||= $('turns').firstElementChild?.dataset.turn ?? '';
  const version = listed()?.dataset.version;
  select($('turns'), listed());
  if (!shown.path || (!stopped && version && version !== shown.version)) await show(true);
  $('status').textContent = stopped ? 'The extension has stopped, so this page no longer updates.'
    : place.turn && !(listed() && shown.known) ? 'That turn is no longer kept.' : '';
  if (live) setTimeout(refresh, stopped ? 2000 : 400);
}

function listbox(list, choose) {
  list.addEventListener('click', ({ target }) => target.closest('li') && choose(target.closest('li')));
  list.addEventListener('keydown', (event) => {
    const options = [...list.children];
    const at = options.findIndex((option) => option.hasAttribute('aria-selected'));
    const move = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9 }[event.key];
    const option = move && options[Math.max(0, Math.min(options.length - 1, at + move))];
    if (!option) return;
    event.preventDefault();
    option.scrollIntoView({ block: 'nearest' });
    choose(option, 'replaceState', event.key === 'End');
  });
}

listbox($('turns'), ({ dataset }, method) => go(dataset.turn, 0, method));
listbox($('timeline'), ({ dataset }, method, follow) => go(shown.turn, follow ? 0 : +dataset.step + 1, method));
addEventListener('click', (event) => {
  const link = event.target.closest('a');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const query = new URLSearchParams(link.getAttribute('href').slice(1));
  go(query.get('turn'), +query.get('step'));
});
addEventListener('popstate', () => {
  readAddress();
  show();
});
$('fold').open = innerWidth > 860 && innerHeight > 560;
readAddress();
refresh();
`;
