import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import * as vscode from 'vscode';
import { createTurnMachine, defineState } from '../../../src';
import { disposeTraceServer, renderTracePage, toMermaid } from '../../../src/inspector';
import { chatWith, logged, patched, scripted, start } from '../../support/chat';
import { answered, asked } from '../../support/history';

const extensionMode = vscode.ExtensionMode.Development;
const linkIn = (text) => /^\[View the trace of this turn\]\(<(.*?)>\)/.exec(text)[1];
const get = async (url, path = '') => {
  const response = await fetch(new URL(path, url));
  return { status: response.status, text: await response.text() };
};

/** What a program prints that runs one turn in this mode, and then ends by itself. */
function runAlone(mode) {
  const program = `
    const { sendChatParticipantRequest } = require('./src');
    const { createScriptedModel } = require('./src/testing/scriptedModel');
    const token = new (require('vscode').CancellationTokenSource)().token;
    const request = { prompt: 'Hi', model: createScriptedModel(['Ok']) };
    sendChatParticipantRequest(request, {}, { extensionMode: ${mode} }, token).result.then(() =>
      console.log(Object.keys(require.cache).filter((file) => /src.inspector/.test(file)).length));`;
  return execFileSync(
    process.execPath,
    ['-r', 'tsx/cjs', '-r', './src/testing/register.ts', '-e', program],
    { encoding: 'utf8', timeout: 15_000 },
  );
}

describe('the trace server', () => {
  afterEach(disposeTraceServer);

  it('is linked once, first, on loopback under an unguessable path', async () => {
    const states = [
      defineState({
        name: 'early',
        before: 'render',
        run: ({ response }) => response.markdown('Early. '),
      }),
    ];
    const chat = chatWith(() => 'Ok', { extensionMode, states });
    const [first, second] = [await chat.send('One'), await chat.send('Two')];
    expect(first.text).to.match(
      /^\[.*\]\(<http:\/\/127\.0\.0\.1:\d+\/[\da-f-]{36}\/1>\) \(until .*\)\n\nEarly\. Ok$/,
    );
    expect(linkIn(second.text)).to.equal(linkIn(first.text).replace(/1$/, '2'));
    expect((await get(linkIn(first.text), 'turns')).text)
      .to.include('One')
      .and.include('Two');
  });

  it('answers 404 to any other path', async () => {
    const link = linkIn((await chatWith(['Ok'], { extensionMode }).send('Hi')).text);
    for (const path of [
      '/',
      '/1',
      '/wrong/1',
      '/turns',
      'nothing',
      'turns/9',
      'turns/1/99',
      'turns/1/1/',
    ]) {
      expect((await get(link, path)).status, path).to.equal(404);
    }
  });

  it('keeps the latest 20 turns, and none after it is disposed', async () => {
    const chat = chatWith(() => 'Ok', { extensionMode });
    let link;
    for (let i = 0; i < 21; i++) link = linkIn((await chat.send('Hi')).text);
    expect([
      (await get(link, 'turns/1')).status,
      (await get(link, 'turns/2')).status,
    ]).to.deep.equal([404, 200]);
    disposeTraceServer();
    expect(await get(link).catch(() => 'refused')).to.equal('refused');
  });

  it('keeps its link out of history, also when there is no record', async () => {
    const { text } = await chatWith(['Ok'], { extensionMode }).send('Hi');
    const chat = chatWith(['Fine'], {}, { history: [asked('Hi'), answered(text)] });
    await chat.send('More');
    expect(chat.requests[0].lines[1]).to.equal('assistant: Ok');
  });

  it("puts its path after a remote window's proxy, and logs the link when there is no stream", async () => {
    const asExternalUri = async () =>
      vscode.Uri.parse('https://remote.example/proxy/1234/?token=a');
    const [line] = await patched(vscode.env, { asExternalUri }, () =>
      logged('log', () => start(scripted(['Ok']), { extensionMode }).result),
    );
    expect(line).to.match(/https:\/\/remote\.example\/proxy\/1234\/[\da-f-]{36}\/1\?token=a$/);
  });

  it('lets the turn go on when it cannot start', async () => {
    const { Server } = require('node:http');
    function listen() {
      setImmediate(() => this.emit('error', new Error('EACCES')));
    }
    const warnings = await patched(Server.prototype, { listen }, () =>
      logged('warn', async () =>
        expect((await chatWith(['Ok'], { extensionMode }).send('Hi')).text).to.equal('Ok'),
      ),
    );
    expect(warnings).to.have.length(1);
  });

  it('never keeps the process alive, and is not loaded in other modes', () => {
    expect(runAlone(vscode.ExtensionMode.Development)).to.match(
      /the trace of this turn is at http.*\n[1-9]/,
    );
    expect(runAlone(vscode.ExtensionMode.Production)).to.equal('0\n');
  });
});

describe('the inspector entry', () => {
  it('writes a chart as Mermaid, with names that Mermaid would misread under aliases', () => {
    const states = [
      defineState({ name: 'my-check', before: 'done', redirects: ['rerender'], run() {} }),
    ];
    const text = toMermaid(createTurnMachine({ states }));
    const [, id] = /state "my-check" as (\w+)/.exec(text);
    expect(text).to.include(`stream --> ${id}\n`).and.include(`${id} --> rerender: redirects\n`);
  });

  it('refuses to make a page of what is no record', () => {
    expect(() => renderTracePage({ version: 2 })).to.throw('missing, damaged or newer');
  });
});
