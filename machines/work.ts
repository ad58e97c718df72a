import type { TurnWork } from './context';

/** Inspectors copy the chart's context, and this has no fields of its own to copy. */
export const keyFor = (work: TurnWork): TurnWork => Object.create(work) as TurnWork;
