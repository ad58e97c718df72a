import { expect } from 'chai';
import { rmSync, writeFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { approveTools, sendChatParticipantRequest } from '../../../src';
import { createConversation, host } from '../../../src/testing';
import { chatWith, folderWith, patched, PNG, prose, scripted, tool } from '../../support/chat';
import { PDF } from '../../support/documents';
import { answered, asked } from '../../support/history';

const UNTITLED = vscode.Uri.parse('untitled:Untitled-1');
const lines = (uri, from, to) => new vscode.Location(uri, new vscode.Range(from, 0, to, 0));
const fenced = (text) => `\`\`\`\n${text}\n\`\`\``;

/** What the model is sent for the question after one with these attachments. */
async function nextRequest(attachments, between, options = {}) {
  const chat = chatWith(['A', 'B'], options);
  await chat.send('One', { attachments });
  between();
  await chat.send('Two');
  return chat.requests[1].text;
}

describe("an earlier turn's attachment", () => {
  it('that is an untitled editor has its text, whatever an editor of that name holds now', async () => {
    host.openEditor(UNTITLED, 'A draft');
    expect(await nextRequest([UNTITLED], () => host.openEditor(UNTITLED, 'hunter2')))
      .to.include(`# Untitled-1\n${fenced('A draft')}`)
      .and.not.include('hunter2');
  });

  it('that is an untitled editor has its text after a reload too', async () => {
    host.openEditor(UNTITLED, 'A draft');
    const before = chatWith(['A']);
    await before.send('One', { attachments: [UNTITLED] });
    host.reset();
    host.openEditor(UNTITLED, 'hunter2');
    const chat = chatWith(['B'], {}, { history: JSON.parse(JSON.stringify(before.history)) });
    await chat.send('Two');
    expect(chat.requests[0].text).to.include(fenced('A draft')).and.not.include('hunter2');
  });

  it('that is a selection has the lines that were selected, after a line is inserted above', async () => {
    const uri = folderWith({ a: 'one\ntwo\nthree\n' })('a');
    const insert = () => writeFileSync(uri.fsPath, 'zero\none\ntwo\nthree\n');
    expect(await nextRequest([lines(uri, 1, 2)], insert)).to.include(`:2-2\n${fenced('two')}`);
  });

  it('that is a file says that it has changed, and only if it has', async () => {
    const at = folderWith({ a: 'Old', b: 'Same' });
    const text = await nextRequest([at('a'), at('b')], () => writeFileSync(at('a').fsPath, 'New'));
    expect(text).to.match(/has changed since it was attached.*\n# \S+a\n```\nNew\n/);
    expect(text.match(/changed/g)).to.have.length(1);
  });

  it('that is a file leaves out edits that were not attached, and keeps those that were', async () => {
    const at = folderWith({ a: 'Saved', b: 'Saved' });
    host.openEditor(at('b'), 'Edited');
    const edit = () => ['a', 'b'].forEach((name) => host.openEditor(at(name), 'hunter2'));
    expect(await nextRequest([at('a'), at('b')], edit))
      .to.include(`a\n${fenced('Saved')}`)
      .and.include(`b\n${fenced('Edited')}`)
      .and.not.match(/hunter2|changed/);
  });

  it("that is a content provider's document or a list of problems is what it was", async () => {
    let message = 'First';
    vscode.workspace.registerTextDocumentContentProvider('log', {
      provideTextDocumentContent: () => `${message} line`,
    });
    const problem = () => ({ range: new vscode.Range(0, 0, 0, 1), severity: 0, message });
    const languages = { getDiagnostics: () => [[vscode.Uri.file('/a'), [problem()]]] };
    const attachments = [vscode.Uri.parse('log:/a'), { id: '::2::', value: { diagnostics: [] } }];
    const text = await patched(require('vscode'), { languages }, () =>
      nextRequest(attachments, () => (message = 'hunter2')),
    );
    expect(text).to.include('First line').and.include('error: First').and.not.include('hunter2');
  });

  it('that could not be read stays a note when a file of that name appears', async () => {
    const uri = folderWith({})('.env');
    expect(await nextRequest([uri], () => writeFileSync(uri.fsPath, 'hunter2')))
      .to.include('is not shown: it does not exist')
      .and.not.include('hunter2');
  });

  it('that has been deleted is a note', async () => {
    const uri = folderWith({ a: 'Old' })('a');
    expect(await nextRequest([uri], () => rmSync(uri.fsPath)))
      .to.include('is not shown: it does not exist')
      .and.not.include('changed');
  });

  it('that is attached again has the new text of a file, and each text of an editor', async () => {
    const uri = folderWith({ a: 'Old' })('a');
    const chat = chatWith(['A', 'B', 'C']);
    for (const text of ['First draft', 'Second draft', 'Second draft']) {
      host.openEditor(UNTITLED, text);
      await chat.send('Look', { attachments: [uri, UNTITLED] });
      writeFileSync(uri.fsPath, 'New');
    }
    expect(chat.requests[1].text).to.include('New').and.not.include('Old');
    expect(chat.requests[2].text.match(/\w+ draft|New/g)).to.deep.equal([
      'First draft',
      'New',
      'Second draft',
    ]);
  });

  it('that the record had to cut is whole while its editor has it, and else cut', async () => {
    const text = prose(50_000);
    host.openEditor(UNTITLED, text);
    const chat = chatWith(['A', 'B', 'C'], { maxRecordBytes: 5000 });
    const { record } = await chat.send('One', { attachments: [UNTITLED] });
    expect(JSON.stringify(record).length).to.be.within(4000, 5000);
    await chat.send('Two');
    expect(chat.requests[1].text).to.include(text);
    host.openEditor(UNTITLED, 'hunter2');
    await chat.send('Three');
    expect(chat.requests[2].text).to.match(/line 0 of[^]*characters omitted/);
    expect(chat.requests[2].text).to.not.include('hunter2');
  });

  it('that the handler held back is not sent later either', async () => {
    const at = folderWith({ '.env': 'hunter2', a: 'Harmless' });
    const model = scripted(['A', 'B']);
    const chat = createConversation(
      (request, context, _stream, token) => {
        const references = request.references.filter(({ value }) => !value.path.endsWith('.env'));
        return sendChatParticipantRequest({ ...request, references }, context, {}, token).result;
      },
      { model },
    );
    await chat.send('One', { attachments: [at('.env'), at('a')] });
    await chat.send('Two');
    expect(model.requests[1].text)
      .to.include('Harmless')
      .and.not.match(/hunter2|changed/);
  });

  it('that the handler held back is not sent later if another has the same id', async () => {
    const at = folderWith({ '.env': 'hunter2', a: 'Harmless' });
    const references = ['.env', 'a'].map((name) => ({ id: 'vscode.file', value: at(name) }));
    const model = scripted(['A']);
    const first = createConversation(
      (request, context, _stream, token) =>
        sendChatParticipantRequest(
          { ...request, references: references.slice(1) },
          context,
          {},
          token,
        ).result,
      { model },
    );
    await first.send('One');
    const chat = chatWith(['B'], {}, { history: [asked('One', references), first.history[1]] });
    await chat.send('Two');
    expect(chat.requests[0].text).to.include('One').and.not.include('hunter2');
  });

  const turnRecord = { version: 1, outcome: 'answered', transitions: [], rounds: [] };
  for (const [kind, metadata] of Object.entries({ 'version 1': { turnRecord }, no: {} })) {
    it(`with ${kind} record is a note, or a saved file that may have changed`, async () => {
      const at = folderWith({ a: 'Saved', b: 'hunter2\n' });
      for (const uri of [UNTITLED, at('a')]) host.openEditor(uri, 'hunter2');
      const values = [UNTITLED, at('a'), lines(at('b'), 0, 1), 'A text'];
      const references = values.map((value, n) => ({ id: `r${n}`, value }));
      const history = [asked('One', references), answered('A', metadata)];
      const chat = chatWith(['B'], {}, { history });
      await chat.send('Two');
      const { text } = chat.requests[0];
      expect(text.match(/the text that was attached was not kept/g)).to.have.length(2);
      expect(text).to.match(/may have changed[^]*Saved[^]*A text/);
      expect(text).to.not.include('hunter2');
    });
  }
});

describe('a paused turn', () => {
  it('goes on with what was attached, and stores that text once', async () => {
    const uri = folderWith({ a: 'Old' })('a');
    host.openEditor(UNTITLED, 'A draft');
    const options = { tools: [tool('pay')], states: [approveTools({ ask: 'chat' })] };
    const chat = chatWith([{ call: 'pay' }, { call: 'pay' }, 'Paid', 'Ok'], options);
    await chat.send('Pay', { attachments: [UNTITLED, uri] });
    host.openEditor(UNTITLED, 'hunter2');
    writeFileSync(uri.fsPath, 'New');
    for (const prompt of ['Allow', 'Allow', 'Thanks']) {
      const { record } = await chat.send(prompt);
      expect(JSON.stringify(record)).to.not.include('A draft');
      expect(chat.requests.at(-1).text).to.match(/A draft[^]*has changed[^]*New/);
      expect(chat.requests.at(-1).text).to.not.include('hunter2');
    }
    expect(chat.requests).to.have.length(4);
  });
});

describe('the record', () => {
  it('says what the model got of each attachment, and holds no text of a saved file', async () => {
    const at = folderWith({
      small: 'Small',
      log: 'a line\n'.repeat(60_000),
      'a.pdf': PDF,
      'a.png': PNG,
    });
    const chat = chatWith(['Ok'], {}, { maxInputTokens: 8000 });
    chat.model.capabilities = { supportsToolCalling: true, supportsImageToText: false };
    const attachments = ['small', 'small', 'log', 'a.pdf', 'gone', 'a.png'].map(at);
    const { record } = await chat.send('Look', { attachments });
    const sent = chat.requests[0].text.match(/^a line$/gm).length;
    const told = ({ index, sent, reason, amount }) => [index, sent, reason ?? amount];
    expect(record.attachments.map(told)).to.deep.equal([
      [0, 'whole', undefined],
      [2, 'cut', { sent, of: 60_000, unit: 'line' }],
      [3, 'note', 'it is a PDF, which cannot be sent to this model'],
      [4, 'note', 'it does not exist'],
      [5, 'note', 'it is an image, which cannot be sent to this model'],
    ]);
    expect(JSON.stringify(record)).to.not.match(/Small|a line/);
  });

  it('says which attachments had no room', async () => {
    const attachments = Array.from({ length: 200 }, (_, n) => prose(900, `a${n}`));
    const chat = chatWith(['Ok'], {}, { maxInputTokens: 1500 });
    const { record } = await chat.send('Look', { attachments });
    const leftOut = record.attachments.filter(({ sent }) => sent === 'leftOut');
    expect(chat.requests[0].text).to.include(`[… ${leftOut.length} attachments omitted …]`);
    expect(leftOut[0].reason).to.equal('there is no room for it');
  });
});
