import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { expect } from 'chai';
import { text as readAll } from 'node:stream/consumers';
import { inspect } from 'node:util';
import * as vscode from 'vscode';
import { getTurnRecord, selectModel, sendChatParticipantRequest } from '../../../src';
import { disposeTraceServer, renderTracePage } from '../../../src/inspector';
import { fromAiSdk } from '../../../src/models';
import { host } from '../../../src/testing';
import { openPage, toShownView } from '../../../src/testing/openView';
import { registerChatView } from '../../../src/view';
import { never, patched, rejection, scripted, start, tick } from '../../support/chat';
import { readLiveTrace } from '../../support/trace';

const KEY = 'sk-live-9Fh2/Kq7+TzW4mXc8RbV1nLp';
const HI = [vscode.LanguageModelChatMessage.User('Hi')];

const events = (...chunks) =>
  new Response(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(''));
const text = (content) => ({ choices: [{ delta: { content } }] });
const STOP = { choices: [{ delta: {}, finish_reason: 'stop' }] };

/** The AI SDK's real provider, on a `fetch` that answers with `reply(key)`. */
function provide(apiKey, reply) {
  const fetch = async (_url, { headers }) =>
    reply(new Headers(headers).get('authorization').replace('Bearer ', ''));
  return createOpenAICompatible({ name: 'acme', baseURL: 'http://127.0.0.1/v1', apiKey, fetch })(
    'one',
  );
}

function keyed(reply = () => events(text('Hello.'), STOP), options = {}) {
  const { secrets } = host.createContext();
  const all = { id: 'mine', maxInputTokens: 8000, secrets, ...options };
  return fromAiSdk((apiKey) => provide(apiKey, reply), all);
}

const answer = async (model, token?) =>
  getTurnRecord(await start(model, { errorMode: 'result' }, token).result);

describe("a model's key", () => {
  it('is shared by models with one keyId, and two requests at once open one box', async () => {
    const { secrets } = host.createContext();
    const [a, b] = ['a', 'b'].map((id) => keyed(undefined, { id, keyId: 'acme', secrets }));
    let boxes = 0;
    host.answerDialogs(async () => (boxes++, await new Promise((r) => setTimeout(r, 20)), KEY));
    const records = await Promise.all([answer(a), answer(b)]);
    expect(records.map(({ outcome }) => outcome)).to.deep.equal(['answered', 'answered']);
    expect(boxes).to.equal(1);
  });

  it('can be changed and removed, and a closed box keeps the old one', async () => {
    const used = [];
    const model = keyed((key) => (used.push(key), events(text('Hello.'), STOP)));
    let changes = 0;
    model.key.onDidChange(() => changes++);
    const typed = ['first', 'second', undefined, 'third'];
    host.answerDialogs(() => typed.shift());

    await answer(model);
    expect(await model.key.enter()).to.equal(true);
    expect(await model.key.enter()).to.equal(false);
    await answer(model);
    await model.key.remove();
    expect(await model.key.isSet()).to.equal(false);
    await answer(model);
    expect([used, changes]).to.deep.equal([['first', 'second', 'third'], 4]);
  });

  it('may take the user longer than stallTimeoutMs to find', async () => {
    host.answerDialogs(() => new Promise((resolve) => setTimeout(resolve, 150, KEY)));
    const record = getTurnRecord(await start(keyed(), { stallTimeoutMs: 60 }).result);
    expect([record.outcome, record.faults]).to.deep.equal(['answered', undefined]);
  });

  it('is no longer asked for after Stop', async () => {
    const source = new vscode.CancellationTokenSource();
    const model = keyed();
    let boxToken;
    const showInputBox = (_options, token) => (
      (boxToken = token),
      tick().then(() => source.cancel()),
      never()
    );
    const record = await patched(vscode.window, { showInputBox }, () =>
      answer(model, source.token),
    );
    await tick();
    expect(record.outcome).to.equal('cancelled');
    expect([boxToken.isCancellationRequested, model.key.isAsking]).to.deep.equal([true, false]);
  });

  it('is not accepted with a space or an invisible character in it', async () => {
    for (const typed of [`Bearer ${KEY}`, `${KEY}\u200b`]) {
      host.answerDialogs(() => typed);
      expect((await rejection(keyed().key.enter())).message).to.include('Paste only the key');
    }
  });

  it('that cannot be saved fails the turn with the reason', async () => {
    const { secrets } = host.createContext();
    secrets.store = async (_name, value) => Promise.reject(new Error(`No keyring for ${value}`));
    host.answerDialogs(() => KEY);
    const { faults } = await answer(keyed(undefined, { secrets }));
    expect(faults[0].message).to.equal('The API key could not be saved: No keyring for [API key]');
  });

  it('needs both a function and `secrets`, and an error never shows what was given', () => {
    const limits = { id: 'mine', maxInputTokens: 8000 };
    const { secrets } = host.createContext();
    for (const [source, options] of [
      [() => {}, limits],
      [() => {}, { ...limits, secrets: KEY }],
      [provide(KEY), { ...limits, secrets }],
    ]) {
      expect(() => fromAiSdk(source, options))
        .to.throw(TypeError, 'context.secrets')
        .with.property('message')
        .that.does.not.include(KEY);
    }
    expect(() => fromAiSdk(() => {}, { maxInputTokens: 8000, secrets })).to.throw('"id"');
  });

  it('makes selectModel pass over the model while it is missing, and ask for nothing', async () => {
    const [locked, ready] = [keyed(), scripted([])];
    host.answerDialogs(() => expect.fail('A box opened.'));
    const options = { models: [locked, ready], prefer: { id: 'mine' } };
    expect(await selectModel(options)).to.equal(ready);
    expect(await selectModel({ models: [locked] })).to.equal(locked);
    host.answerDialogs(() => KEY);
    await locked.key.enter();
    expect(await selectModel(options)).to.equal(locked);
  });
});

describe('a key that the provider quotes', () => {
  afterEach(disposeTraceServer);

  const error = (key) => ({ error: { message: `Incorrect API key provided: ${key}.` } });
  const reasoning = (piece) => ({ choices: [{ delta: { reasoning_content: piece } }] });
  const QUOTES = {
    'in a refusal and its headers': (key) =>
      Response.json(error(key), { status: 401, headers: { 'x-key': key } }),
    'in a page of HTML, encoded for a URL': (key) =>
      new Response(`<p>GET /?key=${encodeURIComponent(key)}</p>`, { status: 502 }),
    'with its slash escaped': (key) =>
      new Response(JSON.stringify(error(key)).replace('/', '\\/'), { status: 400 }),
    'in part': (key) => Response.json(error(`${key.slice(0, 24)}…`), { status: 403 }),
    'in an error in the stream': (key) => events(text('Well'), error(key)),
    'in a chunk that is no JSON': (key) => new Response(`data: {"echo":"${key}\n\n`),
    'as the answer, in pieces': (key) =>
      events(...`Bad key ${key}.`.match(/.{1,5}/g).map(text), STOP),
    'as reasoning, in pieces': (key) =>
      events(...`Is ${key} good?`.match(/.{1,5}/g).map(reasoning), text(`No: ${key}`), STOP),
    "in a network error's cause": (key) => {
      throw new TypeError('fetch failed', { cause: new Error(`Invalid header: Bearer ${key}`) });
    },
  };

  async function readFiles(uri) {
    const { fs } = vscode.workspace;
    const entries = await fs.readDirectory(uri).then(undefined, () => []);
    const texts = entries.map(async ([name, type]) => {
      const inner = vscode.Uri.joinPath(uri, name);
      return type === vscode.FileType.Directory
        ? readFiles(inner)
        : new TextDecoder().decode(await fs.readFile(inner));
    });
    return (await Promise.all(texts)).join('\n');
  }

  const readMemento = (memento) => JSON.stringify(memento.keys().map((key) => memento.get(key)));

  /** All that the live trace has about the first turn's steps. */
  /** Asks one question in a view, with every kind of output turned on, and returns each as text. */
  async function askInView(model) {
    const context = host.createContext();
    const exporter = new InMemorySpanExporter();
    const spanProcessors = [new SimpleSpanProcessor(exporter)];
    const [turnEvents, inspected] = [[], []];
    const options = {
      errorMode: 'result',
      retries: 0,
      extensionMode: vscode.ExtensionMode.Development,
      log: vscode.window.createOutputChannel('Turns', { log: true }),
      tracer: new BasicTracerProvider({ spanProcessors }).getTracer('test'),
      onEvent: (event) => turnEvents.push(event),
      inspect: ({ event, snapshot }) => inspected.push(event, snapshot?.context),
    };
    let result;
    async function handler(request, chatContext, stream, token) {
      const all = { ...options, responseStreamOptions: { stream, responseText: true } };
      return (result = await sendChatParticipantRequest(request, chatContext, all, token).result);
    }
    registerChatView(context, 'keys.chat', { handler, model });
    const page = await openPage('keys.chat');
    const shown = toShownView(page);
    await shown.send('Why is the sky blue?');
    const record = getTurnRecord(result);
    const whole = (value) => inspect(value, { depth: 8, maxStringLength: null, showHidden: true });
    return {
      result: JSON.stringify(result),
      storedChat:
        (await readFiles(context.globalStorageUri)) +
        readMemento(context.workspaceState) +
        readMemento(context.globalState),
      page: page.received.join('\n'),
      traceFile: renderTracePage(record),
      liveTrace: await readLiveTrace(shown.turns[0].text),
      log: host.readOutput('Turns'),
      spans: whole(exporter.getFinishedSpans().map((s) => [s.status, s.attributes, s.events])),
      events: whole([turnEvents, inspected]),
      model: whole(model),
    };
  }

  /** Any twelve characters in a row count. */
  function expectNoKey(output, where) {
    const plain = output.replace(/\\+/g, '').replaceAll('%2F', '/').replaceAll('%2B', '+');
    const pieces = Array.from({ length: KEY.length - 11 }, (_, i) => KEY.slice(i, i + 12));
    expect(
      pieces.filter((piece) => plain.includes(piece)),
      where,
    ).to.deep.equal([]);
  }

  for (const [how, reply] of Object.entries(QUOTES)) {
    it(`${how} is in no record, stored chat, log, trace, page or error`, async () => {
      host.answerDialogs(() => KEY);
      const model = keyed(reply);
      const outputs = await askInView(model);
      for (const name of ['result', 'storedChat', 'page', 'traceFile', 'liveTrace']) {
        expect(outputs[name], name).to.match(/\[API key\\*\]/);
      }
      for (const [name, output] of Object.entries(outputs)) expectNoKey(output, name);

      const thrown = await readAll((await model.sendRequest(HI)).text).catch((error) => error);
      expectNoKey(inspect(thrown, { depth: 8, showHidden: true }), 'the error');
    });
  }

  it('is in no reasoning and no call', async () => {
    host.answerDialogs(() => KEY);
    const call = { index: 0, id: 'c', function: { name: 'ls', arguments: `{"key":"${KEY}"}` } };
    const pieces = `Is ${KEY} good?`.match(/.{1,5}/g).map(reasoning);
    const model = keyed(() =>
      events(...pieces, { choices: [{ delta: { tool_calls: [call] } }] }, STOP),
    );
    const parts = [];
    for await (const part of (await model.sendRequest(HI)).stream) parts.push(part);
    expect(parts.map(({ value }) => value).join('')).to.equal('Is [API key] good?');
    expect(parts.find(({ input }) => input).input).to.deep.equal({ key: '[API key]' });
  });

  it("is not in the error of the author's function that makes the model", async () => {
    host.answerDialogs(() => KEY);
    const { secrets } = host.createContext();
    const create = (apiKey) => Promise.reject(new Error(`No region for ${apiKey}`));
    const { faults } = await answer(fromAiSdk(create, { id: 'a', maxInputTokens: 8000, secrets }));
    expect(faults[0].message).to.equal('No region for [API key]');
  });

  it('is hidden too if the author gave it to the provider', async () => {
    const model = fromAiSdk(provide(KEY, QUOTES['in a refusal and its headers']), {
      maxInputTokens: 8000,
    });
    const { faults } = await answer(model);
    expect(faults[0].message).to.equal('401 Incorrect API key provided: [API key].');
  });
});
