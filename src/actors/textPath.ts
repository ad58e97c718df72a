import { brokenText } from '../journal/TurnState';
import { Continuation } from '../text/Continuation';
import { PartQueue } from '../text/PartQueue';
import type { Turn } from './Turn';

/** The way of one response's text into the journal. */
export interface TextPath {
  add(text: string): void;
  /** Resolves when all the text is written. Nothing that is still held follows a broken response. */
  end(broken: boolean): Promise<void>;
}

/** Text goes through the author's `transformText`, and loses any start that is shown already. */
export function textPath(turn: Turn): TextPath {
  const write = (text: string): void => void (text && turn.append({ type: 'wrote', text }));
  const rest = new Continuation(brokenText(turn.state), write);
  const { transformText } = turn.options;
  if (!transformText) {
    return { add: (text) => rest.add(text), end: async (broken) => void (broken || rest.end()) };
  }

  const queue = new PartQueue<string>();
  // A transform may give up what it holds when its source fails, and that may be half a secret.
  let cutOff = false;
  let failure: Error | undefined;
  async function* source(): AsyncGenerator<string> {
    try {
      yield* queue;
    } catch (error) {
      cutOff = true;
      throw error;
    }
  }
  const transformed = (async () => {
    for await (const text of transformText(source())) {
      if (cutOff) return;
      if (typeof text !== 'string') throw new TypeError('It must yield strings.');
      rest.add(text);
    }
  })().catch((cause: unknown) => {
    // The error's own message may quote the text, so it is not shown or stored.
    if (!cutOff)
      failure = new Error('"transformText" failed, so the rest of the response was withheld.', {
        cause,
      });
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
