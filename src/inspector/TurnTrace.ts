import { HTMLTracer, type ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { CustomNode } from '../../machines/customStates';
import type { Prompt } from '../prompt/Prompt';
import type { TurnRecord } from '../record/format';
import { resumptionOf, type PageTurn, type Resumption } from './page/PageTurn';

export interface TraceSource {
  title: string;
  states: readonly CustomNode[];
  /** How many questions the history has. */
  earlierTurns: number;
  /** Reasoning may hold what `transformText` takes out of the text. */
  showsThinking: boolean;
  resumed?: { choice: string; earlier: TurnRecord };
  /** The turn so far. Results and text come only from here, so they have passed any redaction. */
  record(): TurnRecord;
}

export interface TracedRequest
  extends
    Pick<Prompt, 'sections' | 'missing' | 'window' | 'count'>,
    Pick<TraceSource, 'earlierTurns' | 'showsThinking'> {
  /** The repairs that were applied to these sections' messages. `getRepair` describes each. */
  repairs: readonly string[];
  /** The id of the turn that sent it. */
  turn: string;
  step: number;
  model: string;
  tools: readonly vscode.LanguageModelChatTool[];
  forced: boolean;
  tracer?: HTMLTracer;
}

/** Requests share their sections, but each tracer holds a render tree of its own. */
const MAX_TRACERS = 25;

/** What the trace page knows of a turn that ran in this process. */
export class TurnTrace {
  readonly requests: TracedRequest[] = [];
  private readonly resumptions: Resumption[] = [];
  private finished?: TurnRecord;
  private continuedIn?: string;

  /** @param others The traces among which the turn that this one continues may be. */
  constructor(
    readonly id: string,
    private readonly source: TraceSource,
    others: readonly TurnTrace[],
  ) {
    if (!source.resumed) return;
    const { earlier, choice } = source.resumed;
    const path = JSON.stringify(earlier.transitions);
    const paused = others.findLast(
      ({ finished }) => JSON.stringify(finished?.transitions) === path,
    );
    if (paused) {
      paused.continuedIn = id;
      this.requests = paused.requests.map((request) => ({ ...request, turn: id }));
    }
    this.resumptions = [...(paused?.resumptions ?? []), resumptionOf(earlier, choice, paused?.id)];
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
    const { id, source, finished, requests, resumptions, continuedIn } = this;
    const { title, states } = source;
    const record = finished ?? source.record();
    return { id, title, states, record, running: !finished, requests, resumptions, continuedIn };
  }
}
