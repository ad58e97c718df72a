import { PromptElement, renderElementJSON, TextChunk } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import * as vscode from 'vscode';
import { defineTool } from '../../../src';
import { callsOf, chatWith, PNG, result, tool } from '../../support/chat';

/** The record of one call, whose result must have reached the model in a turn that went on. */
async function run(one, modelOptions = {}) {
  const chat = chatWith([{ call: 't' }, 'Done.'], { tools: [one] }, modelOptions);
  const { record } = await chat.send('Go');
  expect(record.outcome).to.equal('answered');
  return { ...callsOf(record)[0], sent: chat.requests[1].text };
}

const returning = (value) => defineTool({ name: 't', description: '', invoke: () => value });

describe('what a defineTool tool returns', () => {
  for (const value of [
    { value: '12', unit: 'kg' },
    { value: '12' },
    { content: ['a'], total: 1 },
    { content: [] },
    { content: [{ value: 'a' }], page: 2 },
    { mimeType: 'text/plain', size: 3 },
    { value: { node: { id: 1 } } },
    { audience: ['user'] },
    [1, 'a'],
    0,
    false,
    null,
  ]) {
    it(`reaches the model whole: ${JSON.stringify(value)}`, async () => {
      const { status, sent } = await run(returning(value));
      expect(status).to.equal('ok');
      expect(sent).to.include(`[result] ${JSON.stringify(value)}`);
    });
  }

  it('is still a result if it has the shape of one, and is empty if it is nothing', async () => {
    for (const part of [new vscode.LanguageModelTextPart('Text'), { value: 'Text' }]) {
      expect((await run(returning({ content: [part] }))).result).to.equal('Text');
    }
    expect((await run(returning(undefined))).result).to.equal('The tool returned no content.');
  });
});

describe('a part of a result that names its audience', () => {
  const [ASSISTANT, USER] = [0, 1];
  const text = (value, ...audience) =>
    Object.assign(new vscode.LanguageModelTextPart(value), { audience });

  it('is left out unless the model is among them', async () => {
    const image = Object.assign(new vscode.LanguageModelDataPart(PNG, 'image/png'), {
      audience: [USER],
    });
    const parts = [text('Private', USER), image, text('Both', USER, ASSISTANT), text('Anyone')];
    const call = await run(tool('t', () => result(...parts)));
    expect([call.result, call.images]).to.deep.equal(['Both\nAnyone', undefined]);
    expect((await run(tool('t', () => result(image)))).result).to.include('for the user alone');
  });

  it('stays out when the rest is pruned by its priorities', async () => {
    class Chunks extends PromptElement {
      render = () => (
        <>
          {Array.from({ length: 100 }, (_, i) => (
            <TextChunk priority={i}>{`chunk ${i} ${'x'.repeat(200)}`}</TextChunk>
          ))}
        </>
      );
    }
    const chunks = new vscode.LanguageModelPromptTsxPart(
      await renderElementJSON(Chunks, {}, undefined),
    );
    const { sent } = await run(
      tool('t', () => result(text('Private', USER), chunks)),
      { maxInputTokens: 3000 },
    );
    expect(sent).to.include('lower priority').and.not.include('Private');
  });
});

describe('whatever a tool throws', () => {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  const unreadable = (key) =>
    Object.defineProperty(new Error('Readable'), key, {
      get() {
        throw new Error('Again');
      },
    });

  for (const [what, thrown, text] of [
    ['a cancellation of its own', new vscode.CancellationError(), 'it cancelled its own work.'],
    ['a list of bare objects', [Object.create(null)], '{}'],
    [
      'an error whose message throws',
      unreadable('message'),
      'An error whose message cannot be read.',
    ],
    ['an error whose name throws', unreadable('name'), 'Readable'],
    ['a revoked proxy', proxy, 'An error whose message cannot be read.'],
    ['a symbol', Symbol('odd'), 'Symbol(odd)'],
  ]) {
    it(`becomes a readable error, and the turn goes on: ${what}`, async () => {
      const call = await run(tool('t', () => Promise.reject(thrown)));
      expect(call).to.include({ status: 'error', result: `The tool failed: ${text}` });
      expect(call.sent).to.include(call.result);
    });
  }
});
