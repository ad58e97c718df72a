import type { InputData, Setup, ToPage, TurnData } from '../protocol';

export interface PageState {
  setup?: Setup;
  turns: readonly TurnData[];
  /** Stands before the first turn. */
  note?: string;
  input: InputData;
  /** All that the extension has put into the input box. */
  drafts: readonly Extract<ToPage, { type: 'draft' }>[];
}

/** Turns that a message doesn't touch keep their identity, and so are not drawn again. */
export function reduce(state: PageState, message: ToPage): PageState {
  const { turns } = state;
  switch (message.type) {
    case 'setup':
      return { ...state, setup: message.setup };
    case 'chat':
      return { ...state, turns: message.turns, note: message.note };
    case 'remove':
      return { ...state, turns: turns.filter(({ id }) => id !== message.id) };
    case 'input':
      return { ...state, input: message.input };
    case 'turn': {
      const index = turns.findLastIndex(({ id }) => id === message.turn.id);
      return {
        ...state,
        turns: index < 0 ? [...turns, message.turn] : turns.with(index, message.turn),
      };
    }
    case 'text': {
      const turn = turns.at(-1);
      const block = turn?.blocks.at(-1);
      if (!turn || block?.kind !== 'markdown') return state;
      const blocks = turn.blocks.with(-1, { ...block, text: block.text + message.text });
      return { ...state, turns: turns.with(-1, { ...turn, blocks }) };
    }
    case 'draft':
      return { ...state, drafts: [...state.drafts, message] };
  }
}
