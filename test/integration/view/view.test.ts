import { expect } from 'chai';
import vscode = require('vscode');
import { approveTools, defineState, defineTool, sendChatParticipantRequest } from '../../../src';
import { createScriptedModel, host } from '../../../src/testing';
import { registerChatView } from '../../../src/view';
import { reduce } from '../../../src/view/browser/state';
import { registerView } from '../../support/view';

/** A view, with what its page would show. Each action resolves once the extension has done it. */
async function open(options, context?) {
  const page = { state: { turns: [], drafts: [], input: {} }, messages: [] };
  const onMessage = (message) => {
    page.messages.push(message);
    page.state = reduce(page.state, message);
  };
  const registered = registerView(options, { context, onMessage });
  const { post } = registered;
  const last = () => page.state.turns.at(-1);
  await post({ type: 'ready' });
  return Object.assign(page, registered, {
    last,
    text: () => last().blocks.map(({ text }) => text),
    drafts: () => page.state.drafts.map(({ text }) => text),
    send: (text) => post({ type: 'send', text }),
    click: (item, turn = last()) => post({ type: 'action', turn: turn.id, key: item.action }),
    follow: (block, href) => post({ type: 'link', turn: last().id, block, href }),
  });
}

function recordCommands(...names) {
  const runs = [];
  for (const name of names) {
    vscode.commands.registerCommand(name, (...args) => void runs.push([name, ...args]));
  }
  return runs;
}

const trusted = (text, isTrusted) => Object.assign(new vscode.MarkdownString(text), { isTrusted });
const echo = ({ command, prompt }, { history }, stream) =>
  void stream.markdown(`${command}|${prompt}|${history.length}`);
const OPEN_CHAT = 'workbench.action.chat.open';

describe('the chat view', () => {
  describe('questions', () => {
    const commands = [{ name: 'fix' }, { name: 'teach', isSticky: true }];

    for (const [typed, seen] of [
      ['/fix this\nand that', 'fix|this\nand that|0'],
      ['@guide /fix', 'fix||0'],
      ['/usr/bin is what?', 'undefined|/usr/bin is what?|0'],
      ['@guidebook hi', 'undefined|@guidebook hi|0'],
    ]) {
      it(`reads ${JSON.stringify(typed)} as VS Code would`, async () => {
        const page = await open({ handler: echo, participant: 'guide', commands });
        await page.send(typed);
        expect([page.text(), page.drafts()]).to.deep.equal([[seen], []]);
      });
    }

    it('leaves a sticky command in the input box', async () => {
      const page = await open({ handler: echo, commands });
      await page.send('/teach me');
      expect(page.drafts()).to.deep.equal(['/teach ']);
    });

    it('shows the view for ask, and runs two questions in order', async () => {
      const runs = recordCommands('guide.chat.focus');
      const page = await open({ handler: echo });
      await Promise.all([page.view.ask('One'), page.view.ask('Two', { command: 'fix' })]);
      expect(page.state.turns.map(({ blocks }) => blocks[0].text)).to.deep.equal([
        'undefined|One|0',
        'fix|Two|2',
      ]);
      expect(runs).to.have.length(2);
    });

    it("keeps the turn's command for a follow-up, unless it has its own", async () => {
      const provideFollowups = () => [{ prompt: 'More' }, { prompt: 'Other', command: '' }];
      const page = await open({ handler: echo, commands, followupProvider: { provideFollowups } });
      await page.send('/fix it');
      await page.click(page.last().followups[0]);
      expect(page.text()).to.deep.equal(['fix|More|2']);
      await page.click(page.last().followups[1]);
      expect(page.text()).to.deep.equal(['undefined|Other|4']);
    });

    it('does not make the next question wait for follow-ups', async () => {
      let asked;
      const waiting = new Promise((resolve) => (asked = resolve));
      const provideFollowups = (_result, { history }) =>
        history.length > 2 ? [] : new Promise(() => asked());
      const page = await open({ handler: echo, followupProvider: { provideFollowups } });
      void page.send('One');
      await waiting;
      expect(page.last().status).to.equal('done');
      await page.send('Two');
      expect(page.state.turns.map(({ status }) => status)).to.deep.equal(['done', 'done']);
      expect(page.text()).to.deep.equal(['undefined|Two|2']);
    });

    it('retries a failed turn with its attachments, and without it in history', async () => {
      recordCommands('guide.chat.focus');
      const failing = await open({ handler: () => Promise.reject(new Error('Down.')) });
      await failing.view.ask('Hi', { attachments: [vscode.Uri.file('/a.txt')] });
      const handler = ({ references }, { history }, stream) =>
        void stream.markdown(`${references[0].value.path} ${history.length}`);
      const page = await open({ handler }, failing.context);
      expect(page.last().error).to.equal('Down.');
      await page.post({ type: 'retry', turn: page.last().id });
      expect([page.state.turns.length, page.text()]).to.deep.equal([1, ['/a.txt 0']]);
    });

    it('forgets running and waiting turns at New Chat', async () => {
      recordCommands('guide.chat.focus');
      const prompts = [];
      let started;
      const running = new Promise((resolve) => (started = resolve));
      const handler = (request, context, stream, token) => {
        prompts.push(request.prompt);
        if (request.prompt !== 'Slow') return echo(request, context, stream);
        started();
        return new Promise((resolve) => token.onCancellationRequested(resolve));
      };
      const page = await open({ handler });
      const asked = [page.view.ask('Slow'), page.view.ask('Waiting')];
      await running;
      await Promise.all([page.post({ type: 'newChat' }), page.send('Fresh'), ...asked]);
      expect([prompts, page.drafts()]).to.deep.equal([['Slow', 'Fresh'], []]);
      for (const shown of [page, await open({ handler }, page.context)]) {
        expect([shown.state.turns.length, shown.text()]).to.deep.equal([1, ['undefined|Fresh|0']]);
      }
    });

    it('says that a malformed part cannot be shown, and opens again after a reload', async () => {
      const handler = (_request, _context, stream) => {
        stream.filetree(undefined, vscode.Uri.file('/'));
        stream.markdown('After.');
      };
      const first = await open({ handler });
      await first.send('Hi');
      for (const page of [first, await open({ handler }, first.context)]) {
        expect(page.text().join()).to.match(/cannot be shown[^]*After\./);
      }
    });

    it('sends a growing answer as its new text, many pieces at a time', async () => {
      const handler = async (_request, _context, stream) => {
        stream.markdown('Start.');
        await new Promise((resolve) => setTimeout(resolve, 60));
        for (let index = 0; index < 1000; index++) stream.markdown('x');
      };
      const page = await open({ handler });
      await page.send('Hi');
      expect(page.messages.filter(({ type }) => type === 'text')).to.deep.equal([
        { type: 'text', text: 'x'.repeat(1000) },
      ]);
    });
  });

  describe('messages from the page', () => {
    it('runs a command link only from markdown that has it and trusts it', async () => {
      const runs = recordCommands('a', 'b', 'c');
      const handler = (_request, _context, stream) => {
        stream.markdown('[x](command:a)');
        stream.markdown(trusted('[x](command:a) [x](command:b)', { enabledCommands: ['a'] }));
        stream.markdown(trusted('[x](command:b)', true));
        stream.markdown('[x](command:c)');
      };
      const page = await open({ handler });
      await page.send('Hi');
      for (const block of [-1, 0, 1, 2, 3, 4]) {
        for (const name of 'abc') await page.follow(block, `command:${name}?[${block}]`);
      }
      expect(runs).to.deep.equal([
        ['a', 1],
        ['b', 2],
      ]);
    });

    it("runs a button with the handler's command and arguments, and by no link", async () => {
      const runs = recordCommands('a', 'b');
      const argument = new Map();
      const button = { title: 'Go', command: 'a', arguments: [argument] };
      const page = await open({ handler: (_request, _context, stream) => stream.button(button) });
      await page.send('Hi');
      const [{ action: key }] = page.last().blocks[0].items;
      const turn = page.last().id;
      for (const href of [key, `anchor:${key}`, key.replace('item', 'anchor')]) {
        await page.follow(0, href);
      }
      for (const message of [null, 'a', { type: 'run' }, { type: 'action', turn, key: 'b' }]) {
        await page.post(message);
      }
      expect(runs).to.deep.equal([]);
      await page.post({ type: 'action', turn, key, command: 'b', args: [1] });
      expect(runs).to.have.length(1);
      expect(runs[0]).to.have.ordered.members(['a', argument]);
    });

    it('opens files from the workspace, but nothing on another host or of another scheme', async () => {
      const runs = recordCommands('vscode.open');
      const folder = host.openFolder('/project');
      const page = await open({ handler: echo });
      await page.send('Hi');
      const refused = [
        'file://host/a',
        'file:////host/a',
        '//host/a',
        '/%5Chost/a',
        'vscode://a/b',
      ];
      for (const href of [...refused, 'src/a%20b.ts#L3-L5']) await page.follow(0, href);
      expect(runs.map(([, uri, { selection }]) => [uri.path, selection.start.line])).to.deep.equal([
        [`${folder.path}/src/a b.ts`, 2],
      ]);
    });

    it('says why a button failed', async () => {
      const button = { title: 'Go', command: 'gone' };
      const page = await open({ handler: (_request, _context, stream) => stream.button(button) });
      await page.send('Hi');
      await page.click(page.last().blocks[0].items[0]);
      expect(page.state.input.notice).to.include("command 'gone' not found");
    });

    it('asks here for a button that opens the chat with its name, and passes on others', async () => {
      const runs = recordCommands(OPEN_CHAT);
      const targets = ['@other Hi', { query: '@guide Half', isPartialQuery: true }, '@guide Whole'];
      const handler = (request, context, stream) => {
        if (context.history.length) return echo(request, context, stream);
        for (const one of targets) {
          stream.button({ title: '', command: OPEN_CHAT, arguments: [one] });
        }
      };
      const page = await open({ handler, participant: 'guide' });
      await page.send('Hi');
      for (const item of page.last().blocks[0].items) await page.click(item);
      expect([runs, page.drafts(), page.text()]).to.deep.equal([
        [[OPEN_CHAT, '@other Hi']],
        ['Half'],
        ['undefined|Whole|2'],
      ]);
    });
  });

  describe('pauses', () => {
    const withOptions = (options) => (request, context, stream, token) => {
      const responseStreamOptions = { stream, responseText: true };
      const all = { ...options, participant: 'guide', responseStreamOptions };
      return sendChatParticipantRequest(request, context, all, token).result;
    };

    it('shows the choices once, also after a reload, and takes a double click as one', async () => {
      let writes = 0;
      const write = defineTool({ name: 'write', description: 'W.', invoke: () => `${++writes}` });
      const options = {
        handler: withOptions({ tools: [write], states: [approveTools({ ask: 'chat' })] }),
        model: createScriptedModel([{ call: 'write' }, 'Written.']),
        followupProvider: { provideFollowups: () => [] },
      };
      const first = await open(options);
      await first.send('Write');
      const page = await open(options, first.context);
      for (const shown of [first, page]) {
        expect(shown.last().pause.choices.map(({ label }) => label)).to.eql(['Allow', 'Skip']);
        expect(shown.text().join()).to.include('write').and.not.include('command:');
      }
      const paused = page.last();
      const allow = () => page.click(paused.pause.choices[0], paused);
      await Promise.all([allow(), allow()]);
      await allow();
      expect([writes, page.state.turns.length, page.text()]).to.deep.equal([1, 2, ['Written.']]);

      const later = await open(options, first.context);
      await later.post({ type: 'retry', turn: later.last().id });
      expect([writes, later.state.turns.length], 'Retry asks again').to.deep.equal([1, 1]);
      expect(later.last().pause.choices).to.have.length(2);
    });

    it('takes typed text as the answer to an open question', async () => {
      const run = ({ choice }) =>
        choice ? { end: `To ${choice}.` } : { pause: { message: 'Where?', text: true } };
      const states = [defineState({ name: 'where', before: 'render', run })];
      const page = await open({ handler: withOptions({ states }) });
      await page.send('Go');
      expect(page.last().pause).to.deep.equal({ choices: [], takesText: true });
      await page.send('Oslo');
      expect(page.text()).to.deep.equal(['To Oslo.']);
    });
  });

  describe('models', () => {
    const handler = ({ model }, _context, stream) => stream.markdown(model.id);

    it('says what to do with none, and gives the question back', async () => {
      const page = await open({ handler, model: undefined, commands: [{ name: 'fix' }] });
      await page.send('/fix it');
      expect(page.state.input.notice).to.include('No language model is available');
      expect([page.state.turns, page.drafts()]).to.deep.equal([[], ['/fix it']]);
    });

    it('says what to do without consent', async () => {
      const access = { canSendRequest: () => false, onDidChange() {} };
      const context = { ...host.createContext(), languageModelAccessInformation: access };
      const page = await open({ handler }, context);
      expect(page.state.input.notice).to.include('Manage Language Model Access');
    });

    it('remembers the picked one, and says when another stands in for it', async () => {
      recordCommands('guide.chat.focus');
      const local = createScriptedModel([], { id: 'local' });
      host.addModel(Object.create(local, { name: { value: 'Local' } }));
      host.answerDialogs(({ items }) => items.find((label) => label.endsWith('Local')));
      const first = await open({ handler });
      await first.post({ type: 'pickModel' });
      const second = await open({ handler }, first.context);
      await second.send('Hi');
      expect(second.text()).to.deep.equal(['local']);

      host.reset();
      const third = await open({ handler }, first.context);
      expect(third.state.input.notice).to.match(/^Local is not available, so .+ answers/);
    });
  });

  it('names the cause of a wrong call', () => {
    const context = host.createContext();
    const lacking = { ...context, extension: { packageJSON: { contributes: {} } } };
    for (const [args, message] of [
      [['guide.chat', { handler: echo }], '"context" must be'],
      [[context, 'guide.chat', {}], '"handler" must be a function'],
      [[context, 'guide.chat', { handler: echo, commands: [{ name: '/a' }] }], 'no slash'],
      [[lacking, 'guide.chat', { handler: echo }], 'package.json has no webview "guide.chat"'],
    ]) {
      expect(() => registerChatView(...args)).to.throw(message);
    }
  });
});
