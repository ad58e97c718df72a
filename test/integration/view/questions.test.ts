import { expect } from 'chai';
import vscode = require('vscode');
import { defineState } from '../../../src';
import { host } from '../../../src/testing';
import { registerChatView } from '../../../src/view';
import { scripted } from '../../support/chat';
import { handlerWith } from '../../support/hosts';
import { createGate, openView, until, VIEW } from '../../support/view';

const echo = ({ command, prompt }, { history }, stream) =>
  void stream.markdown(`${command}|${prompt}|${history.length}`);
const texts = (shown) => shown.turns.map(({ text }) => text);
const commands = [{ name: 'fix' }, { name: 'teach', isSticky: true }];

/** A view whose handler holds the question "Slow" until the gate opens, or it is stopped. */
async function openSlowView(options = {}) {
  const gate = createGate();
  async function handler(request, context, stream, token) {
    echo(request, context, stream);
    if (request.prompt === 'Slow') await gate.wait(token);
  }
  const shown = await openView({ handler, ...options });
  const slow = shown.send('Slow');
  await gate.reached;
  return { shown, gate, slow };
}

describe('a question in the view', () => {
  for (const [typed, seen] of [
    ['/fix this\nand that', 'fix|this\nand that|0'],
    ['@guide /fix', 'fix||0'],
    ['/usr/bin is what?', 'undefined|/usr/bin is what?|0'],
    ['@guidebook hi', 'undefined|@guidebook hi|0'],
  ]) {
    it(`reads ${JSON.stringify(typed)} as VS Code would`, async () => {
      const shown = await openView({ handler: echo, participant: 'guide', commands });
      await shown.send(typed);
      expect([texts(shown), shown.draft]).to.deep.equal([[seen], '']);
    });
  }

  it('leaves a sticky command in the input box', async () => {
    const shown = await openView({ handler: echo, commands });
    await shown.send('/teach me');
    expect(shown.draft).to.equal('/teach ');
  });

  it("keeps the turn's command for a follow-up, unless that has its own", async () => {
    const provideFollowups = () => [{ prompt: 'More' }, { prompt: 'Other', command: '' }];
    const shown = await openView({
      handler: echo,
      commands,
      followupProvider: { provideFollowups },
    });
    await shown.send('/fix it');
    await shown.click('More');
    await shown.click('Other');
    expect(texts(shown)).to.deep.equal(['fix|it|0', 'fix|More|2', 'undefined|Other|4']);
  });

  it('does not wait for the follow-ups of the one before', async () => {
    const gate = createGate();
    const provideFollowups = (_result, { history }) => (history.length > 2 ? [] : gate.wait());
    const shown = await openView({ handler: echo, followupProvider: { provideFollowups } });
    void shown.send('One');
    await gate.reached;
    expect(shown.last.status).to.equal('done');
    await shown.send('Two');
    expect(texts(shown)).to.deep.equal(['undefined|One|0', 'undefined|Two|2']);
  });

  it('is retried with its attachments, and without its failure in history', async () => {
    const failing = await openView({ handler: () => Promise.reject(new Error('Down.')) });
    await failing.view.ask('Hi', { attachments: [vscode.Uri.file('/a.txt')] });
    const handler = ({ references }, { history }, stream) =>
      void stream.markdown(`${references[0].value.path} ${history.length}`);
    const shown = await failing.reload({ handler });
    expect(shown.last.error).to.equal('Down.');
    await shown.click('Retry');
    for (const one of [shown, await shown.reload()]) expect(texts(one)).to.deep.equal(['/a.txt 0']);
  });

  it('can be edited, which asks it in a new chat and keeps the old one', async () => {
    const shown = await openView({ handler: echo, commands });
    for (const question of ['One', '/fix Two', 'Three']) await shown.send(question);
    await shown.edit(1, '/fix Second');
    expect(texts(shown)).to.deep.equal(['undefined|One|0', 'fix|Second|2']);
    expect(await shown.listChats()).to.have.length(2);
    expect(await shown.listChats('Three')).to.have.length(1);
    expect(texts(await shown.reload())).to.deep.equal(['undefined|One|0', 'fix|Second|2']);
  });

  it("answers a state's open question, and is shown as it was typed", async () => {
    const run = ({ choice }) =>
      choice
        ? { end: `To ${choice}.` }
        : { pause: { message: 'Where?', choices: ['Rome'], text: true } };
    const states = [defineState({ name: 'where', before: 'render', run })];
    const shown = await openView({ handler: handlerWith({ states, participant: 'guide' }) });
    await shown.send('Go');
    expect(shown.last).to.include({ text: 'Where?', status: 'waiting' });
    await shown.send('Oslo');
    await shown.send('Go');
    await shown.click('Rome');
    expect(shown.turns.map(({ question, text }) => `${question}: ${text}`)).to.deep.equal([
      'Go: Where?',
      'Oslo: To Oslo.',
      'Go: Where?',
      'Rome: To Rome.',
    ]);
  });

  describe('that is sent during a turn', () => {
    const queueOf = ({ page }) => page.input.queue.map(({ label }) => label);

    it('waits in the queue, from which it can be withdrawn', async () => {
      const { shown, gate, slow } = await openSlowView();
      const waiting = [shown.send('Two'), shown.view.ask('Three'), shown.send('Four')];
      await until(() => queueOf(shown).length === 3);
      const { action } = shown.page.input.queue.find(({ label }) => label === 'Three');
      await shown.page.post({ type: 'withdraw', key: action });
      expect([queueOf(shown), shown.draft]).to.deep.equal([['Two', 'Four'], 'Three']);
      gate.open();
      await Promise.all([slow, ...waiting]);
      expect(shown.turns.map(({ question }) => question)).to.deep.equal(['Slow', 'Two', 'Four']);
    });

    it('goes back into the input box at New Chat, which stops the turn', async () => {
      const { shown, slow } = await openSlowView();
      const waiting = shown.send('Two');
      await until(() => queueOf(shown).length);
      await Promise.all([shown.click('New Chat'), slow, waiting]);
      expect([shown.turns, shown.draft]).to.deep.equal([[], 'Two']);
      await shown.openChat('Slow');
      expect(shown.turns.map(({ status }) => status)).to.deep.equal(['stopped']);
    });

    it('is in the input box after a reload', async () => {
      const { shown, slow } = await openSlowView();
      void shown.send('Two');
      await until(() => queueOf(shown).length);
      await shown.page.type('Three');
      shown.view.dispose();
      await slow;
      expect((await shown.reload()).draft).to.equal('Two\nThree');
    });

    it('never answers a pause that the user had not seen', async () => {
      const gate = createGate();
      const run = async ({ choice }) =>
        choice
          ? { end: `Chose ${choice}.` }
          : (await gate.wait(), { pause: { message: 'Sure?', choices: ['Yes', 'No'] } });
      const states = [defineState({ name: 'sure', before: 'render', run })];
      const shown = await openView({ handler: handlerWith({ states }) });
      const first = shown.send('Go');
      await gate.reached;
      void shown.send('Yes');
      await until(() => queueOf(shown).length);
      gate.open();
      await first;
      expect([texts(shown), queueOf(shown)]).to.deep.equal([['Sure?'], ['Yes']]);
    });
  });

  describe('whose answer is cut short', () => {
    it('says Stopped, also after a reload', async () => {
      const { shown, slow } = await openSlowView();
      await Promise.all([shown.click('Stop'), slow]);
      for (const one of [shown, await shown.reload()]) {
        expect(one.last).to.include({ text: 'undefined|Slow|0', status: 'stopped' });
      }
    });

    it('can be continued after the window has closed', async () => {
      const { shown, slow } = await openSlowView();
      shown.view.dispose();
      await slow;
      const next = await shown.reload();
      expect(next.last).to.include({ text: 'undefined|Slow|0', status: 'interrupted' });
      await next.click('Continue');
      expect(next.last).to.include({ text: 'undefined|Continue|2', status: 'done' });
    });

    it('gives the question back if the window closes before a model is found', async () => {
      const gate = createGate();
      let hangs = false;
      const model = async () => (hangs ? gate.wait() : scripted([]));
      const shown = await openView({ handler: echo, model });
      hangs = true;
      const sent = shown.send('Hi');
      await gate.reached;
      hangs = false;
      shown.view.dispose();
      await sent;
      const next = await shown.reload();
      expect([next.turns, next.draft]).to.deep.equal([[], 'Hi']);
    });

    it('gives the question back if it is stopped before a model is found', async () => {
      const gate = createGate();
      let hangs = false;
      const model = async () => (hangs ? gate.wait() : scripted([]));
      const shown = await openView({ handler: echo, model });
      hangs = true;
      const sent = shown.send('Hi');
      await gate.reached;
      await Promise.all([shown.click('Stop'), sent]);
      expect([shown.turns, shown.draft]).to.deep.equal([[], 'Hi']);
    });
  });

  it('shows both ends of a long error', async () => {
    const error = new Error(`Start ${'row '.repeat(100_000)}End`);
    const shown = await openView({ handler: () => Promise.reject(error) });
    await shown.send('Hi');
    expect(shown.last.error).to.match(/^Start [^]{1,6000}End$/);
  });

  it('says that a malformed part cannot be shown, and opens again after a reload', async () => {
    const handler = (_request, _context, stream) => {
      stream.filetree(undefined, vscode.Uri.file('/'));
      stream.markdown('After.');
    };
    const first = await openView({ handler });
    await first.send('Hi');
    for (const shown of [first, await first.reload()]) {
      expect(shown.last.text).to.match(/cannot be shown[^]*After\./);
    }
  });

  it('gets a growing answer as its new text, many pieces at a time', async () => {
    const handler = async (_request, _context, stream) => {
      stream.markdown('Start.');
      await until(() => shown.last.text);
      for (let index = 0; index < 1000; index++) stream.markdown('x');
    };
    const shown = await openView({ handler });
    await shown.send('Hi');
    const sent = shown.page.received.map((json) => JSON.parse(json));
    expect(sent.filter(({ type }) => type === 'text')).to.deep.equal([
      { type: 'text', text: 'x'.repeat(1000) },
    ]);
  });
});

describe('registerChatView', () => {
  it('gives the view a title, an icon, a welcome and starters', async () => {
    const shown = await openView({
      handler: echo,
      title: 'Birds',
      icon: new vscode.ThemeIcon('database'),
      placeholder: 'Ask about birds',
      welcome: {
        markdown: '**Hello**',
        starters: [{ prompt: 'it', command: 'fix', label: 'Fix' }],
      },
    });
    const { title, icon, strings } = shown.page.setup;
    expect([title, icon, strings.placeholder, shown.welcome, shown.buttons]).to.deep.equal([
      'Birds',
      { codicon: 'database' },
      'Ask about birds',
      '**Hello**',
      ['Fix'],
    ]);
    await Promise.all([shown.click('Fix'), shown.click('Fix')]);
    expect(texts(shown), 'a double click asks once').to.deep.equal(['fix|it|0']);
  });

  it('has a show that sends nothing, and keeps what the user has typed', async () => {
    const shown = await openView({ handler: echo, commands });
    await shown.send('One');
    await shown.page.type('Mine');
    const options = {
      draft: 'Why?',
      command: 'fix',
      attachments: [{ name: 'plan', value: 'Scan' }],
    };
    await shown.view.show({ ...options, newChat: true });
    await shown.view.show(options);
    expect([shown.turns, shown.draft, shown.attachments]).to.deep.equal([
      [],
      '/fix Why?\nMine',
      ['plan'],
    ]);
  });

  it('keeps what show and ask were given until the page has opened', async () => {
    const view = registerChatView(host.createContext(), VIEW, { handler: echo, models: false });
    await view.ask('');
    await view.ask('One');
    await view.show({ draft: 'Two' });
    const shown = await host.openView(VIEW);
    expect([texts(shown), shown.draft]).to.deep.equal([['undefined|One|0'], 'Two']);
  });

  it('registers commands for a new chat and for the past ones', async () => {
    const shown = await openView({ handler: echo });
    await shown.send('One');
    await vscode.commands.executeCommand(`${VIEW}.newChat`);
    expect(shown.turns).to.deep.equal([]);
    await vscode.commands.executeCommand(`${VIEW}.showChats`);
    expect(JSON.parse(shown.page.received.at(-1))).to.eql({ type: 'reveal', target: 'chats' });
  });

  it('shows votes while somebody listens, and keeps them', async () => {
    const shown = await openView({ handler: () => ({ metadata: { id: 7 } }) });
    await shown.send('Hi');
    expect(shown.buttons).not.to.include('Helpful');
    const votes = [];
    const listener = shown.view.onDidReceiveFeedback((vote) => votes.push(vote));
    await until(() => shown.buttons.includes('Helpful'));
    for (const label of ['Helpful', 'Helpful', 'Unhelpful']) await shown.click(label);
    expect(votes).to.deep.equal([
      { result: { metadata: { id: 7 } }, kind: vscode.ChatResultFeedbackKind.Helpful },
      { result: { metadata: { id: 7 } }, kind: vscode.ChatResultFeedbackKind.Unhelpful },
    ]);
    listener.dispose();
    await until(() => !shown.buttons.includes('Helpful'));
    expect((await shown.reload()).data.vote).to.equal('down');
  });

  it('names the cause of a wrong call', () => {
    const context = host.createContext();
    const lacking = { ...context, extension: { packageJSON: { contributes: {} } } };
    const withOption = (option) => [context, VIEW, { handler: echo, ...option }];
    for (const [args, message] of [
      [[VIEW, { handler: echo }], '"context" must be'],
      [[context, VIEW, {}], '"handler" must be a function'],
      [withOption({ commands: [{ name: '/a' }] }), 'no slash'],
      [withOption({ mentions: [{ title: 'Tables' }] }), '"mentions" must be'],
      [withOption({ codeActions: [{ title: 'Run', icon: 'play', run() {} }] }), 'a ThemeIcon'],
      [withOption({ models: ['gpt-5'] }), '"models" must be an array of models'],
      [withOption({ activeFile: true }), '"suggest", "attach" or false'],
      [[lacking, VIEW, { handler: echo }], 'package.json has no webview "guide.chat"'],
    ]) {
      expect(() => registerChatView(...args)).to.throw(message);
    }
  });
});
