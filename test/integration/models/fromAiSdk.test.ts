import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { expect } from 'chai';
import * as vscode from 'vscode';
import { defineState, getTurnRecord } from '../../../src';
import { fromAiSdk } from '../../../src/testing';
import { chatWith, PNG, rejection, result, start, tool } from '../../support/chat';

const { User, Assistant } = vscode.LanguageModelChatMessage;
const limits = { maxInputTokens: 8000 };

/** The AI SDK's real provider, on a `fetch` that answers each request with some chunks, or a response. */
function serve(...replies) {
  const bodies = [];
  async function fetch(_url, { body }) {
    const reply = replies[bodies.push(JSON.parse(body)) - 1];
    if (reply instanceof Response) return reply;
    return new Response(reply.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(''));
  }
  const provider = createOpenAICompatible({ name: 'local', baseURL: 'http://127.0.0.1/v1', fetch });
  return { bodies, model: fromAiSdk(provider('tiny'), limits) };
}

const delta = (delta) => ({ choices: [{ delta }] });
const finish = (reason, usage) => ({ choices: [{ delta: {}, finish_reason: reason }], usage });
const says = (content, usage) => [delta({ content }), finish('stop', usage)];
const calls = (name, json) => [
  delta({ tool_calls: [{ index: 0, id: 'call_a', function: { name, arguments: json } }] }),
  finish('tool_calls'),
];

/** A model of some version of the specification, which streams these events. */
function emit(specificationVersion, ...replies) {
  const requests = [];
  const doStream = async (request) => ({
    stream: ReadableStream.from([
      { type: 'finish', finishReason: 'stop' },
      ...(replies[requests.push(request) - 1] ?? []),
    ]),
  });
  const model = { specificationVersion, provider: 'acme.chat', modelId: 'one', doStream };
  return { requests, model: fromAiSdk(model, limits) };
}

async function collect(parts) {
  const all = [];
  for await (const part of parts) all.push(part);
  return all;
}

const ask = async (model, messages = [User('Hi')], token) =>
  collect((await model.sendRequest(messages, {}, token)).stream);

describe('fromAiSdk', () => {
  it('runs a turn with a tool, and records the usage', async () => {
    const usage = {
      prompt_tokens: 90,
      completion_tokens: 4,
      prompt_tokens_details: { cached_tokens: 60 },
    };
    const { model, bodies } = serve(calls('weather', '{"city":"Oslo"}'), says('It rains.', usage));
    const weather = tool('weather', () => 'Rain');
    const options = { tools: [weather], modelOptions: { temperature: 0, maxOutputTokens: 50 } };
    const { rounds } = getTurnRecord(await start(model, options).result);

    expect(model).to.include({ id: 'tiny', vendor: 'local', maxInputTokens: 8000 });
    expect(weather.runs).to.deep.equal([{ city: 'Oslo' }]);
    expect(bodies[0]).to.include({ temperature: 0, max_tokens: 50, tool_choice: 'auto' });
    expect(bodies[0].tools[0].function.parameters).to.include({ type: 'object' });
    const [call, answer] = bodies[1].messages.slice(-2);
    expect(answer).to.deep.equal({
      role: 'tool',
      tool_call_id: call.tool_calls[0].id,
      content: 'Rain',
    });
    expect(rounds[1].text).to.equal('It rains.');
    expect(rounds[1].usage).to.deep.equal({ input: 90, output: 4, cached: 60 });
  });

  it('forces a tool', async () => {
    const { model, bodies } = serve(calls('weather', '{}'));
    const options = {
      tools: [tool('weather')],
      toolMode: vscode.LanguageModelChatToolMode.Required,
    };
    await collect((await model.sendRequest([User('Hi')], options)).stream);
    expect(bodies[0].tool_choice).to.equal('required');
  });

  it('gives a call with broken JSON the input {}', async () => {
    const parts = await ask(serve(calls('weather', '{"city":"Os')).model);
    expect(parts.find(({ callId }) => callId).input).to.deep.equal({});
  });

  it("sends a result's image after all the results", async () => {
    const { model, bodies } = serve(says('A dot.'));
    const image = new vscode.LanguageModelDataPart(PNG, 'image/png');
    const breakpoint = vscode.LanguageModelDataPart.text('ephemeral', 'cache_control');
    await ask(model, [
      Assistant(['a', 'b'].map((id) => new vscode.LanguageModelToolCallPart(id, 'look', {}))),
      User([new vscode.LanguageModelToolResultPart('a', result('Here', image).content)]),
      User([new vscode.LanguageModelToolResultPart('b', result('Nothing').content), breakpoint]),
    ]);
    const { messages } = bodies[0];
    expect(messages.map(({ role }) => role)).to.deep.equal(['assistant', 'tool', 'tool', 'user']);
    expect(messages[3].content).to.deep.equal([
      { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG.toString('base64')}` } },
    ]);
  });

  it("lets the turn repair a server's overflow", async () => {
    const message = 'request (5000 tokens) exceeds the available context size (2048 tokens)';
    const refusal = Response.json({ error: { message } }, { status: 400 });
    const { model, bodies } = serve(calls('read', '{}'), refusal, says('Done.'));
    const tools = [tool('read', () => 'a line of text\n'.repeat(1200))];
    const record = getTurnRecord(await start(model, { tools }).result);
    expect(record.rounds.at(-1).text).to.equal('Done.');
    expect(JSON.stringify(bodies[2]).length).to.be.below(JSON.stringify(bodies[1]).length / 2);
  });

  it('throws an error event, and a filtered response, from the stream', async () => {
    const { model } = emit('v3', [{ type: 'error', error: new Error('Overloaded') }]);
    expect((await rejection(ask(model))).message).to.include('Overloaded');
    const filtered = serve([finish('content_filter')]).model;
    expect((await rejection(ask(filtered))).message).to.include('Response got filtered.');
  });

  it('aborts the request on a cancel', async () => {
    const source = new vscode.CancellationTokenSource();
    const doStream = ({ abortSignal }) =>
      new Promise((_, reject) => {
        abortSignal.onabort = () => reject(abortSignal.reason);
        source.cancel();
      });
    const sdkModel = { specificationVersion: 'v2', provider: 'acme', modelId: 'one', doStream };
    const error = await rejection(ask(fromAiSdk(sdkModel, limits), undefined, source.token));
    expect(error).to.be.instanceOf(vscode.CancellationError);
  });

  it('hands signatures back with the reasoning and the call that had them', async () => {
    const [thought, call] = [{ acme: { signature: 'one' } }, { acme: { signature: 'two' } }];
    const { model, requests } = emit(
      'v3',
      [
        { type: 'reasoning-start', id: '0' },
        { type: 'reasoning-delta', id: '0', delta: 'Let me ' },
        { type: 'reasoning-delta', id: '0', delta: 'look.' },
        { type: 'reasoning-end', id: '0', providerMetadata: thought },
        { type: 'tool-input-delta', id: 'a', delta: '{}' },
        { type: 'tool-call', toolCallId: 'a', toolName: 'look', input: '', providerMetadata: call },
      ],
      [{ type: 'text-delta', id: '0', delta: 'Seen.' }],
    );
    await start(model, { tools: [tool('look')] }).result;
    const [reasoning, toolCall] = requests[1].prompt.at(-2).content;
    expect(reasoning).to.deep.equal({
      type: 'reasoning',
      text: 'Let me look.',
      providerOptions: thought,
    });
    expect(toolCall.providerOptions).to.deep.equal(call);
  });

  it("reads version 2's usage", async () => {
    const usage = { inputTokens: 30, outputTokens: 2, cachedInputTokens: 10 };
    const { model } = emit('v2', [
      { type: 'text-delta', id: '0', delta: 'Hello.' },
      { type: 'finish', finishReason: 'stop', usage },
    ]);
    const { rounds } = getTurnRecord(await start(model).result);
    expect(rounds[0].usage).to.deep.equal({ input: 30, output: 2, cached: 10 });
  });

  it('sends a file in the form of each version', async () => {
    for (const [version, data] of Object.entries({ v2: PNG, v4: { type: 'data', data: PNG } })) {
      const { model, requests } = emit(version);
      await ask(model, [User([new vscode.LanguageModelDataPart(PNG, 'image/png')])]);
      expect(requests[0].prompt[0].content).to.deep.equal([
        { type: 'file', mediaType: 'image/png', data },
      ]);
    }
  });

  it('says what is wrong with its arguments', () => {
    const old = { specificationVersion: 'v1', provider: 'acme', modelId: 'one', doStream() {} };
    for (const model of ['openai/gpt-5', undefined, old]) {
      expect(() => fromAiSdk(model, limits)).to.throw(TypeError, 'AI SDK 5 or later');
    }
    const current = { ...old, specificationVersion: 'v3' };
    expect(() => fromAiSdk(current)).to.throw(TypeError, 'maxInputTokens');
  });
});

describe('an own model that a state has chosen', () => {
  it('goes on after a pause, and the picked model is sent nothing', async () => {
    const { model } = serve(says('Local.'));
    const pause = { message: 'Sure?', choices: ['Yes'] };
    const run = ({ choice }) => (choice ? {} : { model, pause });
    const chat = chatWith([], { states: [defineState({ name: 'route', before: 'render', run })] });
    await chat.send('A secret');
    expect([(await chat.send('Yes')).text, chat.requests]).to.deep.equal(['Local.', []]);
  });
});
