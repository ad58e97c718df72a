import { HTMLTracer, type ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { CustomNode } from '../../machines/customStates';
import type { Prompt } from '../prompt/Prompt';
import type { TurnRecord } from '../record/format';
import type { PageTurn } from './page/turn';

export interface TraceSource {
  title: string;
  states: readonly CustomNode[];
  /** The turn so far. */
  record(): TurnRecord;
}

export interface TracedRequest extends Pick<Prompt, 'sections' | 'omissions' | 'window' | 'count'> {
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
  private readonly requests: TracedRequest[] = [];
  private finished?: TurnRecord;

  constructor(
    readonly id: number,
    private readonly source: TraceSource,
  ) {}

  createTracer(): ITracer {
    return new HTMLTracer();
  }

  addRequest(
    step: number,
    request: { model: vscode.LanguageModelChat; prompt: Prompt } & Pick<
      TracedRequest,
      'tools' | 'forced'
    >,
  ): void {
    const { model, tools, forced, prompt } = request;
    const { sections, omissions, window, count } = prompt;
    const tracer = prompt.tracer as HTMLTracer | undefined;
    const name = model.name ?? model.id;
    this.requests.push({
      step,
      model: name,
      tools,
      forced,
      sections,
      omissions,
      window,
      count,
      tracer,
    });
    delete this.requests.at(-MAX_TRACERS - 1)?.tracer;
  }

  finish(record: TurnRecord): void {
    this.finished = record;
  }

  /** The turn as it stands now. */
  get page(): PageTurn {
    const { title, states } = this.source;
    const record = this.finished ?? this.source.record();
    return {
      id: this.id,
      title,
      states,
      record,
      running: !this.finished,
      requests: this.requests,
    };
  }
}
