import { context, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import * as conventions from '@opentelemetry/semantic-conventions/incubating';
import { expect } from 'chai';
import { defineAgentTool } from '../../../src';
import { chatWith, logged, never, tool, withoutWaiting } from '../../support/chat';

describe('spans', () => {
  let exporter, tracer;
  beforeEach(() => {
    exporter = new InMemorySpanExporter();
    tracer = new BasicTracerProvider({
      spanProcessors: [new SimpleSpanProcessor(exporter)],
    }).getTracer('test');
  });

  /** The finished spans as an indented tree, with the error of each. */
  const tree = (parent, depth = 0) =>
    exporter
      .getFinishedSpans()
      .filter((span) => span.parentSpanContext?.spanId === parent?.spanContext().spanId)
      .flatMap((span) => {
        const error =
          span.status.code === SpanStatusCode.ERROR ? ` (${span.attributes['error.type']})` : '';
        return ['  '.repeat(depth) + span.name + error, ...tree(span, depth + 1)];
      });
  const chatOf = (script, tools) =>
    chatWith(script, { tracer, tools, errorMode: 'result' }, { id: 'm', vendor: 'v' });

  for (const [vendor, name] of Object.entries({
    anthropic: conventions.GEN_AI_PROVIDER_NAME_VALUE_ANTHROPIC,
    azure: conventions.GEN_AI_PROVIDER_NAME_VALUE_AZURE_AI_OPENAI,
    gemini: conventions.GEN_AI_PROVIDER_NAME_VALUE_GCP_GEMINI,
    xai: conventions.GEN_AI_PROVIDER_NAME_VALUE_X_AI,
    copilot: 'copilot',
  })) {
    it(`name the vendor ${vendor} as ${name}`, async () => {
      await chatWith(['Ok'], { tracer }, { vendor }).send('Go');
      const names = exporter
        .getFinishedSpans()
        .map(({ attributes }) => attributes['gen_ai.provider.name']);
      expect(names).to.deep.equal([name, name]);
    });
  }

  it('nest requests, calls and sub-agents under the turn, by the conventions, with no content', async () => {
    const boom = tool('boom', () => Promise.reject(new Error('SECRET')));
    const tools = [defineAgentTool({ name: 'helper', description: 'Helps.', tools: [boom] })];
    const usage = { usage: { input: 10, output: 2, cached: 4 } };
    const script = [
      new Error('Server error SECRET'),
      [{ call: 'helper', input: { task: 'SECRET' } }, usage],
      [{ call: 'boom' }, usage],
      ['SECRET', usage],
      ['SECRET', usage],
    ];
    await withoutWaiting(() => chatOf(script, tools).send('SECRET'));
    expect(tree()).to.deep.equal([
      'invoke_agent',
      '  chat m (outage)',
      '  chat m',
      '  execute_tool helper',
      '    invoke_agent helper',
      '      chat m',
      '      execute_tool boom (error)',
      '      chat m',
      '  chat m',
    ]);

    const spans = exporter.getFinishedSpans();
    expect(spans[1].kind).to.equal(SpanKind.CLIENT);
    expect(spans[1].attributes).to.deep.equal({
      [conventions.ATTR_GEN_AI_OPERATION_NAME]: conventions.GEN_AI_OPERATION_NAME_VALUE_CHAT,
      [conventions.ATTR_GEN_AI_PROVIDER_NAME]: 'v',
      [conventions.ATTR_GEN_AI_REQUEST_MODEL]: 'm',
      [conventions.ATTR_GEN_AI_REQUEST_STREAM]: true,
      [conventions.ATTR_GEN_AI_USAGE_INPUT_TOKENS]: 10,
      [conventions.ATTR_GEN_AI_USAGE_OUTPUT_TOKENS]: 2,
      [conventions.ATTR_GEN_AI_USAGE_CACHE_READ_INPUT_TOKENS]: 4,
    });
    expect(spans.at(-1).attributes[conventions.ATTR_GEN_AI_USAGE_INPUT_TOKENS]).to.equal(40);
    const names = spans.flatMap(({ attributes }) => [
      ...Object.keys(attributes),
      attributes['gen_ai.operation.name'],
    ]);
    expect(Object.values(conventions)).to.include.members([...new Set(names)]);
    expect(
      JSON.stringify(
        spans.map(({ name, attributes, status, events }) => [name, attributes, status, events]),
      ),
    ).not.to.include('SECRET');
  });

  it('all end when the turn fails', async () => {
    await chatOf([{ fault: 'quota' }]).send('Go');
    expect(tree()).to.deep.equal(['invoke_agent (quota)', '  chat m (quota)']);
  });

  it('all end when the turn is cancelled, in a request or in a tool', async () => {
    const stop = () => (setImmediate(chat.cancel), never());
    const chat = chatOf(
      (_request, index) => (index ? stop() : { call: 'hang' }),
      [tool('hang', stop)],
    );
    await chat.send('One');
    await chat.send('Two');
    expect(tree()).to.deep.equal([
      'invoke_agent (cancelled)',
      '  chat m',
      '  execute_tool hang (cancelled)',
      'invoke_agent (cancelled)',
      '  chat m (cancelled)',
    ]);
  });

  it("go under the author's active span", async () => {
    context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
    try {
      await tracer.startActiveSpan('mine', (span) =>
        chatOf(['Ok'])
          .send('Go')
          .finally(() => span.end()),
      );
    } finally {
      context.disable();
    }
    expect(tree()).to.deep.equal(['mine', '  invoke_agent', '    chat m']);
  });

  it('never cost the turn', async () => {
    tracer = { startSpan: () => expect.fail('Broken') };
    expect(
      await logged('warn', async () =>
        expect((await chatOf(['Ok']).send('Go')).text).to.equal('Ok'),
      ),
    ).to.have.length(1);
  });
});
