import { PromptElement } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import * as vscode from 'vscode';
import { fromPromise } from 'xstate';
import { z } from 'zod';
import { defineState, defineTool } from '../../../src';
import { REAL_EFFECTS } from '../../../src/turn/realEffects';
import { replayTurn } from '../../../src/testing';
import { runChart } from '../../../src/turn/runChart';
import turns from '../../fixtures/records/version1-turns.json';
import {
  callsOf,
  chatWith,
  logged,
  path,
  PNG,
  result,
  scripted,
  start,
  statuses,
  tool,
  withoutWaiting,
} from '../../support/chat';

describe("a state's actor", () => {
  const states = [defineState({ name: 'mine', before: 'done', run() {} })];
  for (const name of ['render', 'request', 'stream', 'invokeTools', 'rerender', 'mine']) {
    it(`can be replaced by its name, and the others stay: ${name}`, async () => {
      const request = { prompt: 'Hi', model: scripted([{ call: 'ls' }, 'Done.']) };
      const input = {
        request,
        history: [],
        options: { tools: [tool('ls')], states },
        effects: REAL_EFFECTS,
      };
      const provide = { actors: { [name]: fromPromise(() => Promise.reject({})) } };
      const { record } = await runChart(input, new vscode.CancellationTokenSource().token, {
        provide,
      });
      const whole = 'render request stream invokeTools rerender request stream mine'.split(' ');
      expect(path(record).split(' ')).to.deep.equal([
        ...whole.slice(0, whole.indexOf(name) + 1),
        'failed',
      ]);
    });
  }
});

describe('a turn that a custom state changes', () => {
  const states = [
    defineState({ name: 'mine', before: 'request', run: () => ({ feedback: 'Hm.' }) }),
  ];

  it('is rendered again by an edge of the chart', async () => {
    const { record } = await chatWith(['Ok'], { states }).send('Go');
    expect(path(record)).to.equal('render mine $rebuild request stream done');
    expect(record.transitions[2].guard).to.equal('isStale');
  });

  it('replays with no difference from a record that went straight to request', async () => {
    const entered = ['render', 'mine', 'request', 'stream', 'done'];
    const record = {
      version: 1,
      outcome: 'answered',
      transitions: entered.map((to, i) => ({
        from: entered[i - 1] ?? null,
        to,
        event: 'e',
        at: 0,
      })),
      rounds: [{ step: 3, text: 'Ok', calls: [] }],
      decisions: [{ state: 'mine', step: 1, feedback: 'Hm.' }],
    };
    expect((await replayTurn(record, { states })).difference).to.equal(undefined);
    const failed = turns['failed after a retry'].record;
    expect((await replayTurn(failed, { tools: [tool('ls')] })).difference).to.equal(undefined);
  });

  it("does not blame the model for an error of the author's element", async () => {
    let renders = 0;
    class Persona extends PromptElement {
      render() {
        if (renders++) throw new Error('Request Failed: 404');
      }
    }
    const options = { prompt: { promptElement: Persona }, states, errorMode: 'result' };
    const { result } = await chatWith([], options).send('Go');
    expect(result.errorDetails.message).to.match(/^Request Failed: 404/);
  });
});

describe('a turn', () => {
  it("keeps redacting when an inspector asks the chart's guards", async () => {
    const redact = defineState({
      name: 'redact',
      before: 'rerender',
      rewritesResults: true,
      when: (turn) => turn.results.some(({ result }) => result.includes('secret')),
      run: ({ turn }) => ({ rewrite: { [turn.results[0].id]: '***' } }),
    });
    let snapshot;
    const inspect = (event) => event.snapshot?.can && (snapshot = event.snapshot);
    const ls = tool(
      'ls',
      () => (snapshot.can({ type: 'xstate.done.actor.invokeTools' }), 'secret'),
    );
    const chat = chatWith([{ call: 'ls' }, 'Done.'], { tools: [ls], states: [redact], inspect });
    const { record } = await chat.send('Go');
    expect(JSON.stringify([record, chat.parts]))
      .to.include('***')
      .and.not.include('secret');
  });

  it('spends no retry on the repair of an image', async () => {
    const script = ({ text }, index) => {
      if (text.includes('[image/png]')) throw {};
      return [{ call: 'shot' }, '', new Error('Server error'), 'Done.'][index];
    };
    const shot = tool('shot', () => result(new vscode.LanguageModelDataPart(PNG, 'image/png')));
    let record;
    await withoutWaiting(
      async () => ({ record } = await chatWith(script, { tools: [shot], retries: 1 }).send('Go')),
    );
    expect(path(record)).to.match(/request \$rebuild request stream backoff request stream done$/);
  });

  it('gives no duration to a call that a refinement refused', async () => {
    const inputSchema = z.object({}).refine(() => false);
    const tools = [defineTool({ name: 'no', description: '', inputSchema, invoke: () => '' })];
    const { record } = await chatWith([{ call: 'no' }, 'Done.'], { tools }).send('Go');
    expect(statuses(record)).to.deep.equal(['invalid']);
    expect(callsOf(record)[0]).not.to.have.property('duration');
  });

  it('is not changed by a wrapper that edits its messages', async () => {
    const model = scripted([{ call: 'ls' }, 'Done.']);
    const sendRequest = (messages, ...rest) => {
      messages[0].content[0].value += '!';
      messages[0].content.push(new vscode.LanguageModelTextPart('More'));
      return model.sendRequest(messages, ...rest);
    };
    await start({ ...model, sendRequest }, { tools: [tool('ls')], instructions: false }).result;
    expect(model.requests.map(({ lines }) => lines[0])).to.deep.equal(
      Array(2).fill('user: Hi! More'),
    );
  });

  it('parts the texts around a round of tools when nothing is shown between them', async () => {
    const turn = start(scripted([['Looking.', { call: 'ls' }], 'ANSWER']), { tools: [tool('ls')] });
    let text = '';
    for await (const part of turn.stream) text += part.value ?? '';
    expect(text).to.equal('Looking.\n\nANSWER');
  });

  it('warns once of an unknown option, with the nearest name, and goes on', async () => {
    const chat = chatWith(() => 'Ok', { maxRound: 3 });
    const warnings = await logged('warn', async () => {
      await chat.send('One');
      expect((await chat.send('Two')).text).to.equal('Ok');
    });
    expect(warnings).to.deep.equal([
      'chat-turn-machine: The option "maxRound" is unknown, and ignored. The nearest name is "maxRounds".',
    ]);
  });
});
