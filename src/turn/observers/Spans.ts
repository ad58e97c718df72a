import type { StateEvent } from '../state/events';
import { getCall, type TurnState } from '../state/TurnState';
import type { Usage } from '../../record/format';
import { totalUsage } from '../../record/usage';

/** A span's attributes, by name. */
type Attributes = Record<string, string | number | undefined>;

/** The part of OpenTelemetry's `Span` that is used here. */
export interface Span {
  /** Adds usage, or the type of an error. */
  setAttributes(attributes: Attributes): unknown;
  /** Marks it as failed. */
  setStatus(status: { code: number }): unknown;
  /** Called once, when its work ends. */
  end(): void;
}

/** The part of OpenTelemetry's `Tracer` that is used here, so that its package is not needed. */
export interface Tracer {
  /** Called for the turn, and for each request and call. */
  startSpan(
    name: string,
    options?: { kind?: number; attributes?: Attributes },
    context?: unknown,
  ): Span;
}

// OpenTelemetry's SpanKind and SpanStatusCode, and the key under which a context holds its span.
const [INTERNAL, CLIENT, ERROR] = [0, 2, 2];
const SPAN_KEY = Symbol.for('OpenTelemetry Context Key SPAN');

/** An OpenTelemetry `Context`. Making our own needs no context manager to be registered. */
function createContext(values: ReadonlyMap<symbol, unknown>): object {
  const setValue = (key: symbol, value: unknown): object =>
    createContext(new Map(values).set(key, value));
  return {
    getValue: (key: symbol) => values.get(key),
    setValue,
    deleteValue: (key: symbol) => setValue(key, undefined),
  };
}

/** The conventions' names, for the vendors whose id in VS Code differs. Any other keeps its id. */
const PROVIDER_NAMES = new Map([
  ['azure', 'azure.ai.openai'],
  ['bedrock', 'aws.bedrock'],
  ['gemini', 'gcp.gemini'],
  ['google', 'gcp.gen_ai'],
  ['mistral', 'mistral_ai'],
  ['vertex', 'gcp.vertex_ai'],
  ['watsonx', 'ibm.watsonx.ai'],
  ['xai', 'x_ai'],
]);

const toProviderName = (vendor: string): string =>
  PROVIDER_NAMES.get(vendor.toLowerCase()) ?? vendor.toLowerCase();

const usageAttributes = (usage: Usage | undefined): Attributes => ({
  'gen_ai.usage.input_tokens': usage?.input,
  'gen_ai.usage.output_tokens': usage?.output,
  'gen_ai.usage.cache_read.input_tokens': usage?.cached,
});

/** A turn as spans, by OpenTelemetry's conventions for generative AI. They hold no content. */
export class Spans {
  private turn?: Span;
  private chat?: Span;
  private readonly calls = new Map<string, Span>();

  /** @param outer The span that this turn runs under. Default: whichever is active. */
  constructor(
    private readonly tracer: Tracer,
    private readonly agent: { name?: string; model: string; vendor: string },
    private readonly outer?: Span,
  ) {}

  /** The span under which an inner turn runs. */
  getSpan(callId: string | undefined): Span | undefined {
    return this.calls.get(callId ?? '') ?? this.turn;
  }

  readonly observe = (event: StateEvent, state: TurnState): void => {
    const { name, model, vendor } = this.agent;
    this.turn ??= this.start('invoke_agent', name, INTERNAL, this.outer, {
      'gen_ai.agent.name': name,
      'gen_ai.provider.name': toProviderName(vendor),
      'gen_ai.request.model': model,
    });
    switch (event.type) {
      case 'requested':
        this.chat = this.start('chat', event.model, CLIENT, this.turn, {
          'gen_ai.provider.name': toProviderName(event.vendor),
          // The public type has no booleans, and an author's tracer may be written against it.
          'gen_ai.request.stream': true as never,
          'gen_ai.request.model': event.model,
        });
        return;
      case 'responded':
        return this.endChat(undefined, event.usage);
      case 'faulted':
        return this.endChat(event.fault.kind, event.fault.usage);
      case 'callStarted': {
        const { id, name } = getCall(state.open!, event.call);
        const attributes = {
          'gen_ai.tool.name': name,
          'gen_ai.tool.call.id': id,
          'gen_ai.tool.type': 'function',
        };
        this.calls.set(id, this.start('execute_tool', name, INTERNAL, this.turn, attributes));
        return;
      }
      case 'callEnded': {
        const { id } = getCall(state.open!, event.call);
        end(this.calls.get(id), event.end.status === 'ok' ? undefined : event.end.status);
        return void this.calls.delete(id);
      }
      case 'finished': {
        this.endChat('cancelled');
        for (const span of this.calls.values()) end(span, 'cancelled');
        const error = { failed: state.fault?.kind ?? 'other', cancelled: 'cancelled' }[
          event.outcome as string
        ];
        return end(this.turn, error, totalUsage(state));
      }
    }
  };

  private start(
    operation: string,
    subject: string | undefined,
    kind: number,
    parent: Span | undefined,
    more: Attributes,
  ): Span {
    const attributes = { 'gen_ai.operation.name': operation, ...more };
    const context = parent && createContext(new Map([[SPAN_KEY, parent]]));
    return this.tracer.startSpan(
      subject ? `${operation} ${subject}` : operation,
      { kind, attributes },
      context,
    );
  }

  private endChat(error?: string, usage?: Usage): void {
    end(this.chat, error, usage);
    this.chat = undefined;
  }
}

/** An error's message may quote content, so only its kind is kept. */
function end(span: Span | undefined, error: string | undefined, usage?: Usage): void {
  const attributes = Object.entries({ ...usageAttributes(usage), 'error.type': error });
  span?.setAttributes(Object.fromEntries(attributes.filter(([, value]) => value !== undefined)));
  if (error) span?.setStatus({ code: ERROR });
  span?.end();
}
