import { expect } from 'chai';
import * as vscode from 'vscode';
import { getTurnRecord, sendChatParticipantRequest } from '../../../src';
import { isTsxToolUserMetadata } from '../../../src/compat/toolsPrompt';
import { host } from '../../../src/testing';
import { chatWith, path, rejection, result, scripted, start, tick, tool } from '../../support/chat';

describe('a turn', () => {
  it('answers a question with no tools', async () => {
    const chat = chatWith([['Hello ', 'there.']], { prompt: 'Be kind.' });
    const { text, record } = await chat.send('Hi', { command: 'greet' });
    expect(text).to.equal('Hello there.');
    expect(chat.requests[0].lines).to.deep.equal(['user: Be kind.', 'user: /greet Hi']);
    expect(path(record)).to.equal('render request stream done');
    expect(record.outcome).to.equal('answered');
  });

  it('records exactly the states of one round of tools', async () => {
    const chat = chatWith([{ call: 'ls', input: { a: 1 } }, 'Done.'], { tools: [tool('ls')] });
    const { record } = await chat.send('List');
    expect(path(record)).to.equal('render request stream invokeTools rerender request stream done');
    expect(record.transitions[0].from).to.equal(null);
    expect(record.rounds[0].calls[0]).to.include({
      name: 'ls',
      status: 'ok',
      input: '{"a":1}',
      result: 'ls result',
    });
    expect(chat.requests[1].lines.slice(1)).to.deep.equal([
      'user: List',
      'assistant: [call ls {"a":1}]',
      'user: [result] ls result',
    ]);
  });

  it('runs registered and ad hoc calls of one round side by side', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const first = host.addTool({ name: 'first', invoke: () => released.then(() => result('one')) });
    const second = tool('second', () => (release(), 'two'));
    const chat = chatWith([[{ call: 'first' }, { call: 'second' }], 'Done.'], {
      tools: [first, second],
    });
    await chat.send('Go');
    expect(chat.requests[1].lines.slice(3, 5)).to.deep.equal([
      'user: [result] one',
      'user: [result] two',
    ]);
  });

  it("hands tools the request's invocation token", async () => {
    let seen;
    const tools = [tool('ls', (_input, _token, options) => ((seen = options), 'ok'))];
    const request = {
      prompt: 'Hi',
      model: scripted([{ call: 'ls' }, 'Done.']),
      toolInvocationToken: {},
    };
    await sendChatParticipantRequest(
      request,
      {},
      { tools },
      new vscode.CancellationTokenSource().token,
    ).result;
    expect(seen.toolInvocationToken).to.equal(request.toolInvocationToken);
  });

  it('streams text before the response has ended', async () => {
    const seen = [];
    async function* reply() {
      yield 'One';
      await tick();
      expect(seen).to.deep.equal(['One']);
      yield 'Two';
    }
    await chatWith([reply()]).send('Hi', { onText: (text) => seen.push(text) });
    expect(seen).to.deep.equal(['One', 'Two']);
  });

  it("puts text and the tools' own results on the returned stream", async () => {
    const own = result('found');
    const chat = chatWith([['Looking.', { call: 'ls' }], 'Done.'], {
      tools: [tool('ls', () => own)],
    });
    await chat.send('Go');
    expect(chat.parts.map((part) => part.value ?? part)).to.deep.equal([
      'Looking.',
      own,
      '\n\n',
      'Done.',
    ]);
    expect(chat.parts[1]).to.equal(own);
  });

  it('goes on when the caller leaves the stream early', async () => {
    const turn = start(scripted([['a', 'b', { call: 'ls' }], 'c']), { tools: [tool('ls')] });
    for await (const part of turn.stream) if (part) break;
    expect(getTurnRecord(await turn.result).rounds.map(({ text }) => text)).to.deep.equal([
      'ab',
      'c',
    ]);
  });

  it('keeps 100,000 parts for a reader who comes late', async () => {
    const turn = start(scripted([Array(100_000).fill('x')]));
    await turn.result;
    let text = '';
    for await (const part of turn.stream) text += part.value;
    expect(text).to.have.length(100_000);
  });

  it("writes nothing to the participant's stream that was not asked for", async () => {
    const written = [];
    const stream = new Proxy({}, { get: (_, method) => () => written.push(method) });
    const options = { tools: [tool('ls')], responseStreamOptions: { stream, progress: false } };
    await start(scripted([{ call: 'ls' }, 'Done.']), options).result;
    expect(written).to.deep.equal([]);
  });

  it('passes the model, the justification and the model options on', async () => {
    const model = scripted(['Mine.']);
    const chat = chatWith([], {
      model,
      requestJustification: 'Why',
      modelOptions: { temperature: 0 },
    });
    await chat.send('Hi');
    expect(model.requests[0].options).to.deep.equal({
      justification: 'Why',
      modelOptions: { temperature: 0 },
    });
  });

  it('sends guidance only with tools, and lets the author replace or remove it', async () => {
    const first = async (options) => {
      const chat = chatWith(['Ok'], options);
      await chat.send('Hi');
      return chat.requests[0].lines[0];
    };
    const tools = [tool('ls')];
    expect(await first({ tools })).to.include('You have tools');
    expect(await first({ tools, instructions: 'Mine' })).to.equal('user: Mine');
    expect(await first({ tools, instructions: false })).to.equal('user: Hi');
    expect(await first({ instructions: 'Mine' })).to.equal('user: Hi');
  });

  it('sends a valid request for an empty question', async () => {
    const chat = chatWith(['Ok']);
    await chat.send('  ');
    expect(chat.requests[0].lines).to.deep.equal(['user: (The user sent no text.)']);
  });

  it("offers the original's metadata to read, and does not store it", async () => {
    const { metadata } = await start(scripted([['A', { call: 'ls', id: 'c1' }], 'B']), {
      tools: [tool('ls')],
    }).result;
    expect(isTsxToolUserMetadata(metadata)).to.equal(true);
    expect(metadata.toolCallsMetadata).to.deep.equal({
      toolCallRounds: [
        { response: 'A', toolCalls: [new vscode.LanguageModelToolCallPart('c1', 'ls', {})] },
      ],
      toolCallResults: { c1: result('ls result') },
    });
    expect(Object.keys(JSON.parse(JSON.stringify(metadata)))).to.deep.equal(['turnRecord']);
  });

  for (const [name, value] of Object.entries({
    prompt: 5,
    model: {},
    tools: [{ description: 'no name' }],
    requestJustification: 1,
    responseStreamOptions: {},
    extensionMode: 'dev',
    maxRounds: 0,
    states: {},
    inspect: true,
    errorMode: 'ignore',
    retries: -1,
    toolTimeoutMs: NaN,
    toolConcurrency: 1.5,
    maxRecordBytes: '1MB',
    instructions: true,
    modelOptions: [],
  })) {
    it(`names the option ${name} when it is wrong`, async () => {
      const error = await rejection(start(scripted([]), { [name]: value }).result);
      expect(error).to.be.instanceOf(TypeError);
      expect(error.message).to.include(`The option "${name}" must be`);
    });
  }

  it('says so when there is no model', async () => {
    expect((await rejection(start(undefined).result)).message).to.include(
      '"request.model" must be',
    );
  });
});
