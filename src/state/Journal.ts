import type { TurnEvent } from './events';
import { reduce } from './reduce';
import type { TurnState } from './TurnState';

/** Gets each event, with the turn as it is after it and as it was before. */
export type Observer = (event: TurnEvent, state: TurnState, before: TurnState) => void;

/** Takes a turn's events in order, and keeps what they add up to. */
export class Journal {
  /** How many events there have been. */
  length = 0;
  private readonly observers: Observer[] = [];

  constructor(private current: TurnState) {}

  get state(): TurnState {
    return this.current;
  }

  observe(observer: Observer): void {
    this.observers.push(observer);
  }

  /** An observer's error goes to the caller, after the event has been taken. */
  append(event: TurnEvent): void {
    const before = this.current;
    const state = (this.current = reduce(before, event));
    this.length++;
    for (const observer of this.observers) observer(event, state, before);
  }
}
