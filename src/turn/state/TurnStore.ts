import type { StateEvent } from './events';
import { reduce } from './reduce';
import type { TurnState } from './TurnState';

/** Gets each event, with the turn as it is after it and as it was before. */
export type Observer = (event: StateEvent, state: TurnState, before: TurnState) => void;

/** Holds a turn's state, which changes only by events. */
export class TurnStore {
  /** How many events there have been. */
  version = 0;
  private readonly observers: Observer[] = [];

  /** @param signal Aborts when the turn is stopped. */
  constructor(
    private current: TurnState,
    private readonly signal: AbortSignal,
  ) {}

  get state(): TurnState {
    return this.current;
  }

  subscribe(observer: Observer): void {
    this.observers.push(observer);
  }

  /** For actors. It throws once the turn is stopped, so that late work leaves no mark. */
  dispatch(event: StateEvent): void {
    this.signal.throwIfAborted();
    this.dispatchEvenIfStopped(event);
  }

  /** An observer's error goes to the caller, after the state has changed. */
  dispatchEvenIfStopped(event: StateEvent): void {
    const before = this.current;
    const state = (this.current = reduce(before, event));
    this.version++;
    for (const observer of this.observers) observer(event, state, before);
  }

  /** Adds a line to the record's notes. */
  note(note: string): void {
    this.dispatch({ type: 'noted', note });
  }
}
