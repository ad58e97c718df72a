import { expect } from 'chai';
import { rmSync } from 'node:fs';
import vscode = require('vscode');
import { host } from '../../../src/testing';
import { MAX_IMAGE_BYTES } from '../../../src/view/protocol';
import {
  folderWith,
  never,
  patched,
  PNG,
  prose,
  scripted,
  withoutWaiting,
} from '../../support/chat';
import { handlerWith } from '../../support/hosts';
import { openView } from '../../support/view';

const search = (query) =>
  [{ name: 'birds', description: 'Table', value: 'CREATE TABLE birds (name)' }].filter(({ name }) =>
    name.includes(query),
  );
const TABLES = { title: 'Tables', search };

/** A view that keeps the request that its handler got. */
async function openRecording(options = {}) {
  const requests = [];
  const shown = await openView({ handler: (request) => void requests.push(request), ...options });
  return Object.assign(shown, { requests });
}

const paste = (shown, more = {}) =>
  shown.page.post({
    ...{ type: 'image', name: 'image.png', mimeType: 'image/png', data: PNG.toString('base64') },
    ...more,
  });

async function select(uri, ...range) {
  const document = await vscode.workspace.openTextDocument(uri);
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(...range) });
}

describe('# in the view', () => {
  it("completes the author's mentions, the selection, files and tools, in that order", async () => {
    const uri = folderWith({ 'Birds.md': 'One\nTwo', 'other.md': '' });
    host.openFolder(uri().fsPath);
    host.addTool({ name: 'count_birds', invoke() {} });
    await select(uri('Birds.md'), 1, 0, 1, 3);
    const { page } = await openRecording({ mentions: [TABLES] });
    const findFiles = async (glob) => (glob === '**/*[bB][iI][rR][dD]*' ? [uri('Birds.md')] : []);
    await patched(vscode.workspace, { findFiles }, () =>
      page.post({ type: 'complete', query: 'bird' }),
    );
    const groups = page.completions.map(({ title, items }) => [
      title,
      ...items.map((one) => one.label),
    ]);
    expect(groups).to.deep.equal([
      ['Tables', 'birds'],
      ['Editor', 'Birds.md:2', 'Birds.md'],
      ['Files', 'Birds.md'],
      ['Tools', 'count_birds'],
    ]);
  });

  it('gives the handler a reference for a mention, and a tool reference for a tool', async () => {
    host.addTool({ name: 'count', invoke() {} });
    const shown = await openRecording({ mentions: [TABLES] });
    await shown.mention('count');
    await shown.mention('birds');
    await shown.send();
    const [{ prompt, references, toolReferences }] = shown.requests;
    expect([prompt, toolReferences.map(({ name }) => name)]).to.eql(['#count #birds', ['count']]);
    expect(references).to.have.length(1);
    expect(references[0]).to.deep.include({
      id: 'birds',
      value: 'CREATE TABLE birds (name)',
      range: [7, 13],
    });
    expect([shown.last.attachments, shown.attachments]).to.deep.equal([['birds'], []]);
  });

  it('sends the model the name and the text of a mention, also in later turns', async () => {
    const model = scripted(['One.', 'Two.']);
    const first = await openView({ handler: handlerWith(), model, mentions: [TABLES] });
    await first.mention('birds');
    await first.send();
    await (await first.reload()).send('And?');
    for (const { text } of model.requests) {
      expect(text).to.include('birds: Table').and.include('CREATE TABLE birds (name)');
    }
  });

  it('says which provider threw, hung or gave nonsense, and offers the others', async () => {
    let token;
    const mentions = [
      { title: 'Throws', search: () => Promise.reject(new Error('No connection.')) },
      { title: 'Hangs', search: (_query, given) => ((token = given), never()) },
      { title: 'Nonsense', search: () => ['birds'] },
      TABLES,
    ];
    const shown = await openRecording({ mentions });
    await withoutWaiting(() => shown.mention('birds'));
    const [throws, hangs, nonsense] = shown.page.completions.map(({ problem }) => problem);
    expect([throws, hangs]).to.deep.equal(['No connection.', 'The search took too long.']);
    expect(nonsense).to.include('must be an array of { name');
    expect([shown.attachments, token.isCancellationRequested]).to.deep.equal([['birds'], true]);
  });
});

describe("the view's attachments", () => {
  for (const [activeFile, suggestion, sent] of [
    [undefined, 'a.txt:1', []],
    ['attach', undefined, ['a.txt:1']],
    [false, undefined, []],
  ]) {
    it(`treat the selection as activeFile: ${activeFile} says`, async () => {
      await select(folderWith({ 'a.txt': 'One' })('a.txt'), 0, 0, 0, 3);
      const shown = await openRecording({ activeFile });
      expect(shown.page.input.suggestion?.label).to.equal(suggestion);
      await shown.send('Hi');
      expect(shown.last.attachments).to.deep.equal(sent);
    });
  }

  it('leave out an active file that the user has taken off', async () => {
    await select(folderWith({ 'a.txt': 'One' })('a.txt'), 0, 0, 0, 0);
    const shown = await openRecording({ activeFile: 'attach' });
    await shown.page.post({ type: 'detach', key: shown.page.input.attachments[0].action });
    await shown.send('Hi');
    expect(shown.requests[0].references).to.deep.equal([]);
  });

  it('take pasted images to the model', async () => {
    const model = scripted(['Two dots.']);
    const shown = await openView({ handler: handlerWith(), model });
    await paste(shown);
    await paste(shown);
    await shown.send('What are these?');
    expect(shown.last.attachments).to.deep.equal(['image.png', 'image.png (2)']);
    expect(model.requests[0].text).to.include('[image/png]');
  });

  for (const [what, image, message] of [
    ['is too large', { data: undefined }, 'An image may have 5 MB.'],
    [
      'is too large, whatever the page says',
      { data: 'AAAA'.repeat(MAX_IMAGE_BYTES / 3 + 1) },
      '5 MB',
    ],
    ['no model takes', { mimeType: 'image/tiff' }, 'Use PNG, JPEG, GIF or WebP.'],
  ]) {
    it(`refuse an image that ${what}`, async () => {
      const shown = await openRecording();
      await paste(shown, image);
      expect(shown.notice).to.include('image.png was not attached').and.include(message);
      expect(shown.attachments).to.deep.equal([]);
    });
  }

  it('say what the model got of a PDF that it cannot take, a deleted file and a long log', async () => {
    const files = {
      'a.pdf': '%PDF-1.4\n\0',
      'gone.txt': '',
      'big.log': prose(40_000),
      'a.txt': 'A',
    };
    const uri = folderWith(files);
    rmSync(uri('gone.txt').fsPath);
    const capabilities = { supportsImageToText: false };
    const model = scripted(['Read.'], { maxInputTokens: 4000, capabilities });
    const first = await openView({ handler: handlerWith(), model });
    await first.view.ask('Read these', {
      attachments: Object.keys(files).map((name) => uri(name)),
    });
    for (const shown of [first, await first.reload()]) {
      expect(shown.last.attachments).to.deep.equal([
        'a.pdf (Not sent)',
        'gone.txt (Not sent)',
        'big.log (Cut)',
        'a.txt',
      ]);
      expect(shown.data.attachments[2].tooltip).to.match(/The model got [\d,]+ of [\d,]+ lines/);
    }
  });

  it('stay in the input box with the draft after a reload, until they are sent', async () => {
    const file = vscode.Uri.file('/a.txt');
    const first = await openRecording({ mentions: [TABLES] });
    await first.view.show({ attachments: [file] });
    await first.mention('birds');
    await paste(first);
    await first.page.type('#birds and the last letter');
    const second = await first.reload();
    expect([second.draft, second.attachments]).to.deep.equal([
      '#birds and the last letter',
      ['a.txt', 'birds', 'image.png'],
    ]);
    await second.send();
    const [uri, table, image] = first.requests[0].references.map(({ value }) => value);
    expect([`${uri}`, table]).to.deep.equal([`${file}`, 'CREATE TABLE birds (name)']);
    expect(PNG.equals(await image.data())).to.equal(true);
    const third = await second.reload();
    expect([third.draft, third.attachments]).to.deep.equal(['', []]);
  });

  it('go with a question that is edited or retried after a reload', async () => {
    const first = await openRecording();
    await paste(first);
    await first.send('What is this?');
    const second = await first.reload();
    await second.click('Retry');
    await second.edit(0, 'And what colour?');
    expect(first.requests).to.have.length(3);
    for (const { references } of first.requests) {
      expect(PNG.equals(await references[0].value.data())).to.equal(true);
    }
    expect(second.last.attachments).to.deep.equal(['image.png']);
  });
});
