import { expect } from 'chai';
import * as vscode from 'vscode';
import { createConversation } from '../../../src';
import { host } from '../../../src/testing';
import { logged, never, rejection, scripted, tick, withoutWaiting } from '../../support/chat';
import { echo } from '../../support/hosts';

describe("the main entry's createConversation", () => {
  let model;
  beforeEach(() => host.addModel((model = scripted([]))));

  it('gives each part as it comes, lists anchors, and keeps progress out of history', async () => {
    const uri = vscode.Uri.file('/a.ts');
    const parts = [];
    const chat = createConversation((_request, _context, { progress, markdown, anchor }) => {
      progress('Looking');
      markdown('See ');
      expect(parts).to.have.length(2);
      markdown('this: ');
      anchor(uri, 'a');
    });
    const { text, anchors } = await chat.send('Hi', { onPart: (part) => parts.push(part) });
    expect(text).to.equal('See this: ');
    expect(anchors.map(({ value, title }) => [value, title])).to.deep.equal([[uri, 'a']]);
    expect(parts[1].value.value).to.equal('See ');
    expect(chat.history[1].response.map((part) => part.constructor)).to.deep.equal([
      vscode.ChatResponseMarkdownPart,
      vscode.ChatResponseAnchorPart,
    ]);
  });

  it('never merges untrusted text into trusted markdown', async () => {
    const trusted = new vscode.MarkdownString('[Go](command:a)');
    trusted.isTrusted = { enabledCommands: ['a'] };
    const chat = createConversation((_request, _context, stream) => {
      for (const markdown of [trusted, 'from', ' a model']) stream.markdown(markdown);
    });
    await chat.send('Hi');
    expect(chat.history[1].response.map(({ value }) => [value.value, !!value.isTrusted])).to.eql([
      ['[Go](command:a)', true],
      ['from a model', false],
    ]);
  });

  it('chooses a model, passes no invocation token, and with no model records nothing', async () => {
    const requests = [];
    const chat = createConversation((request) => void requests.push(request));
    await chat.send('Hi');
    expect(requests[0]).to.nested.include({ 'model.id': model.id, toolInvocationToken: undefined });
    host.reset();
    expect((await rejection(chat.send('Again'))).message).to.include('No language model');
    expect(chat.history).to.have.length(2);
  });

  it('makes a second send wait for the first, even one that throws', async () => {
    const chat = createConversation(async (request, ...rest) => {
      await tick();
      if (request.prompt === 'b') throw new Error('Broken.');
      echo(request, ...rest);
    });
    const [, b, c] = await Promise.allSettled(['a', 'b', 'c'].map((text) => chat.send(text)));
    expect([b.reason.message, c.value.text]).to.deep.equal(['Broken.', 'a b c']);
    expect(chat.history[3].result).to.deep.equal({ errorDetails: { message: 'Broken.' } });
  });

  it('stops a handler that never returns, and drops a send that is stopped as it waits', async () => {
    const chat = createConversation((request, ...rest) =>
      request.prompt === 'hang' ? (rest[1].markdown('So far'), never()) : echo(request, ...rest),
    );
    const [first, second] = [1, 2].map(() => new vscode.CancellationTokenSource());
    const hanging = chat.send('hang', { token: first.token });
    const waiting = chat.send('dropped', { token: second.token });
    const last = chat.send('last');
    await tick();
    second.cancel();
    expect(await rejection(waiting)).to.be.instanceOf(vscode.CancellationError);
    await withoutWaiting(() => (first.cancel(), hanging));
    expect([(await hanging).text, (await last).text]).to.deep.equal(['So far', 'hang last']);
  });

  it('keeps the answer when the follow-up provider throws', async () => {
    const followupProvider = { provideFollowups: () => Promise.reject(new Error('No.')) };
    const warnings = await logged('warn', async () => {
      const reply = await createConversation(echo, { followupProvider }).send('Hi');
      expect([reply.text, reply.followups]).to.deep.equal(['Hi', []]);
    });
    expect(warnings.join()).to.include('follow-up provider');
  });

  it('names a wrong option', async () => {
    expect(() => createConversation({})).to.throw('"handler" must be a function');
    expect(() => createConversation(echo, { model: 'gpt' })).to.throw('"model" must be');
    expect(() => createConversation(echo, { store: host.createMemento() })).to.throw('"id"');
    expect((await rejection(createConversation(echo).send(1))).message).to.include('"prompt"');
  });
});
