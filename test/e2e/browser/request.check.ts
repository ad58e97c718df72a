import { expect } from 'chai';
import * as vscode from 'vscode';
import { chatWith, folderWith, PNG, prose, result, tool } from '../../support/chat';
import { earlierTurns } from '../../support/history';
import { choose, count, extensionMode, HOSTILE, openLink, page, PAGES } from './tracePage';
import { readAll, screenshot, textOf, textsOf, usePage } from './tracePage';

const figure = (text) => Number(text.replaceAll(',', ''));

describe('a request in the trace page', () => {
  usePage();

  it('says how many lines of a file were sent, and in a follow-up marks only that file', async () => {
    const lines = Array.from({ length: 60_000 }, (_, n) => `row ${n + 1} <b id=pwned>`);
    const attachments = [folderWith({ '<b id=pwned>.txt': lines.join('\n') })('<b id=pwned>.txt')];
    const chat = chatWith(() => HOSTILE, { extensionMode }, { maxInputTokens: 16_000 });
    await chat.send('Hello');
    await openLink(await chat.send('Read this', { attachments }));
    await choose('request');
    const sent = chat.requests[1].text.match(/row \d+ </g).length;
    const amount = `${sent.toLocaleString('en-US')} of 60,000 lines sent`;
    expect(await textOf('#detail .warning')).to.include(
      '<b id=pwned>.txt: cut, as the window has no room',
    );
    expect(await textsOf('.message .badge')).to.deep.equal([amount]);

    await openLink(await chat.send('And then?'));
    await choose('request');
    expect(await textOf('#detail .warning'))
      .to.match(/an earlier turn's attachments get/)
      .and.not.match(/no room/i);
    expect(await count('.message .muted:text-is("history")')).to.be.at.least(5);
    expect(await textOf('.message:has(.badge) .gist')).to.include('<attachment>');
    await screenshot('cut');
    await readAll();
  });

  it('gives figures for a cut result, and for history in turns', async () => {
    const whole = HOSTILE + prose(40_000);
    const chat = chatWith(
      [['Reading.', { call: 'read' }], 'Ok'],
      { extensionMode, tools: [tool('read', () => whole)] },
      { maxInputTokens: 4000, history: earlierTurns(9, 2400) },
    );
    await openLink(await chat.send('Read'));
    await choose('request', 1);
    const [history, cut] = await textsOf('#detail .warning');
    const gone = 9 - (chat.requests[1].text.match(/Question \d/g)?.length ?? 0);
    expect(history).to.include(`${gone} of 9 earlier turns left out, as the window filled up`);
    expect(cut).to.include('Round 1 (read): cut');
    const [, kept, of] = /([\d,]+) of ([\d,]+) characters sent/.exec(
      await textOf('.message .badge'),
    );
    const omitted = Number(/(\d+) characters omitted/.exec(chat.requests[1].text)[1]);
    expect([figure(kept), figure(of)]).to.deep.equal([whole.length - omitted, whole.length]);
    expect(await textOf('.message:has(.badge) pre')).to.match(/^result call_1/);
    await readAll();
  });

  it('says how much of it repeats the last request, also across turns', async () => {
    const tools = [tool('read', () => prose(4000))];
    const chat = chatWith([{ call: 'read' }, 'Ok', 'Fine'], { extensionMode, tools });
    await openLink(await chat.send(prose(4000, 'question')));
    await choose('request');
    expect(await textOf('#detail')).to.not.include('the last request');
    await choose('request', 1);
    const percent = async () => Number(/(\d+)% repeats/.exec(await textOf('#detail'))[1]);
    expect(await percent()).to.be.within(50, 58);

    await openLink(await chat.send('More'));
    expect(await textOf('#detail')).to.include('the last request of turn 1');
    expect(await percent()).to.be.within(95, 99);
  });

  const SIZE = `image/png, ${PNG.length} bytes`;
  const isDrawn = () =>
    page.locator('#detail img').evaluate((img) => img.decode().then(() => true));

  it('shows an attached image as a thumbnail, with its size', async () => {
    const attachments = [folderWith({ '<b id=pwned>.png': PNG })('<b id=pwned>.png')];
    await openLink(await chatWith(['Ok'], { extensionMode }).send('Look', { attachments }));
    expect(await choose('request')).to.include(SIZE);
    expect(await isDrawn()).to.equal(true);
    await readAll();
  });

  for (const [kind, open] of Object.entries(PAGES)) {
    it(`shows a tool's image as a thumbnail (${kind})`, async () => {
      const image = new vscode.LanguageModelDataPart(PNG, 'image/png');
      const tools = [tool('shoot', () => result(HOSTILE, image))];
      await open(await chatWith([{ call: 'shoot' }, 'Ok'], { extensionMode, tools }).send('Hi'));
      await choose('invokeTools');
      expect(await isDrawn()).to.equal(true);
      await readAll();
    });
  }
});
