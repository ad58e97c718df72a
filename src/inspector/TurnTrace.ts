import { HTMLTracer, type ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { CustomNode } from '../../machines/customStates';
import type { Prompt } from '../prompt/Prompt';
import type { TurnRecord } from '../record/format';
import { withoutTexts } from '../record/shrink';
import type { TracedRequest } from './describeRequest';
import { createResumption, type Resumption, type TracedTurn } from './TracedTurn';

export interface TraceSource extends Pick<TracedRequest, 'earlierTurns' | 'showsThinking'> {
  title: string;
  states: readonly CustomNode[];
  /** The record of the response before this turn, if that paused. */
  afterPause?: TurnRecord;
  resumed?: { choice: string; earlier: TurnRecord };
  /** The turn so far. Results and text come only from here, so they have passed any redaction. */
  record(): TurnRecord;
}

interface SentRequest extends Pick<TracedRequest, 'forced' | 'repairs'> {
  model: vscode.LanguageModelChat;
  prompt: Prompt;
}

/** Requests share their sections, but each tracer holds a render tree of its own. */
const MAX_TRACERS = 25;

/** Collects what a turn does in this process, beyond what its record keeps. */
export class TurnTrace {
  readonly requests: TracedRequest[] = [];
  private readonly resumptions: Resumption[] = [];
  private finished?: TurnRecord;
  private next?: TracedTurn['next'];
  /** The turns that its calls have started, by the id of the call. */
  private readonly children = new Map<string, { trace: TurnTrace; hidesText: boolean }>();

  /** @param others The traces among which the turn before this one may be. */
  constructor(
    readonly id: string,
    private readonly source: TraceSource,
    others: readonly TurnTrace[],
  ) {
    const { resumed, afterPause } = source;
    const record = resumed?.earlier ?? afterPause;
    const before = record && others.findLast((other) => other.endsLike(record));
    if (before) before.next = { id, continues: !!resumed };
    if (!resumed) return;
    this.requests = [...(before?.requests ?? [])];
    this.children = new Map(before?.children);
    this.resumptions = [
      ...(before?.resumptions ?? []),
      createResumption(resumed.earlier, resumed.choice, before?.id),
    ];
  }

  /** Whether this trace is of the turn that stored a record, which may be its last piece only. */
  private endsLike({ transitions }: TurnRecord): boolean {
    const last = this.finished?.transitions.slice(-transitions.length);
    return JSON.stringify(last) === JSON.stringify(transitions);
  }

  /** @param hidesText This turn redacts, and has not seen what the child writes. */
  addChild(callId: string, source: TraceSource, hidesText: boolean): TurnTrace {
    const trace = new TurnTrace(this.id, source, []);
    if (!this.children.has(callId)) this.children.set(callId, { trace, hidesText });
    return trace;
  }

  createTracer(): ITracer {
    return new HTMLTracer();
  }

  addRequest(step: number, { model, prompt, forced, repairs }: SentRequest): void {
    const { earlierTurns, showsThinking } = this.source;
    const sent = { turn: this.id, step, model: model.name ?? model.id, forced, repairs };
    // Not the whole prompt, which holds all the blocks that it was chosen from.
    const { tools, sections, missing, window, count } = prompt;
    const shown = { tools, sections, missing, window, count, tracer: prompt.tracer as HTMLTracer };
    this.requests.push({ ...sent, ...shown, earlierTurns, showsThinking });
    delete this.requests.at(-MAX_TRACERS - 1)?.tracer;
  }

  finish(record: TurnRecord): void {
    this.finished = record;
  }

  /** The turn as it stands now. */
  get turn(): TracedTurn {
    const { id, source, finished, requests, resumptions, next, findChild } = this;
    const { title, states } = source;
    const progress = { record: finished ?? source.record(), running: !finished };
    return { id, title, states, requests, resumptions, next, findChild, ...progress };
  }

  private readonly findChild = (callId: string): TracedTurn | undefined => {
    const child = this.children.get(callId);
    const turn = child?.trace.turn;
    if (!turn || !child.hidesText) return turn;
    const record = withoutTexts(turn.record);
    return { ...turn, record, requests: undefined, findChild: undefined, isRedacted: true };
  };
}
