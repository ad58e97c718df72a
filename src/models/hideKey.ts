import type { StreamEvent } from './specification';

const HIDDEN = '[API key]';
/** So many characters in a row are a quotation of the key, and no accident. */
const MIN_QUOTED = 12;

/** Replaces the key in a text, also where it is escaped for JSON or a URL, or quoted only in part. */
export function hideKey(text: string, key: string | undefined): string {
  if (!key) return text;
  if (key.length < MIN_QUOTED) {
    // A local server's key may be as short as `x`, which is in many words.
    const literal = key.replace(/\W/g, '\\$&');
    return text.replace(new RegExp(`(?<![a-z\\d])${literal}(?![a-z\\d])`, 'gi'), HIDDEN);
  }
  const inJson = JSON.stringify(key).slice(1, -1);
  const forms = new Set([key, inJson, inJson.replaceAll('/', '\\/'), encodeURIComponent(key)]);
  const pieces = new Set<string>();
  for (const form of forms) {
    for (let i = 0; i + MIN_QUOTED <= form.length; i++) pieces.add(form.slice(i, i + MIN_QUOTED));
  }
  let result = '';
  let shownFrom = 0;
  for (let i = 0; i + MIN_QUOTED <= text.length; i++) {
    if (!pieces.has(text.slice(i, i + MIN_QUOTED))) continue;
    if (i >= shownFrom) result += text.slice(shownFrom, i) + HIDDEN;
    shownFrom = i + MIN_QUOTED;
  }
  return result + text.slice(shownFrom);
}

/** For a key that the author gave to the provider, which we don't know. A model's id can look like one. */
export const hideLikelyKeys = (text: string, modelId: string): string =>
  text.replace(/[\w+/=-]{20,}/g, (word) => {
    const isRandom = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(word));
    const isName = modelId.split(/[.:]/).some((part) => part.length > 4 && word.includes(part));
    return (isRandom || /[\da-f]{32}/.test(word)) && !isName ? HIDDEN : word;
  });

/** Some gateways stream their errors as the answer. Text that may be the key's start is held back. */
export async function* hideKeyInEvents(
  events: AsyncIterable<StreamEvent>,
  key: string | undefined,
): AsyncGenerator<StreamEvent> {
  if (!key || key.length < MIN_QUOTED) return yield* events;
  let held: Extract<StreamEvent, { id: string }> | undefined;
  function* release(): Generator<StreamEvent> {
    if (held?.delta) yield { ...held, delta: hideKey(held.delta, key) };
    held = undefined;
  }
  try {
    for await (const event of events) {
      if (event.type === 'text-delta' || event.type === 'reasoning-delta') {
        if (held?.type !== event.type || held.id !== event.id) yield* release();
        const text = ((held?.delta ?? '') + (event.delta ?? '')).replaceAll(key, HIDDEN);
        const start = findStart(text, key);
        held = { ...event, delta: text.slice(start) };
        yield { ...event, delta: hideKey(text.slice(0, start), key) };
      } else {
        // A raw chunk comes before each event, so it doesn't end a text.
        if (event.type !== 'raw') yield* release();
        yield event.type === 'tool-call' ? { ...event, input: hideKey(event.input, key) } : event;
      }
    }
  } catch (error) {
    yield* release();
    throw error;
  }
  yield* release();
}

/** The index from which the end of the text is the start of the key, or else the text's length. */
function findStart(text: string, key: string): number {
  let index = Math.max(0, text.length - key.length);
  while (!key.startsWith(text.slice(index))) index++;
  return index;
}
