// Turns through the real Copilot to a real model. A small model's answers are often wrong, so only
// what holds for any model is asserted.
import { expect } from 'chai';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/browser';
import { ROOT } from '../../support/bundle';
import { code, writeFiles } from '../copilot/wire';
import { screenshot } from '../vscode/chatView';
import { startLlamaServer } from './llamaServer';
import { startRecordingProxy } from './recordingProxy';

const CONTEXT_SIZE = 2048;
const MAX_OUTPUT_TOKENS = 96;
const PATIENCE_MS = 600_000;

describe('a real model on llama.cpp, through Copilot', function () {
  // Even when a call is forced, llama.cpp lets a model write text, up to the output limit. So each
  // attempt words its question in another way.
  this.retries(2);
  const vary = (test, question) =>
    [question, `Use your tool. ${question}`, `${question} Call the tool.`][test.currentRetry()];

  let server;
  let proxy;
  let models = 0;

  before(async () => {
    const limits = { contextSize: CONTEXT_SIZE, maxOutputTokens: MAX_OUTPUT_TOKENS };
    server = await startLlamaServer(process.env.REAL_MODEL, limits);
    proxy = await startRecordingProxy(server.origin);
    code.page.setDefaultTimeout(PATIENCE_MS);
  });

  afterEach(function () {
    const folder = join(ROOT, '.cache/model');
    const name = `${this.currentTest.title.replace(/\W+/g, '-')}.json`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, name), JSON.stringify(proxy.exchanges.splice(0), undefined, 2));
  });

  after(async () => {
    proxy?.close();
    await server?.close();
  });

  /** A new name for the model, of which the library remembers nothing. */
  async function addModel(maxInputTokens = CONTEXT_SIZE - MAX_OUTPUT_TOKENS) {
    const id = `${process.env.REAL_MODEL} (${++models})`;
    const url = `${proxy.origin}/v1/chat/completions`;
    const limits = { maxInputTokens, maxOutputTokens: MAX_OUTPUT_TOKENS };
    const model = { id, name: id, url, apiType: 'chat-completions', toolCalling: true, ...limits };
    await code.call('addModels', [model]);
    return id;
  }

  const ask = (model, options, question, history = []) =>
    code.call('ask', { model, options: String(options) }, question, history);
  const getStatuses = () => proxy.exchanges.map(({ status }) => status);
  const getResults = ({ body }) =>
    body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

  function expectValidRequests() {
    expect(getStatuses()).to.satisfy((all) => all.length && all.every((one) => one === 200));
  }

  it('runs a forced call, and sends its result again with a follow-up', async function () {
    const model = await addModel();
    const options = ({ tool }) => ({
      tools: [
        tool('weather', () => 'Sleet, 3 degrees', {
          description: 'Tells the weather in a city.',
          inputSchema: {
            type: 'object',
            properties: { city: { type: 'string', enum: ['Oslo', 'Rome'] } },
            required: ['city'],
          },
        }),
      ],
      maxRounds: 2,
      stallTimeoutMs: 600_000,
    });
    const prompt = vary(this.test, 'What is the weather in Oslo?');
    const request = String(() => ({ toolReferences: [{ name: 'weather' }] }));
    const first = await ask(model, options, { prompt, request });

    expect(proxy.exchanges[0].body.tool_choice).to.not.be.oneOf([undefined, 'auto', 'none']);
    expect(first.runs[0]?.[1].city).to.be.oneOf(['Oslo', 'Rome']);
    expect(getResults(proxy.exchanges[1])).to.include('Sleet, 3 degrees');
    const { usage } = first.record.rounds[0];
    expect(usage).to.not.have.property('estimated');
    expect(proxy.exchanges[0].response).to.include(`"prompt_tokens":${usage.input},`);

    const before = proxy.exchanges.length;
    await ask(model, options, { prompt: 'How cold was it?' }, [{ prompt, ...first }]);
    expect(getResults(proxy.exchanges[before])).to.include('Sleet, 3 degrees');
    expectValidRequests();
  });

  it('gives typed output', async function () {
    const run = async ({ lib, modelOf, given }) => {
      const output = {
        type: 'object',
        properties: { city: { type: 'string', enum: ['Oslo', 'Rome'] } },
        required: ['city'],
      };
      const { question, model } = given;
      const options = { question, model: modelOf(model), stallTimeoutMs: 600_000 };
      return (await lib.runTurn({ ...options, output })).output;
    };
    const question = vary(this.test, 'Which city is the capital of Norway?');
    const output = await code.call('evaluate', String(run), { question, model: await addModel() });
    expect(output.city).to.be.oneOf(['Oslo', 'Rome']);
    expectValidRequests();
  });

  it("repairs an overflow from the server's own error", async () => {
    const lines = Array.from({ length: 400 }, (_, n) => `Crate ${n} holds apples and pears.`);
    const files = writeFiles({ 'stock.txt': lines.join('\n') });
    // Given `read_more`, a model may page through the whole file, which takes minutes.
    const options = () => ({ builtInTools: false, stallTimeoutMs: 600_000 });
    const turn = await ask(await addModel(32_000), options, {
      prompt: 'What fruit is in the crates?',
      files,
    });
    expect(proxy.exchanges[0].response).to.include('exceed_context_size_error');
    expect(getStatuses().at(-1)).to.equal(200);
    expect(JSON.stringify(proxy.exchanges.at(-1).body)).to.include('holds apples and pears');
    expect(turn.record.faults[0]).to.include({ kind: 'tooLong', repair: 'window' });
    expect(turn.record.outcome).to.equal('answered');
  });

  it('stops the server on Stop', async () => {
    const run = async ({ vscode, lib, modelOf, given }) => {
      const source = new vscode.CancellationTokenSource();
      const question = 'Write a long story about a lighthouse keeper.';
      const options = { question, model: modelOf(given), stallTimeoutMs: 600_000 };
      const onEvent = ({ type }) => type === 'text' && source.cancel();
      const turn = lib.runTurn({ ...options, onEvent, token: source.token });
      return (await turn.catch((error) => error)).record;
    };
    const record = await code.call('evaluate', String(run), await addModel());
    expect(record.outcome).to.equal('cancelled');
    await until('the server to rest', async () => !(await server.measure()).busy, PATIENCE_MS);
    expect(proxy.exchanges.map(({ abandoned }) => abandoned)).to.deep.equal([true]);
  });

  it('lets the example answer about the workspace, in the Chat view', async function () {
    writeFiles({ 'config.json': '{ "host": "localhost", "port": 4817 }' });
    await code.call('newChat', await addModel());
    await code.chat.type(`@guide ${vary(this.test, 'Read config.json. Which port does it set?')}`);
    await until('a request', () => proxy.exchanges.length, PATIENCE_MS);
    await code.chat.shows('');
    await screenshot(code.page, 'the example with a real model');

    expectValidRequests();
    const results = getResults(proxy.exchanges.at(-1));
    // Nothing forces this call, so a model that never makes one is no fault of ours.
    if (!results.length && this.test.currentRetry() === this.test.retries()) {
      console.warn(
        '!!! The real model never called a tool of the example, so that is untested. !!!',
      );
      this.skip();
    }
    expect(results, 'results of calls').to.not.have.length(0);
  });
});
