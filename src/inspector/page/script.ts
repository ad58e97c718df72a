/**
 * The page's script. All markup is made by the library, so this only loads parts, keeps the
 * selection, and polls. It is a string so that no bundler of an extension can change it.
 */
export const SCRIPT = `
const $ = (id) => document.getElementById(id);
const live = 'live' in document.body.dataset;
const shown = { turn: Number(document.body.dataset.turn), step: 0, follow: true };
const markupOf = new WeakMap();

async function load(path) {
  if (!live) return document.querySelector('template[data-part="' + path + '"]')?.innerHTML ?? '';
  const response = await fetch('parts/' + path);
  return response.ok ? response.text() : '';
}

// Unchanged markup is left alone, with what the user has opened and selected in it.
function fill(element, markup) {
  if (markupOf.get(element) !== markup) element.innerHTML = markup;
  markupOf.set(element, markup);
}

function select(list, option) {
  list.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
  option?.setAttribute('aria-selected', 'true');
  list.setAttribute('aria-activedescendant', option?.id ?? '');
}

async function showStep(step, reveal) {
  const { turn } = shown;
  const option = $('step-' + step);
  if (!option) return;
  shown.step = step;
  shown.follow = !option.nextElementSibling;
  select($('timeline'), option);
  if (reveal) option.scrollIntoView({ block: 'nearest' });
  const { from, to } = option.dataset;
  for (const { dataset, classList } of $('chart').querySelectorAll('g')) {
    classList.toggle('selected', dataset.state === to || (dataset.from === from && dataset.to === to));
  }
  const markup = await load(turn + '/' + step);
  if (shown.turn !== turn || shown.step !== step) return;
  if (shown.detail !== turn + '/' + step) $('detail').scrollTop = 0;
  shown.detail = turn + '/' + step;
  fill($('detail'), markup);
}

async function showTurn(turn) {
  if (turn !== shown.turn) Object.assign(shown, { turn, follow: true });
  select($('turns'), $('turn-' + turn));
  shown.version = $('turn-' + turn)?.dataset.version;
  const template = document.createElement('template');
  template.innerHTML = await load(turn);
  if (shown.turn !== turn) return;
  for (const part of template.content.children) fill($(part.dataset.for), part.innerHTML);
  await showStep(shown.follow ? $('timeline').children.length - 1 : shown.step, shown.follow);
}

async function refresh() {
  try {
    fill($('turns'), await load('turns'));
    const option = $('turn-' + shown.turn);
    select($('turns'), option);
    const newest = $('turns').firstElementChild;
    if (option && option.dataset.version !== shown.version) await showTurn(shown.turn);
    else if (!shown.turn && newest) await showTurn(Number(newest.dataset.turn));
    $('status').textContent = option || !newest || $('turn-' + shown.turn) ? '' : 'That turn is no longer kept.';
  } catch {
    $('status').textContent = 'The extension has stopped, so this page no longer updates.';
  }
  if (live) setTimeout(refresh, 400);
}

function listbox(list, choose) {
  const pick = (option) => option && choose(option).catch(() => {});
  list.addEventListener('click', (event) => pick(event.target.closest('li')));
  list.addEventListener('keydown', (event) => {
    const options = [...list.children];
    const at = options.findIndex((option) => option.hasAttribute('aria-selected'));
    const moves = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
    if (!(event.key in moves)) return;
    event.preventDefault();
    pick(options[Math.max(0, Math.min(options.length - 1, at + moves[event.key]))]);
  });
}

listbox($('turns'), (option) => {
  option.scrollIntoView({ block: 'nearest' });
  return showTurn(Number(option.dataset.turn));
});
listbox($('timeline'), (option) => showStep(Number(option.dataset.step), true));
refresh();
`;
