import { getBrokenText } from '../state/TurnState';
import { Continuation, sharedStart } from './Continuation';
import { PartQueue } from '../observers/PartQueue';
import { toFault } from './faults';
import type { Turn } from '../Turn';

/** Writes one response's text to the store. */
export interface TextWriter {
  add(text: string): void;
  /** Resolves when all the text is written. If the response broke off, held-back text is dropped. */
  end(broken: boolean): Promise<void>;
}

/** Text goes through the author's `transformText`, and loses any start that is shown already. */
export function createTextWriter(turn: Turn): TextWriter {
  function write(text: string): void {
    try {
      if (text) turn.store.dispatch({ type: 'wrote', text });
    } catch (error) {
      // The chat's stream can throw, and that is no fault of the model's.
      throw toFault('author', error);
    }
  }
  const shown = getBrokenText(turn.store.state);
  const rest = new Continuation(shown, write, () =>
    turn.store.note('A response that broke off started over, and the repeat was left out.'),
  );
  const { transformText } = turn.options;
  if (!transformText) {
    return { add: (text) => rest.add(text), end: async (broken) => void (broken || rest.end()) };
  }

  const queue = new PartQueue<string>();
  // When its source fails, a transform may flush its buffer, which may hold half a secret.
  let cutOff = false;
  let failure: Error | undefined;
  async function* source(): AsyncGenerator<string> {
    try {
      if (shown) yield shown;
      yield* queue;
    } catch (error) {
      cutOff = true;
      throw error;
    }
  }
  const transformed = (async () => {
    // A secret may lie across a break, so the transform gets the text that is already shown too.
    // `echo` is its output for that text alone, which must not be shown again.
    let echo = '';
    if (shown) for await (const text of transformText(only(shown))) echo += text;
    // What a transform adds at its end is no part of the echo.
    if (echo.startsWith(shown)) echo = shown;
    for await (const text of transformText(source())) {
      if (cutOff) return;
      if (typeof text !== 'string') throw new TypeError('It must yield strings.');
      const same = sharedStart(echo, text);
      echo = same < text.length ? '' : echo.slice(same);
      if (same < text.length) rest.add(text.slice(same));
    }
  })().catch((cause: unknown) => {
    // The error's own message may quote the text, so it is not shown or stored.
    if (!cutOff) {
      failure = new Error('"transformText" failed, so the rest of the response was withheld.', {
        cause,
      });
    }
  });

  return {
    add(text) {
      if (failure) throw failure;
      queue.push(text);
    },
    async end(broken) {
      if (broken) queue.fail(new Error('The response broke off.'));
      else queue.close();
      await transformed;
      if (failure) throw failure;
      if (!broken) rest.end();
    },
  };
}

async function* only(text: string): AsyncGenerator<string> {
  yield text;
}
