import { HTMLTracer, type ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { CustomNode } from '../../machines/customStates';
import type { Prompt } from '../prompt/Prompt';
import type { TurnRecord } from '../record/format';
import { withoutTexts } from '../record/shrink';
import type { TracedRequest } from './page/TracedRequest';
import { createResumption, type PageTurn, type Resumption } from './page/PageTurn';

export interface TraceSource extends Pick<TracedRequest, 'earlierTurns' | 'showsThinking'> {
  title: string;
  states: readonly CustomNode[];
  /** The record of the response before this turn, if that paused. */
  afterPause?: TurnRecord;
  resumed?: { choice: string; earlier: TurnRecord };
  /** The turn so far. Results and text come only from here, so they have passed any redaction. */
  record(): TurnRecord;
}

/** Requests share their sections, but each tracer holds a render tree of its own. */
const MAX_TRACERS = 25;

/** What the trace page knows of a turn that ran in this process. */
export class TurnTrace {
  readonly requests: TracedRequest[] = [];
  private readonly resumptions: Resumption[] = [];
  private finished?: TurnRecord;
  private continuedIn?: string;
  private droppedBy?: string;
  /** The turns that its calls have started, by the id of the call. */
  private readonly children = new Map<string, { trace: TurnTrace; hidesText: boolean }>();

  /** @param others The traces among which the turn that this one continues may be. */
  constructor(
    readonly id: string,
    private readonly source: TraceSource,
    others: readonly TurnTrace[],
  ) {
    const before = source.resumed?.earlier ?? source.afterPause;
    const paused = before && others.findLast((other) => other.endsLike(before));
    if (!source.resumed) {
      if (paused) paused.droppedBy = id;
      return;
    }
    const { earlier, choice } = source.resumed;
    if (paused) {
      paused.continuedIn = id;
      this.requests = paused.requests.map((request) => ({ ...request, turn: id }));
    }
    this.resumptions = [
      ...(paused?.resumptions ?? []),
      createResumption(earlier, choice, paused?.id),
    ];
  }

  /** A stored record holds only the steps since its last pause. */
  private endsLike({ transitions }: TurnRecord): boolean {
    const last = this.finished?.transitions.slice(-transitions.length);
    return JSON.stringify(last) === JSON.stringify(transitions);
  }

  /**
   * Adds the turn that a call has started, so that it can be opened while it runs.
   *
   * @param hidesText This turn redacts, and has not seen what the child writes.
   */
  addChild(callId: string, source: TraceSource, hidesText: boolean): TurnTrace {
    const trace = new TurnTrace(this.id, source, []);
    if (!this.children.has(callId)) this.children.set(callId, { trace, hidesText });
    return trace;
  }

  createTracer(): ITracer {
    return new HTMLTracer();
  }

  addRequest(
    step: number,
    request: { model: vscode.LanguageModelChat; prompt: Prompt } & Pick<
      TracedRequest,
      'tools' | 'forced' | 'repairs'
    >,
  ): void {
    const { model, tools, forced, prompt, repairs } = request;
    const { sections, missing, window, count } = prompt;
    const { earlierTurns, showsThinking } = this.source;
    this.requests.push({
      turn: this.id,
      step,
      model: model.name ?? model.id,
      tools,
      forced,
      sections,
      missing,
      window,
      count,
      earlierTurns,
      showsThinking,
      repairs,
      tracer: prompt.tracer as HTMLTracer | undefined,
    });
    delete this.requests.at(-MAX_TRACERS - 1)?.tracer;
  }

  finish(record: TurnRecord): void {
    this.finished = record;
  }

  /** The turn as it stands now. */
  get page(): PageTurn {
    const { id, source, finished, requests, resumptions, continuedIn, droppedBy } = this;
    const { title, states } = source;
    const record = finished ?? source.record();
    const findChild = (callId: string): PageTurn | undefined => {
      const child = this.children.get(callId);
      const page = child?.trace.page;
      if (!page || !child.hidesText) return page;
      return {
        ...page,
        record: withoutTexts(page.record),
        requests: undefined,
        findChild: undefined,
      };
    };
    const turn = { id, title, states, record, running: !finished, requests };
    return { ...turn, resumptions, continuedIn, droppedBy, findChild };
  }
}
