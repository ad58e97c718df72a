import { expect } from 'chai';
import * as vscode from 'vscode';
import { getTurnRecord } from '../../../src';
import { chatWith, never, tick } from '../../support/chat';

/** Files of a stated size on a file system that lists what it is asked. */
function mount(count, size, onCall = () => {}) {
  const calls = [];
  const log = (name, value) => () => (calls.push(name), onCall(name), value);
  vscode.workspace.registerFileSystemProvider('disk', {
    stat: log('stat', { type: vscode.FileType.File, size }),
    readFile: log('readFile', Buffer.from('Content')),
  });
  return { calls, uris: Array.from({ length: count }, (_, i) => vscode.Uri.parse(`disk:/${i}`)) };
}

describe("a turn's attachments", () => {
  it('are read up to 64 MB in all, and each of the rest is a note', async () => {
    const { calls, uris } = mount(50, 10_000_000);
    const chat = chatWith(['Ok']);
    const { references } = await chat.send('Hi', { attachments: uris });
    expect(calls.filter((name) => name === 'readFile')).to.have.length(6);
    expect(references).to.deep.equal(uris.slice(0, 6));
    expect(chat.requests[0].text.match(/together would have over 67108864 bytes/g)).to.have.length(
      44,
    );
  });

  it("get that total before an earlier turn's do", async () => {
    const { uris } = mount(12, 10_000_000);
    const chat = chatWith(['A', 'B']);
    await chat.send('One', { attachments: uris.slice(0, 6) });
    const { references } = await chat.send('Two', { attachments: uris.slice(6) });
    expect(references).to.deep.equal(uris.slice(6));
  });

  it('do not hold it up if the data of one never comes', async () => {
    const chat = chatWith(['Ok'], { stallTimeoutMs: 200 });
    const pasted = { id: 'pasted', value: { mimeType: 'image/png', data: never } };
    await chat.send('Hi', { attachments: [pasted, ...mount(1, 7).uris] });
    expect(chat.requests[0].text)
      .to.include('[pasted is not shown: no answer came within 200 ms.]')
      .and.include('Content');
  });

  it('start no work after Stop', async () => {
    const chat = chatWith(['Ok']);
    let atStop;
    const { calls, uris } = mount(100, 7, () => {
      if (calls.length !== 20) return;
      chat.cancel();
      atStop = [...calls];
    });
    const { result } = await chat.send('Hi', { attachments: uris });
    await tick();
    expect([getTurnRecord(result).outcome, chat.requests.length]).to.deep.equal(['cancelled', 0]);
    expect(calls.filter((name) => name === 'stat')).to.deep.equal(
      atStop.filter((name) => name === 'stat'),
    );
    expect(calls.length - atStop.length, 'opened before Stop, and read after').to.be.below(8);
  });
});
