import { expect } from 'chai';
import * as vscode from 'vscode';
import { disposeTraceServer } from '../../../src/inspector';
import { sample } from '../../e2e/docs/samples';
import { chatWith, rejection, tick, tool, withoutWaiting } from '../../support/chat';
import { readLiveTrace } from '../../support/trace';

const KEY = ['sk-', 'abcdefghij', 'klmnopqrstu'];

/** Runs a turn and a later one, and returns all that anybody could have seen of them. */
async function everything(script, transformText = sample('hideKeys')) {
  const options = {
    tools: [tool('ls')],
    transformText,
    errorMode: 'result',
    extensionMode: vscode.ExtensionMode.Development,
  };
  const chat = chatWith([...script, 'Later.'], options);
  const turn = await chat.send('Go');
  await chat.send('More');
  const all = JSON.stringify([
    turn,
    chat.parts,
    chat.requests.map(({ text }) => text),
    await readLiveTrace(turn.text),
  ]);
  return { ...turn, text: turn.text.replace(/^.*\n\n/, ''), all };
}

describe('transformText', () => {
  afterEach(disposeTraceServer);

  it('removes a text that is split between pieces from all that is shown, stored or sent', async () => {
    const { text, all } = await everything([['Use ', ...KEY, ' now.', { call: 'ls' }], KEY]);
    expect(text).to.equal('Use [redacted] now.\n\n[redacted]');
    expect(all).not.to.include('abcdefghij');
  });

  for (const words of [
    `Request Failed: 400 {"error":{"code":"tool_use_failed","failed_generation":"${KEY.join('')}"}}`,
    `error parsing tool call: raw='Use ${KEY.join('')}', err=invalid character 'U'`,
  ]) {
    it(`lets out no response that an error quotes: ${words.slice(0, 23)}`, async () => {
      const events = [];
      const options = { transformText: sample('hideKeys'), onEvent: (one) => events.push(one) };
      const error = new Error(words);
      await withoutWaiting(async () => {
        const { text, record } = await chatWith([error, 'Ok'], options).send('Go');
        const thrown = await rejection(chatWith([error], { ...options, retries: 0 }).send('Go'));
        expect(JSON.stringify([record, events, thrown.message])).not.to.include('abcdefghij');
        expect([text, thrown.cause]).to.deep.equal(['Ok', error]);
      });
    });
  }

  it('lets out nothing that was held when the stream broke', async () => {
    async function* flushing(text) {
      let held = '';
      try {
        for await (const piece of text) held += piece;
      } finally {
        yield held.replace(KEY.join(''), '[redacted]');
      }
    }
    for (const transform of [undefined, flushing]) {
      disposeTraceServer();
      const { text, all } = await everything(
        [
          ['Use ', KEY[0], KEY[1], { fault: 'outage' }],
          ['Use ', ...KEY],
        ],
        transform,
      );
      expect(text).to.equal('Use [redacted]');
      expect(all).not.to.include('abcdefghij');
    }
  });

  it('knows the text before a break, on which what it removes may depend', async () => {
    async function* hidePassword(text) {
      let [held, hides] = ['', false];
      for await (const piece of text) {
        const words = (held + piece).split(' ');
        held = words.pop();
        for (const word of words) {
          yield hides ? '*** ' : `${word} `;
          hides = word === 'password:';
        }
      }
      yield hides ? '***' : held;
    }
    const { text, all } = await everything(
      [['The password: hun', { fault: 'outage' }], 'hunter2 it is'],
      hidePassword,
    );
    expect(text).to.equal('The password: *** it is');
    expect(all).not.to.include('hunter2');
  });

  it('that throws fails the turn, and shows nothing raw, not even in its error', async () => {
    async function* broken(text) {
      yield 'Safe.';
      for await (const piece of text) throw new Error(`Cannot take ${piece}`);
    }
    const { text, record, all } = await everything([[KEY.join(''), { call: 'ls' }]], broken);
    expect([text, record.outcome]).to.deep.equal(['Safe.', 'failed']);
    expect(record.error).to.include('"transformText" failed');
    expect(all).not.to.include('abcdefghij');
  });

  it('that stops reading early loses no call', async () => {
    async function* first(text) {
      for await (const piece of text) return yield piece;
    }
    async function* reply() {
      yield 'One';
      await tick();
      yield* ['Two', { call: 'ls' }];
    }
    expect((await everything([reply(), 'Done.'], first)).text).to.equal('One\n\nDone.');
  });
});
