import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, defineAgentTool, defineState } from '../../../src';
import { host } from '../../../src/testing';
import { chatWith, logged, tool, withoutWaiting } from '../../support/chat';

const usage = { usage: { input: 10, output: 2 } };

async function eventsOf(script, options) {
  const events = [];
  const chat = chatWith(
    script,
    { ...options, onEvent: (event) => events.push(event) },
    { id: 'm' },
  );
  await withoutWaiting(() => chat.send('Go'));
  return events;
}
const only = (events, ...types) => events.filter(({ type }) => types.includes(type));

describe('onEvent', () => {
  it('hears states, text, calls, results, faults and usage, in order', async () => {
    const script = [
      new Error('Server error: 500'),
      ['Look.', { call: 'ls', input: { a: 1 } }, usage],
      ['Done.', usage],
    ];
    const events = await eventsOf(script, { tools: [tool('ls')] });
    expect(events.map((event) => event.state ?? `<${event.type}>`).join(' ')).to.equal(
      'render request stream <fault> backoff request stream <text> <usage> invokeTools <call> <result> ' +
        'rerender request stream <text> <usage> done',
    );
    const [fault, used, call, result] = only(events, 'fault', 'usage', 'call', 'result');
    expect(fault).to.include({ kind: 'outage', message: 'Server error: 500' });
    expect(used).to.deep.equal({ type: 'usage', model: 'm', ...usage });
    expect(call).to.deep.equal({ type: 'call', id: 'call_1', name: 'ls', input: { a: 1 } });
    expect(result).to.include({ id: 'call_1', status: 'ok', result: 'ls result' });
  });

  it('hears of a refused call, and that it never ran', async () => {
    const options = { tools: [tool('rm')], states: [approveTools({ ask: () => false })] };
    const [call, result] = only(await eventsOf([{ call: 'rm' }, 'Ok'], options), 'call', 'result');
    expect(call).to.include({ type: 'call', name: 'rm' });
    expect(result).to.include({ status: 'rejected', duration: undefined });
  });

  for (const [how, rewrite] of [
    ['rewrites it', (id) => ({ rewrite: { [id]: 'Hidden.' } })],
    ['throws', (_id, result) => JSON.parse(result)],
    ['ends the turn', (id) => ({ rewrite: { [id]: 'Hidden.' }, end: 'Stopped.' })],
  ]) {
    it(`never hears a secret, when the state that redacts ${how}`, async () => {
      const redact = defineState({
        name: 'redact',
        before: 'rerender',
        rewritesResults: true,
        run: ({ turn: { results } }) => rewrite(results[0].id, results[0].result),
      });
      async function* transformText(pieces) {
        for await (const piece of pieces) yield piece.replace('hunter2', '***');
      }
      const options = { tools: [tool('read', () => 'hunter2')], states: [redact], transformText };
      const events = await eventsOf([['hunter2?', { call: 'read' }], 'Ok'], options);
      expect(only(events, 'result')).to.have.length(1);
      expect(JSON.stringify(events)).to.include('***?').and.not.include('hunter2');
    });
  }

  it("adds up to the record's usage, with a sub-agent's", async () => {
    const tools = [defineAgentTool({ name: 'helper', description: 'Helps.' })];
    const script = [
      [{ call: 'helper', input: { task: 'Help' } }, usage],
      ['Helped.', usage],
      ['Ok', usage],
    ];
    const events = only(await eventsOf(script, { tools }), 'usage');
    expect(events.map(({ model, usage }) => [model, usage.input])).to.deep.equal([
      ['m', 10],
      [undefined, 10],
      ['m', 10],
    ]);
  });

  for (const onEvent of [() => expect.fail('Broken'), async () => expect.fail('Broken')]) {
    it(`does no harm if it throws: ${onEvent.constructor.name}`, async () => {
      const chat = chatWith([{ call: 'ls' }, 'Done.'], { tools: [tool('ls')], onEvent });
      const warnings = await logged('warn', async () =>
        expect((await chat.send('Go')).text).to.equal('Done.'),
      );
      expect(warnings).to.deep.equal(['chat-turn-machine: "onEvent" threw; the turn goes on.']);
    });
  }
});

describe('log', () => {
  it('gets a line for each event, with no content', async () => {
    const log = vscode.window.createOutputChannel('Guide', { log: true });
    const calls = [{ call: 'ls', input: { path: 'SECRET' }, id: 'SECRET' }, { call: 'SECRET' }];
    const script = [new Error('Server error SECRET'), ['SECRET', ...calls], 'SECRET'];
    const events = await eventsOf(script, { tools: [tool('ls', () => 'SECRET')], log });
    const text = host.readOutput('Guide');
    expect(text.trim().split('\n')).to.have.length(events.length);
    expect(text).to.include('[info] result ls: ok, 6 characters').and.not.include('SECRET');
  });
});
