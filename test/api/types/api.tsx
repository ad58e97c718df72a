// Compiled by test/e2e/docs, and never run. Each `@ts-expect-error` must stay a compile error.
import { trace } from '@opentelemetry/api';
import {
  approveTools,
  defineState,
  defineTool,
  fallBackTo,
  runTurn,
  sendChatParticipantRequest,
  type AdHocChatTool,
  type Anchor,
  type CallStatus,
  type ChatHandlerOptions,
  type CustomState,
  type RecordedCall,
} from 'chat-turn-machine';
import {
  PromptElement,
  UserMessage,
  type BasePromptElementProps,
} from 'chat-turn-machine/prompt-tsx';
import * as vscode from 'vscode';
import { createMachine } from 'xstate';
import { z } from 'zod';

// @ts-expect-error An unknown anchor.
defineState({ name: 'a', before: 'stream', run() {} });
// @ts-expect-error An unknown redirect.
defineState({ name: 'a', before: 'done', redirects: ['failed'], run() {} });
// @ts-expect-error A goto with no redirects.
defineState({ name: 'a', before: 'done', run: () => ({ goto: 'rerender' }) });
defineState({
  name: 'a',
  before: 'done',
  redirects: ['rerender'],
  // @ts-expect-error An undeclared goto.
  run: () => ({ goto: 'request' }),
});
defineState({
  name: 'a',
  before: 'done',
  redirects: ['rerender'],
  // @ts-expect-error An undeclared goto, from an async function.
  run: async () => ({ goto: 'request' }),
});

export const states: ChatHandlerOptions['states'] = [
  defineState({
    name: 'a',
    before: 'done',
    redirects: ['rerender'],
    run: async ({ turn }) =>
      turn.rounds.length ? { goto: 'rerender', feedback: <UserMessage /> } : undefined,
  }),
  defineState({ name: 'b', before: 'render', run: createMachine({}) }),
  defineState({ name: 'c', before: 'render', async run() {} }),
];

const inputSchema = z.object({ n: z.number() });
defineTool({ name: 'a', description: '', inputSchema, invoke: ({ input }) => input.n.toFixed() });
// @ts-expect-error The input's type comes from the schema.
defineTool({ name: 'a', description: '', inputSchema, invoke: ({ input }) => input.n.trim() });

export const adHoc: AdHocChatTool<{ n: number }> = {
  name: 'a',
  description: '',
  async invoke({ input }, token) {
    // @ts-expect-error The token has its type.
    token.cancel();
    return new vscode.LanguageModelToolResult([
      new vscode.LanguageModelTextPart(`${input.n} ${token.isCancellationRequested}`),
    ]);
  },
};

class Persona extends PromptElement<BasePromptElementProps & { name: string }> {
  render() {
    return <UserMessage>{this.props.name}</UserMessage>;
  }
}

const typed: ChatHandlerOptions<Persona> = {
  prompt: { promptElement: Persona, props: { name: 'a' } },
  tools: [adHoc],
};
sendChatParticipantRequest(request, context, typed, token);
sendChatParticipantRequest(
  request,
  context,
  // @ts-expect-error The props are those of the element.
  { prompt: { promptElement: Persona, props: { name: 1 } } },
  token,
);

export async function typedOutput(model: vscode.LanguageModelChat) {
  const output = z.object({ n: z.number(), tags: z.array(z.string()).default([]) });
  const result = await runTurn({
    model,
    question: '',
    output,
    prompt: { promptElement: Persona, props: { name: '' } },
  });
  result.output.tags[0]?.trim();
  // @ts-expect-error The output's type comes from the schema.
  result.output.n.trim();
  const loose = await runTurn({ model, question: '', output: { type: 'number' } });
  // @ts-expect-error JSON Schema gives no type.
  loose.output.toFixed();
  (await runTurn<number>({ model, question: '', output: { type: 'number' } })).output.toFixed();
  // @ts-expect-error The question is required.
  await runTurn({ model });

  const states = [
    fallBackTo([model]),
    fallBackTo(async () => (await vscode.lm.selectChatModels())[0]),
  ];
  sendChatParticipantRequest(
    { prompt: '' },
    {},
    { model, states, tracer: trace.getTracer('') },
    token,
  );
}

defineState({
  name: 'a',
  before: 'done',
  initialData: { n: 0 },
  when: ({ data }) => data.n > 0,
  // @ts-expect-error The data has the type of its initial value.
  run: ({ turn }) => ({ data: { n: turn.data.n.toFixed() } }),
});

export const named = (call: RecordedCall, before: Anchor): [CallStatus, Anchor] => [
  call.status,
  before,
];

defineState({
  name: 'a',
  before: 'request',
  run: async ({ turn, ask }) => ({ note: await ask(`${turn.leftOut.length}`) }),
});

const plan = defineState({
  name: 'plan',
  before: 'render',
  initialData: { steps: [''] },
  run() {},
});
const counter = defineState({ name: 'counter', before: 'done', initialData: 0, run() {} });

export const confirmPlan = defineState({
  name: 'confirm',
  before: 'render',
  redirects: ['plan', 'done'],
  run({ turn, choice }) {
    const steps: string[] = turn.dataOf(plan).steps;
    // @ts-expect-error The data has the type of that state's initialData.
    void turn.dataOf(counter).steps;
    return choice ? { goto: 'plan' } : { pause: { message: steps.join(), text: true } };
  },
});

defineState({
  name: 'a',
  before: 'render',
  redirects: ['plan'],
  // @ts-expect-error An undeclared state.
  run: () => ({ goto: 'apply' }),
});

// States with any data and any flow go into one list.
export const flow: CustomState[] = [plan, confirmPlan];
[plan].push(counter, approveTools({ ask: ({ input }) => ({ input }) }));

defineTool({
  name: 'sql',
  description: '',
  inputSchema: z.object({ sql: z.string() }),
  needsApproval: ({ sql }) => sql.startsWith('DROP'),
  describe: async ({ sql }) => ({ language: 'sql', code: sql }),
  // @ts-expect-error The input has the schema's type.
  progress: ({ table }) => table,
  invoke: ({ input, report }) => (report(input.sql), ''),
});
