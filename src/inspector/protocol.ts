// The JSON that the trace page is drawn from. It holds only what the page shows.
import type { RecordedCall, StoredImage } from '../record/format';

export interface ListedTurn {
  /** Its number, and for a turn inside another the way there: `3.1-0` is in round 1, call 0. */
  id: string;
  title: string;
  status: string;
  isRunning: boolean;
  startedAt?: number;
  /** How it goes on from an earlier turn. */
  sequel?: string;
}

export interface PageTurn extends ListedTurn {
  facts: string;
  links: Link[];
  chart: Flow;
  steps: PageStep[];
  calls: PageCall[];
}

export interface Flow {
  /** The loop, and below it the ways out. */
  rows: { name: string; isCustom: boolean; isFinal: boolean }[][];
  edges: { from: string; to: string; label: string; taken: number }[];
}

/** Leads to a turn, unless it has none. */
export interface Link {
  text: string;
  turn?: string;
  step?: number;
}

export interface PageStep {
  state: string;
  /** How the turn came here. */
  reason: string;
  ms?: number;
  /** The step in a few words, and marks for what should catch the eye. */
  gist?: string;
  marks: string[];
  /** Its own, and those of other steps that explain it. */
  faults: { step: number; kind: string; model: string; message: string; sequel: string }[];
  links: Link[];
  notes?: string[];
  /** Indexes into the turn's `calls`. */
  calls?: number[];
  /** Texts under headings, before and after the calls. */
  fields?: Field[];
  details?: Field[];
  /** The step at which the request that belongs here was sent. It is loaded only when shown. */
  request?: number;
}

export type Field = [heading: string, text: string];

export interface PageCall extends Pick<RecordedCall, 'id' | 'name' | 'images'> {
  marks: string[];
  ms?: number;
  fields: Field[];
  inner?: Link;
}

export interface PageRequest {
  window: number;
  facts: string;
  notes: string[];
  cuts: string[];
  hasTracer: boolean;
  messages: PageMessage[];
}

export interface PageMessage {
  role: string;
  kind: string;
  label: string;
  tokens: number;
  texts: string[];
  images: StoredImage[];
  /** How much of it is sent, if it is cut. */
  amount?: string;
}
