import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, defineState, reviewAnswer } from '../../../src';
import {
  checkRequest,
  createConversation,
  createScriptedModel,
  replayTurn,
} from '../../../src/testing';
import {
  chatWith,
  never,
  path,
  rejection,
  scripted,
  statuses,
  tool,
  withoutWaiting,
} from '../../support/chat';

const { User, Assistant } = vscode.LanguageModelChatMessage;
const text = (value) => new vscode.LanguageModelTextPart(value);
const call = (id, input = {}) => new vscode.LanguageModelToolCallPart(id, 'ls', input);
const answer = (id, ...content) => User([new vscode.LanguageModelToolResultPart(id, content)]);
const LS = { name: 'ls', description: 'Lists.', inputSchema: { type: 'object', properties: {} } };
const round = (id, input) => [Assistant([call(id, input)]), answer(id, text('Files'))];

describe('the request checker', () => {
  it('passes a valid request', () => {
    expect(checkRequest([User('Hi'), ...round('a'), User('Go on')], { tools: [LS] })).to.deep.equal(
      [],
    );
  });

  for (const [problem, messages, options = { tools: [LS] }] of [
    ['does not end with', []],
    ['does not end with', [Assistant('Hi')]],
    ['has the role 3', [{ role: 3, content: [text('Rules')] }, User('Hi')]],
    ['is empty', [User([])]],
    ['blank text part', [User(' ')]],
    ['blank text part', [Assistant([call('a')]), answer('a', text(''))]],
    ['empty result', [Assistant([call('a')]), answer('a')]],
    ['more than one text part', [Assistant([text('a'), text('b')]), User('Hi')]],
    ['not an instance', [User([{ value: 'Hi' }])]],
    ['not followed by its result', [Assistant([call('a')]), User('Hi')]],
    ['does not follow its call', [answer('a', text('Files'))]],
    ['used twice', [...round('a'), ...round('a')]],
    ['id "a.b" is not valid', round('a.b')],
    ['is not valid', round('a'.repeat(41))],
    ['well-formed', [User('\ud83d')]],
    ['well-formed', round('a', { '\ud83d': 1 })],
    [
      'limit is 128',
      [User('Hi')],
      { tools: Array.from({ length: 129 }, (_, i) => ({ ...LS, name: `t${i}` })) },
    ],
    ['have one name', [User('Hi')], { tools: [LS, LS] }],
    ['name "a.b" is not valid', [User('Hi')], { tools: [{ ...LS, name: 'a.b' }] }],
    ['object with properties', [User('Hi')], { tools: [{ ...LS, inputSchema: {} }] }],
    ['2 are offered', [User('Hi')], { tools: [LS, { ...LS, name: 'b' }], toolMode: 2 }],
    ['offers no tools', round('a'), {}],
    ['but the model takes 9000', round('a', { long: 'x'.repeat(6000) })],
  ]) {
    it(`finds: ${problem}`, () => {
      const found = checkRequest(messages, options, {
        maxInputTokens: 9000,
        countTokens: (value) => value.length,
      });
      expect(found).to.have.length(1);
      expect(found[0]).to.include(problem);
    });
  }
});

describe('a conversation', () => {
  it('fails when the model got an invalid request, even if the handler hides it', async () => {
    const chat = createConversation(({ model }) => model.sendRequest([]).catch(() => ({})), {
      model: createScriptedModel([]),
    });
    expect((await rejection(chat.send('Hi'))).message).to.include(
      'The model got an invalid request',
    );
  });

  it('says when the script has run out', async () => {
    expect((await rejection(chatWith([]).send('Hi'))).message).to.equal(
      'The script has no reply for request 1.',
    );
  });

  it('fails on metadata that would make the chat unloadable', async () => {
    const chat = createConversation(() => ({ metadata: { input: { $mid: 2, source: '(' } } }), {
      model: {},
    });
    expect((await rejection(chat.send('Hi'))).message).to.include('could not load this chat again');
  });

  it('gives up on a handler a second after Stop', async () => {
    const chat = createConversation(never, { model: {} });
    const delays = await withoutWaiting(async () => {
      const sending = chat.send('Hi');
      chat.cancel();
      expect((await sending).result).to.deep.equal({});
    });
    expect(delays.filter(Boolean)).to.deep.equal([1000]);
  });
});

describe('replayTurn', () => {
  const script = [['Looking.', { call: 'ls' }, { call: 'boom' }], 'No source.', 'See [1].'];
  const optionsWith = (allow) => ({
    tools: [tool('ls'), tool('boom', () => Promise.reject(new Error('Boom')))],
    states: [
      approveTools({ ask: () => allow }),
      reviewAnswer({ review: (text) => (text.includes('[1]') ? undefined : 'Cite.') }),
    ],
  });

  it('finds no difference with the same options, and runs no tool', async () => {
    const { record } = await chatWith(script, optionsWith(true)).send('Go');
    const options = optionsWith(true);
    const replay = await replayTurn(record, options);
    expect([replay.difference, options.tools.flatMap(({ runs }) => runs)]).to.deep.equal([
      undefined,
      [],
    ]);
    expect([path(replay.record), statuses(replay.record)]).to.deep.equal([
      path(record),
      ['ok', 'error'],
    ]);
  });

  it('reports a changed decision, though the path is the same', async () => {
    const { record } = await chatWith(script, optionsWith(true)).send('Go');
    const { difference } = await replayTurn(record, optionsWith(false));
    expect(difference.index).to.equal(4);
    expect(difference.message).to.equal(
      'Transition 4 was approveTools → invokeTools, but is now approveTools → invokeTools (reject call_1,call_2).',
    );
  });

  it('reports a state that is gone, a lower limit and a stricter schema', async () => {
    const { record } = await chatWith(script, optionsWith(true)).send('Go');
    const differs = async (changes) =>
      (await replayTurn(record, { ...optionsWith(true), ...changes })).difference;
    expect((await differs({ states: [] })).actual).to.include({
      from: 'stream',
      to: 'invokeTools',
    });
    expect((await differs({ maxRounds: 1 })).actual.guard).to.equal('atRoundLimit');
    expect(
      (
        await differs({
          tools: [tool('ls', undefined, { inputSchema: { minProperties: 9 } }), tool('boom')],
        })
      ).message,
    ).to.include('ls invalid');
  });

  it('asks no model and runs no tool that a state brings in', async () => {
    const [model, other] = [scripted([{ call: 'other' }, 'Done.']), tool('other')];
    const options = {
      states: [
        defineState({ name: 'swap', before: 'render', run: () => ({ model, tools: [other] }) }),
      ],
    };
    const { record } = await chatWith([], options).send('Go');
    expect((await replayTurn(record, options)).difference).to.equal(undefined);
    expect([model.requests.length, other.runs.length]).to.deep.equal([2, 1]);
  });

  it('replays retries, failures and cancels', async () => {
    const hang = tool('hang', () => (setImmediate(chat.cancel), never()));
    const options = { tools: [tool('ls'), hang] };
    const chat = chatWith(
      [
        new Error('Request Failed: 500'),
        { call: 'ls' },
        ['Half', new Error('Server error')],
        [' more', new Error('Request Failed: 400')],
        { call: 'hang' },
      ],
      options,
    );
    await withoutWaiting(() => chat.send('Fails'));
    await chat.send('Is stopped');
    for (const { result } of [chat.history[1], chat.history[3]]) {
      const replay = await replayTurn(result.metadata.turnRecord, options);
      expect([replay.difference, replay.record.outcome]).to.deep.equal([
        undefined,
        result.metadata.turnRecord.outcome,
      ]);
    }
  });
});
