import type { CardDetails, InputData, Setup, ToPage, TurnData } from '../protocol';

type Message<Type> = Extract<ToPage, { type: Type }>;

export interface PageState {
  setup?: Setup;
  title?: string;
  turns: readonly TurnData[];
  /** The last turn as the chat was opened. A screen reader is told only of what is new. */
  opened?: TurnData;
  /** Stands before the first turn. */
  note?: string;
  input: InputData;
  /** All that the extension has put into the input box. */
  drafts: readonly Message<'draft'>[];
  /** Of the cards that were unfolded, by `detailsKey`. */
  details?: Record<string, CardDetails>;
  completions?: Message<'completions'>;
  chats?: Message<'chats'>;
  /** Whether the chat or the list of past chats is shown. Each new one moves the focus there. */
  reveal?: Message<'reveal'>;
}

export const detailsKey = (turn: number, card: string) => `${turn} ${card}`;

/** Turns that a message doesn't touch keep their identity, and so are not drawn again. */
export function reduce(state: PageState, message: ToPage): PageState {
  const { turns } = state;
  switch (message.type) {
    case 'setup':
      return { ...state, setup: message.setup };
    case 'chat': {
      const { title, note } = message;
      return { ...state, title, note, turns: message.turns, opened: message.turns.at(-1) };
    }
    case 'title':
      return { ...state, title: message.title };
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
      if (!turn || !block || !('text' in block)) return state;
      const blocks = turn.blocks.with(-1, { ...block, text: block.text + message.text });
      return { ...state, turns: turns.with(-1, { ...turn, blocks }) };
    }
    case 'draft':
      return { ...state, drafts: [...state.drafts, message] };
    case 'details': {
      const key = detailsKey(message.turn, message.card);
      return { ...state, details: { ...state.details, [key]: message.details } };
    }
    case 'completions':
    case 'chats':
    case 'reveal':
      return { ...state, [message.type]: message };
    default:
      return state;
  }
}
