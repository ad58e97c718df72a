import * as original from '@vscode/chat-extension-utils';
import { expect } from 'chai';
import fc from 'fast-check';
import * as vscode from 'vscode';
import { getTurnRecord } from '../../../src';
import { renderTracePage } from '../../../src/inspector';
import { createConversation } from '../../../src/testing';
import {
  callsOf,
  chatWith,
  PNG,
  prose,
  result,
  scripted,
  statuses,
  tool,
} from '../../support/chat';
import { answered, asked } from '../../support/history';
import version1 from '../../fixtures/records/version1.json';

/** What the model is told of a history. */
async function replayed(history, tools = [tool('ls')]) {
  const chat = chatWith(['Ok'], { tools, instructions: false }, { history });
  await chat.send('Now');
  expect(tools.flatMap(({ runs }) => runs)).to.deep.equal([]);
  return chat.requests[0].lines.slice(0, -1);
}

const EXCHANGE = [
  'user: Go',
  'assistant: Looking. [call ls {"a":1}]',
  'user: [result] ls result',
  'assistant: Done.',
];
const script = (last = 'Done.') => [['Looking.', { call: 'ls', input: { a: 1 } }], last];

describe('history', () => {
  it('replays calls, results and the answer, and runs no tool', async () => {
    const chat = chatWith(script(), { tools: [tool('ls')] });
    await chat.send('Go');
    expect(await replayed(chat.history)).to.deep.equal(EXCHANGE);
    expect(await replayed(JSON.parse(JSON.stringify(chat.history)))).to.deep.equal(EXCHANGE);
  });

  it('replays a turn that failed', async () => {
    const chat = chatWith(script(['Done.', new Error('Broke')]), { tools: [tool('ls')] });
    await chat.send('Go');
    expect(await replayed(chat.history)).to.deep.equal(EXCHANGE);
  });

  it('tells calls as text to a request with no tools', async () => {
    const chat = chatWith(script(), { tools: [tool('ls')] });
    await chat.send('Go');
    expect((await replayed(chat.history, [])).slice(1, 3)).to.deep.equal([
      'assistant: Looking.\n[I called the tool ls with {"a":1}]',
      'user: [The result of the tool ls]\n ls result',
    ]);
  });

  it('replays what the original stored, with or without its last round', async () => {
    const handler = (request, context, stream, token) =>
      original.sendChatParticipantRequest(
        request,
        context,
        { tools: [tool('ls')], responseStreamOptions: { stream, responseText: true } },
        token,
      ).result;
    const chat = createConversation(handler, { model: scripted(script(), { check: false }) });
    const { metadata } = (await chat.send('Go')).result;
    expect(await replayed(chat.history)).to.deep.equal(EXCHANGE);
    metadata.toolCallsMetadata.toolCallRounds.push({ response: 'Done.', toolCalls: [] });
    expect(await replayed(chat.history)).to.deep.equal(EXCHANGE);
    metadata.toolCallsMetadata.toolCallResults = {};
    expect((await replayed(chat.history))[2]).to.include('did not finish');
  });

  it('reads an image that the original stored as an object with numeric keys', async () => {
    const toolCallsMetadata = {
      toolCallRounds: [{ response: '', toolCalls: [{ callId: 'c', name: 'ls', input: {} }] }],
      toolCallResults: {
        c: { content: [{ mimeType: 'image/png', data: { ...new Uint8Array(PNG) } }] },
      },
    };
    expect((await replayed([asked('Go'), answered('Done.', { toolCallsMetadata })]))[2]).to.equal(
      'user: [result] [image/png]',
    );
  });

  for (const [what, metadata] of Object.entries({
    none: undefined,
    foreign: { command: 'explain' },
    damaged: { turnRecord: { ...version1, rounds: [null] } },
    newer: { turnRecord: { ...version1, version: 3 } },
    "the original's, damaged": { toolCallsMetadata: { toolCallRounds: [{ toolCalls: 5 }] } },
  })) {
    it(`uses the visible text when the metadata is ${what}`, async () => {
      const anchor = new vscode.ChatResponseAnchorPart(vscode.Uri.file('/a.ts'), 'a');
      const history = [asked('Unanswered'), asked('Go'), answered(['See ', anchor], metadata)];
      expect(await replayed(history)).to.deep.equal([
        'user: Unanswered',
        'user: Go',
        'assistant: See [a](/a.ts)',
      ]);
    });
  }
});

describe('the record', () => {
  it('of format version 1 opens whole', async () => {
    expect(getTurnRecord({ metadata: { turnRecord: version1 } })).to.deep.equal({
      ...version1,
      version: 2,
    });
    expect(
      await replayed([asked('Go'), answered('Visible', { turnRecord: version1 })]),
    ).to.deep.equal([
      'user: Go',
      'assistant: Looking. [call shot {"zoom":2}] [call rm {}]',
      'user: [result] A screenshot [image/png]',
      'user: [result] The call was rejected: No.',
      'user: Say what you saw.',
      'assistant: A red pixel.',
    ]);
  });

  it('stays whole and loadable, whatever is in input and output', async () => {
    const cycle = { name: 'loop' };
    cycle.self = cycle;
    const values = [
      { $mid: 2, source: '(' },
      JSON.parse('{"__proto__":{"a":1}}'),
      cycle,
      { big: 10n },
    ];
    let next = 0;
    const chat = chatWith([values.map((input) => ({ call: 'ls', input })), 'Done.'], {
      tools: [tool('ls', () => result(values[next++]))],
    });
    const { record } = await chat.send('Go');
    const stored = [
      '{"$mid":2,"source":"("}',
      '{"__proto__":{"a":1}}',
      '{"name":"loop","self":"[circular]"}',
      '{"big":"10"}',
    ];
    expect(callsOf(record).map(({ input }) => input)).to.deep.equal(stored);
    expect(callsOf(record).map(({ result }) => result)).to.deep.equal(stored);
    expect((await replayed(chat.history)).join())
      .to.include(stored[0])
      .and.include(stored[1]);
  });

  it('holds 20 MB of results within maxRecordBytes, and small ones whole', async () => {
    const tools = [tool('big', () => `HEAD${'é"\n'.repeat(1_250_000)}TAIL`), tool('small')];
    const chat = chatWith(
      [...Array(4).fill([{ call: 'big' }, { call: 'small' }]), 'Done.'],
      { tools },
      { maxInputTokens: 4000 },
    );
    const { record, result } = await chat.send('Go');
    expect(Buffer.byteLength(JSON.stringify(result.metadata.turnRecord))).to.be.within(
      490_000,
      512 * 1024,
    );
    expect(callsOf(record)[0].result).to.match(/^HEAD[^]*characters omitted[^]*TAIL$/);
    expect(callsOf(record)[7].result).to.equal('small result');
    expect(record.transitions).to.have.length(20);
  });

  it('shrinks images, inputs and answers too, when they are what is large', async () => {
    const picture = new vscode.LanguageModelDataPart(
      Buffer.concat([PNG.subarray(0, 40), Buffer.alloc(9000), PNG.subarray(40)]),
      'image/png',
    );
    const options = { tools: [tool('ls', () => result(picture))], maxRecordBytes: 6000 };
    const { record } = await chatWith(
      [{ call: 'ls', input: { text: prose(50_000) } }, prose(50_000)],
      options,
    ).send('Go');
    expect(JSON.stringify(record).length).to.be.at.most(6000);
    expect(JSON.parse(callsOf(record)[0].input).shortened).to.include('omitted');
    expect(callsOf(record)[0].result).to.include('An image was left out');
  });

  it('keeps every transition and call even when they alone are over the limit', async () => {
    const { record } = await chatWith(script(), {
      tools: [tool('ls', () => prose(900))],
      maxRecordBytes: 10,
    }).send('Go');
    expect([record.transitions.length, statuses(record), record.rounds[1].text]).to.deep.equal([
      8,
      ['ok'],
      'Done.',
    ]);
  });

  it('never makes its readers throw, however it is damaged', async () => {
    const paths = (value, path = []) => [
      path,
      ...(typeof value === 'object' && value
        ? Object.keys(value).flatMap((key) => paths(value[key], [...path, key]))
        : []),
    ];
    const toolCallsMetadata = {
      toolCallRounds: [{ response: 'A', toolCalls: [{ callId: 'c', name: 'ls', input: {} }] }],
      toolCallResults: {
        c: {
          content: [
            { value: 'x' },
            { value: { node: { children: [{ text: 'y' }] } } },
            { mimeType: 'text/plain', data: { 0: 65 } },
          ],
        },
      },
    };
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(undefined, '', '\ud800', -1, 1e9, { toString: 1 }, [
        { toString: 1, valueOf: 1 },
      ]),
    );
    for (const whole of [{ turnRecord: version1 }, { toolCallsMetadata }]) {
      const damage = fc.array(fc.tuple(fc.constantFrom(...paths(whole).slice(1)), odd), {
        minLength: 1,
        maxLength: 3,
      });
      await fc.assert(
        fc.asyncProperty(damage, async (edits) => {
          const metadata = structuredClone(whole);
          for (const [path, value] of edits) {
            const parent = path.slice(0, -1).reduce((node, key) => node?.[key], metadata);
            if (typeof parent === 'object' && parent) parent[path.at(-1)] = structuredClone(value);
          }
          const record = getTurnRecord({ metadata });
          if (record) renderTracePage(record);
          const lines = await replayed([asked('Go'), answered('Visible', metadata)]);
          if (metadata.turnRecord && !record) {
            expect(lines).to.deep.equal(['user: Go', 'assistant: Visible']);
          }
        }),
        { seed: 3, numRuns: 600 },
      );
    }
  });
});
