import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, createConversation } from '../../../src';
import { Chat } from '../../../src/hosts/Chat';
import { host } from '../../../src/testing';
import fixture from '../../fixtures/conversation-v1.json';
import { never, scripted, tick, tool } from '../../support/chat';
import { answerWith, echo, handlerWith } from '../../support/hosts';

describe('a stored conversation', () => {
  let store;
  beforeEach(() => {
    store = host.createMemento();
    host.addModel(scripted([]));
  });
  const open = (handler = echo, id = 'a', more = {}) =>
    createConversation(handler, { store, id, ...more });

  it("comes back whole, made of VS Code's classes", async () => {
    const uri = vscode.Uri.parse('memfs://host/a%20b.ts?x=1#y');
    const place = new vscode.Location(uri, new vscode.Range(1, 2, 3, 4));
    const link = Object.assign(new vscode.MarkdownString('[a](command:a)'), {
      isTrusted: { enabledCommands: ['a'] },
    });
    const metadata = {
      result: new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart('heron')]),
      bytes: Uint8Array.of(1, 2),
      lookalikes: [{ $new: ['Uri', { $new: 1 }] }, { $mid: 2, source: '(' }],
    };
    const handler = (_request, _context, stream) => {
      stream.markdown(link);
      stream.anchor(place, 'here');
      stream.button({ title: 'Open', command: 'open', arguments: [uri, 1] });
      stream.filetree([{ name: 'a', children: [] }], uri);
      stream.reference(place);
      return { metadata };
    };
    const followupProvider = { provideFollowups: () => [{ prompt: 'More', command: 'fix' }] };
    const chat = new Chat(handler, { store, id: 'a', followupProvider });
    await chat.send('Hi', { command: 'fix', attachments: [place], toolReferences: ['ls'] });

    const { exchanges } = new Chat(handler, { store, id: 'a' });
    expect(exchanges).to.deep.equal(chat.exchanges);
    const [{ request, response }] = exchanges;
    expect(request).to.be.instanceOf(vscode.ChatRequestTurn);
    expect(request.references[0].value).to.be.instanceOf(vscode.Location);
    expect(response.response[2].value.arguments[0]).to.be.instanceOf(vscode.Uri);
    expect(response.result.metadata.result.content[0]).to.be.instanceOf(
      vscode.LanguageModelTextPart,
    );
  });

  it('opens as version 1 wrote it, and goes on from its waiting approval', async () => {
    store = host.createMemento(fixture);
    const [lookup, write] = [tool('lookup'), tool('write')];
    const states = [approveTools({ tools: ['write'], ask: 'chat' })];
    const model = scripted(['Saved.']);
    const chat = open(handlerWith({ tools: [lookup, write], states }), 'a', { model });
    const [markdown, anchor, tree, button] = chat.history[1].response;
    expect(markdown).to.be.instanceOf(vscode.ChatResponseMarkdownPart);
    expect([anchor.value.range.end.line, tree.baseUri.path]).to.deep.equal([2, '/project']);
    expect(button.value.arguments[0].path).to.equal('/project/notes.txt');

    expect((await chat.send('Allow')).text).to.equal('Saved.');
    expect([lookup.runs, write.runs]).to.deep.equal([[], [{ word: 'heron' }]]);
    expect(model.requests[0].lines).to.include('user: [result] heron');
  });

  it('keeps a question that a reload interrupted, and uses up the approval that it gave', async () => {
    const write = tool('write', never);
    const handler = handlerWith({ tools: [write], states: [approveTools({ ask: 'chat' })] });
    const chat = open(handler, 'a', { model: scripted([{ call: 'write' }]) });
    await chat.send('Write');
    const running = chat.send('Allow');
    while (!write.runs.length) await tick();

    store = host.createMemento(
      Object.fromEntries(store.keys().map((key) => [key, store.get(key)])),
    );
    const reloaded = open(handler, 'a', { model: scripted(['Allow what?']) });
    expect(reloaded.history[3].result.errorDetails.message).to.include('window was closed');
    await reloaded.send('Allow');
    expect(write.runs).to.have.length(1);
    chat.cancel();
    await running;
  });

  it('loses no turn when two objects share an id', async () => {
    const [one, other] = [open(), open()];
    await Promise.all([one.send('a'), other.send('b'), one.send('c')]);
    expect((await open().send('d')).text).to.equal('a b c d');
  });

  it('keeps the text of a response that JSON cannot hold, and says what is missing', async () => {
    const cycle = {};
    cycle.self = cycle;
    await open((_request, _context, stream) => {
      stream.markdown('Text');
      stream.button({ title: 'Go', command: 'go', arguments: [cycle] });
      return { metadata: { cycle } };
    }).send('Hi', { attachments: [cycle] });
    const [request, { response }] = open().history;
    expect(request.references[0].value).to.include('could not be stored');
    expect(response.map(({ value }) => value.value).join('')).to.match(
      /^Text\s.*could not be stored/s,
    );
  });

  it('comes back if the handler or its follow-up provider returned something else than it should', async () => {
    const shown = answerWith();
    const followupProvider = { provideFollowups: () => [{ label: 'No prompt' }, { prompt: 'b' }] };
    const chat = open((...args) => (echo(...args), 'done'), 'a', { followupProvider });
    expect((await chat.send('a')).followups).to.deep.equal([{ prompt: 'b' }]);
    expect((await open().send('b')).text).to.equal('a b');
    expect(shown).to.deep.equal([]);
  });

  it('answers, and warns, when the store fails', async () => {
    store = { ...store, update: () => Promise.reject(new Error('The disk is full.')) };
    const shown = answerWith();
    const chat = open();
    await chat.send('a');
    expect((await chat.send('b')).text).to.equal('a b');
    expect(shown[0].message).to.include('The disk is full.');
  });
});
