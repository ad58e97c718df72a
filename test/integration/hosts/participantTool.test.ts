import { expect } from 'chai';
import { symlinkSync } from 'node:fs';
import * as vscode from 'vscode';
import {
  approveTools,
  createConversation,
  defineParticipantTool,
  defineState,
  runTurn,
} from '../../../src';
import { createConversation as playParticipant, host } from '../../../src/testing';
import {
  folderWith,
  never,
  rejection,
  scripted,
  tick,
  tool,
  withoutWaiting,
} from '../../support/chat';
import { answerWith, declareAndRegister, echo, handlerWith, invoke } from '../../support/hosts';
import { createPlainHandler } from '../../support/plainHandler';
import { createGate } from '../../support/view';

const define = (handler, more = {}) =>
  defineParticipantTool({
    name: 'ask',
    description: 'Asks.',
    handler,
    model: scripted([]),
    ...more,
  });
const register = (...args) => declareAndRegister(define(...args));
const ask = (question, more = {}, ...rest) => invoke('ask', { question, ...more }, ...rest);
const failure = async (...args) => (await rejection(ask(...args))).message;
const findId = (result) => /pass conversation "(\w+)"/.exec(result)[1];
const firstLine = (result) => result.split('\n')[0];
const chatToken = (name) => ({ sessionResource: vscode.Uri.parse(`chat://local/${name}`) });
const NEXT_PAGE = /and conversation "(.*)"\.\]$/;
async function readPages() {
  const pages = [await ask('Hi')];
  for (let next; (next = NEXT_PAGE.exec(pages.at(-1)));) {
    pages.push(await ask('next', { conversation: next[1] }));
  }
  return pages;
}
const folder = vscode.Uri.file('/project');

describe('a participant tool', () => {
  it('gives the model all that the handler wrote, and the user its buttons and progress', async () => {
    const clicks = [];
    vscode.commands.registerCommand('hosts.click', (uri) => clicks.push(uri.path));
    const followupProvider = { provideFollowups: () => [{ prompt: 'Why?', command: 'explain' }] };
    register(createPlainHandler(folder), { model: scripted(['See ']), followupProvider });
    answerWith('Open Notes');
    const result = await ask('Hi');
    expect(result.split(/\n+/)).to.deep.equal([
      'See the notes (/project/notes.txt:2-3)',
      'Files in /project:',
      '- src/',
      '  - a.ts',
      '[Button "Open Notes": the user can click it in a notification.]',
      'References:',
      '- /project/notes.txt',
      'Follow-ups that the user could ask:',
      '- Why? (command: explain)',
      `[To ask a further question, pass conversation "${findId(result)}".]`,
    ]);
    await tick();
    expect([clicks, host.readProgress()]).to.deep.equal([['/project/notes.txt'], ['Thinking']]);
  });

  it("goes on by id, else by the caller's chat, else afresh, also after a reload", async () => {
    const store = host.createMemento();
    const registration = register(echo, { store });
    const conversation = findId(await ask('a'));
    await ask('x', {}, chatToken('one'));
    registration.dispose();
    register(echo, { store: () => store });
    const results = [
      await ask('b', { conversation }, chatToken('one')),
      await ask('y', { conversation: '' }, chatToken('one')),
      await ask('z', {}, chatToken('two')),
      await ask('c', {}, {}),
    ];
    expect(results.map(firstLine)).to.deep.equal(['a b', 'x y', 'z', 'c']);
  });

  it('keeps two chats apart whose URIs differ only in the fragment', async () => {
    register(echo);
    for (const question of ['a', 'b']) await ask(question, {}, chatToken(`one#${question}`));
    expect(firstLine(await ask('c', {}, chatToken('one#a')))).to.equal('a c');
  });

  it('passes on commands, files and the invocation token', async () => {
    const at = folderWith({ 'a.txt': 'a', 'src/': '' });
    host.openFolder(at().fsPath);
    const requests = [];
    const commands = ['fix', { name: 'explain', description: 'Explains.' }];
    register((request) => void requests.push(request), { commands });
    const token = chatToken('one');
    await ask('', { command: 'fix', files: ['a.txt', at('src').fsPath, `${at('a.txt')}`] }, token);
    await ask('/explain this');
    await ask('/usr is full');
    expect(requests.map(({ command, prompt }) => [command, prompt])).to.deep.equal([
      ['fix', ''],
      ['explain', 'this'],
      [undefined, '/usr is full'],
    ]);
    const paths = requests[0].references.map(({ value }) => value.path);
    expect(paths).to.deep.equal([at('a.txt').path, at('src').path]);
    expect(requests[0].toolInvocationToken).to.include(token);
  });

  it('asks the user before it attaches a file from outside the workspace', async () => {
    const at = folderWith({ 'project/': '', 'project-keys/key': 'secret' });
    host.openFolder(at('project').fsPath);
    register(echo);
    const key = '../project-keys/key';
    for (const path of [key, `${at('project').fsPath}/${key}`, `${at('project')}/${key}`]) {
      expect(await failure('Hi', { files: [path] })).to.include('outside the workspace');
    }
    const shown = answerWith('Allow');
    expect(firstLine(await ask('Hi', { files: [key] }))).to.equal('Hi');
    expect(shown[0].detail).to.equal(at('project-keys/key').fsPath);
  });

  it('asks about a link in the workspace as about the file outside it', async () => {
    const at = folderWith({ 'project/': '', 'keys/key': 'secret' });
    symlinkSync(at('keys/key').fsPath, at('project/file').fsPath);
    symlinkSync(at('keys').fsPath, at('project/folder').fsPath);
    host.openFolder(at('project').fsPath);
    register(echo);
    for (const path of ['file', 'folder', 'folder/key']) {
      expect(await failure('Hi', { files: [path] })).to.include('the user did not allow');
    }
    answerWith('Allow');
    expect(firstLine(await ask('Hi', { files: ['file'] }))).to.equal('Hi');
  });

  it('refuses a path that could name several things, and says what to send', async () => {
    const at = folderWith({ 'a/x': '', 'b/x': '', 'tree/.git': 'gitdir: ../a/.git', 'tree/x': '' });
    const { inputSchema } = define(echo);
    expect(inputSchema.properties.files.description)
      .to.include('absolute')
      .and.not.include('relative');
    for (const [folders, path, reason] of [
      [['a'], '', 'an empty path'],
      [['a', 'b'], 'x', 'several folders'],
      [['tree'], 'x', 'worktrees'],
    ]) {
      host.reset();
      for (const name of folders) host.openFolder(at(name).fsPath);
      register(echo);
      expect(await failure('Hi', { files: [path] }))
        .to.include(reason)
        .and.match(/Give.* absolute/);
      await ask('Hi', { files: [at(`${folders[0]}/x`).fsPath] });
    }
  });

  for (const [what, separator] of [
    ['lines', '\n'],
    ['words', ' '],
  ]) {
    it(`ends a page between ${what}, so that the caller's redaction sees each secret whole`, async () => {
      const keys = Array.from({ length: 1000 }, (_, n) => `sk-${`${n}`.padStart(30, 'x')}`);
      register((_request, _context, stream) => stream.markdown(keys.join(separator)));
      const pages = await readPages();
      expect(pages.flatMap((page) => page.match(/sk-\w{30}/g))).to.deep.equal(keys);
    });
  }

  it('answers a new question that comes with the id of a page', async () => {
    register((request, context, stream) =>
      request.prompt === 'Hi'
        ? stream.markdown('word '.repeat(4000))
        : echo(request, context, stream),
    );
    const [, conversation] = NEXT_PAGE.exec(await ask('Hi'));
    expect(firstLine(await ask('Why?', { conversation }))).to.equal('Hi Why?');
  });

  it('answers the same words with another command or file, though they come with the id of a page', async () => {
    const files = ['a.txt', 'b.txt'].map((name) => folderWith({ [name]: name })(name).fsPath);
    const handler = ({ command, references }, _context, stream) =>
      stream.markdown(`${command} ${references[0].id.slice(-5)}\n${'line\n'.repeat(2000)}`);
    register(handler, { commands: ['explain', 'fix'] });
    answerWith('Allow', 'Allow', 'Allow');
    const first = { command: 'explain', files: [files[0]] };
    const conversation = NEXT_PAGE.exec(await ask('This', first))[1];
    const again = (more) => ask('This', { ...first, conversation, ...more });
    expect(await again()).to.include('Page 2 of 2');
    expect(firstLine(await again({ files: [files[1]] }))).to.equal('explain b.txt');
    expect(firstLine(await again({ command: 'fix' }))).to.equal('fix a.txt');
  });

  it('serves a long answer whole, in pages under 8,192 bytes, from one run', async () => {
    const answer = `${'🙂ü'.repeat(5000)}${'a line\n'.repeat(3000)}The end`;
    let runs = 0;
    register((_request, _context, stream) => void (runs++, stream.markdown(answer)));
    const pages = await readPages();
    const [, conversation] = NEXT_PAGE.exec(pages[0]);
    expect(pages.map((page) => page.replace(/\n\n\[Page .*$/, '')).join('')).to.equal(answer);
    expect(pages.every((page) => Buffer.byteLength(page) < 8192 && page.isWellFormed())).to.equal(
      true,
    );
    expect(runs).to.equal(1);
    expect(await failure('next', { conversation: `${conversation}9` })).to.include(
      'only the pages',
    );
    expect(await failure('next', { conversation: 'a:b:2' })).to.include('no longer kept');
  });

  describe('with bad input or a fault', () => {
    it('says what is wrong, and runs nothing', async () => {
      register(() => expect.fail(), { commands: ['fix'] });
      expect(await failure(' ')).to.include('question: Must not be empty');
      expect(await failure('Hi', { command: 'mend' })).to.match(/command: .*fix/);
      expect(await failure('Hi', { conversation: 'gone' })).to.include('no conversation "gone"');
      expect(await failure('Hi', { files: ['gone.txt'] })).to.include('"gone.txt" was not found');
    });

    it('names a wrong option', () => {
      for (const name of ['handler', 'commands', 'store', 'model', 'timeoutMs']) {
        expect(() => define(echo, { [name]: 'wrong' })).to.throw(`"${name}" must be`);
      }
    });

    it('says what the user can do with no model, or no consent', async () => {
      register(handlerWith(), { model: undefined });
      expect(await failure('Hi')).to.include('No language model is available');
      host.addModel(
        scripted(() => {
          throw vscode.LanguageModelError.NoPermissions('Not allowed.');
        }),
      );
      expect(await failure('Hi')).to.match(/Not allowed\.[^]*Manage Language Model Access/);
    });

    for (const [what, fail, message] of [
      ['throws', () => JSON.parse('{'), 'JSON'],
      ['returns errorDetails', () => ({ errorDetails: { message: 'No quota.' } }), 'No quota.'],
      ['never returns', never, 'not finished within 600000 ms'],
    ]) {
      it(`fails, and keeps the conversation, when the handler ${what}`, async () => {
        register(
          (request, ...rest) => (echo(request, ...rest), request.prompt === 'a' ? fail() : {}),
        );
        let error;
        await withoutWaiting(async () => (error = await failure('a')));
        expect(error).to.include(message).and.include('had written:\n\na');
        expect(firstLine(await ask('b', { conversation: findId(error) }))).to.equal('a b');
      });
    }

    it('passes Stop on to the handler, and keeps the question', async () => {
      const source = new vscode.CancellationTokenSource();
      register((request, context, stream, token) => {
        if (request.prompt !== 'a') return echo(request, context, stream);
        setImmediate(() => source.cancel());
        return new Promise((resolve) => token.onCancellationRequested(resolve));
      });
      expect((await rejection(ask('a', {}, chatToken('one'), source.token))).name).to.equal(
        'Canceled',
      );
      expect(firstLine(await ask('b', {}, chatToken('one')))).to.equal('a b');
    });

    it('tells the model of damaged storage', async () => {
      const store = host.createMemento();
      register(echo, { store });
      const conversation = findId(await ask('a'));
      await store.update(
        store.keys().find((key) => key.includes('/turns/')),
        '{"version":',
      );
      expect(await ask('b', { conversation })).to.match(/damaged.*\n\nb\n/);
    });

    it('makes a second call wait while the first runs a slow tool, however long that takes', async () => {
      const gate = createGate();
      const slow = tool('slow', () => gate.wait().then(() => 'At last.'));
      const model = scripted([{ call: 'slow' }, 'One.', 'Two.']);
      const handler = handlerWith({ tools: [slow] });
      register(handler, { model, timeoutMs: Infinity });
      const calls = [ask('a', {}, chatToken('one'))];
      await gate.reached;
      await withoutWaiting(async () => {
        calls.push(ask('b', {}, chatToken('one')));
        for (let i = 0; i < 5; i++) await new Promise((resolve) => setTimeout(resolve));
      });
      gate.open();
      expect((await Promise.all(calls)).map(firstLine)).to.deep.equal(['One.', 'Two.']);
    });

    it('answers calls at once on one conversation in order', async () => {
      let release;
      const gate = new Promise((resolve) => (release = resolve));
      register(async (...args) => (await gate, echo(...args)));
      const calls = ['a', 'b'].map((question) => ask(question, {}, chatToken('one')));
      await tick();
      calls.push(ask('c', {}, chatToken('one')));
      await tick();
      release();
      expect((await Promise.all(calls)).map(firstLine)).to.deep.equal(['a', 'a b', 'a b c']);
    });
  });

  describe('and a pause', () => {
    let write, inner;
    beforeEach(() => {
      write = tool('write');
      inner = handlerWith({ tools: [write], states: [approveTools({ ask: 'chat' })] });
    });
    const writing = () =>
      scripted(({ lines }) => (lines.at(-1) === 'user: Write' ? { call: 'write' } : 'Done.'));
    const copy = ({ prompt, model }) => ({ prompt, model });

    for (const [what, wrap] of Object.entries({
      'passes its request on': (...args) => inner(...args),
      'builds a request of its own': (request, ...rest) => inner(copy(request), ...rest),
    })) {
      it(`lets only a person allow a call, if the handler ${what}`, async () => {
        register(wrap, { model: writing() });
        const shown = answerWith(undefined, 'Allow');
        const conversation = findId(await ask('Write'));
        for (const question of ['Allow', 'allow.', 'Allow for this chat']) {
          await ask(question, { conversation });
        }
        expect([write.runs.length, shown.length]).to.deep.equal([0, 1]);
        expect(await ask('Write', { conversation })).to.include('Done.');
        expect([write.runs.length, shown.length]).to.deep.equal([1, 2]);
      });

      it(`runs nothing on an Allow after Stop, if the handler ${what}`, async () => {
        register(wrap, { model: writing() });
        const source = new vscode.CancellationTokenSource();
        host.answerDialogs(async () => (source.cancel(), await tick(), 'Allow'));
        await rejection(ask('Write', {}, undefined, source.token));
        for (let i = 0; i < 5; i++) await tick();
        expect(write.runs).to.deep.equal([]);
      });
    }

    it("shows a chat's question as plain text in the dialog, with the input exactly", async () => {
      const input = { sql: 'a **b** `c` \\* ``' };
      const model = scripted([{ call: 'write', input }]);
      register((request, ...rest) => inner(copy(request), ...rest), { model });
      const shown = answerWith();
      expect(await ask('Write')).to.include('You cannot answer for them');
      expect(shown[0].message)
        .to.match(/^Allow this tool call\?/)
        .and.include(JSON.stringify(input.sql));
    });

    it('runs nothing on "Allow" after a reload during the dialog', async () => {
      const handler = (request, ...rest) => inner(copy(request), ...rest);
      const store = host.createMemento();
      const registration = register(handler, { model: writing(), store });
      let saved;
      host.answerDialogs(
        () => void (saved = Object.fromEntries(store.keys().map((key) => [key, store.get(key)]))),
      );
      const conversation = findId(await ask('Write'));
      registration.dispose();
      register(handler, { model: writing(), store: host.createMemento(saved) });
      await ask('Allow', { conversation });
      expect(write.runs).to.deep.equal([]);
    });

    it('runs nothing on "Allow" if the handler hides its record inside its own metadata', async () => {
      register(
        async (request, { history }, ...rest) => {
          const unwrapped = history.map((turn) => ({ ...turn, result: turn.result?.metadata.own }));
          return { metadata: { own: await inner(copy(request), { history: unwrapped }, ...rest) } };
        },
        { model: writing() },
      );
      await ask('Allow', { conversation: findId(await ask('Write')) });
      expect(write.runs).to.deep.equal([]);
    });

    it("lets no second call slip in before the person's answer", async () => {
      register((request, ...rest) => inner(copy(request), ...rest), { model: writing() });
      let second;
      host.answerDialogs(async () => {
        second = ask('Allow', {}, chatToken('one'));
        await tick();
        return 'Skip';
      });
      await ask('Write', {}, chatToken('one'));
      await second;
      expect(write.runs).to.deep.equal([]);
    });

    it("asks a custom state's question in a dialog", async () => {
      const pick = defineState({
        name: 'pick',
        before: 'render',
        run: ({ choice }) =>
          choice
            ? { end: `Took ${choice}.` }
            : { pause: { message: 'Which?', choices: ['A', 'B'] } },
      });
      register(handlerWith({ states: [pick] }));
      const shown = answerWith('B');
      expect(await ask('Go')).to.include('Took B.');
      expect(shown.map(({ items }) => items)).to.deep.equal([['Show in Editor', 'A', 'B']]);
    });

    it('keeps the approval of a turn that has it as an ad hoc tool', async () => {
      const asked = [];
      const states = [
        approveTools({ tools: ['write'], ask: ({ name }) => (asked.push(name), false) }),
      ];
      const tools = [define(handlerWith({ tools: [write] }), { model: writing() }), tool('write')];
      const model = scripted([{ call: 'ask', input: { question: 'Write' } }, 'Over.']);
      await runTurn({ model, question: 'Go', tools, states });
      expect([asked, write.runs]).to.deep.equal([['write'], []]);
    });
  });

  describe('and its own handler', () => {
    const selfCall = { call: 'ask', input: { question: 'Again' } };
    const offered = (model) => model.requests[0].options.tools.map(({ name }) => name);
    const createAll = () => handlerWith(() => ({ tools: vscode.lm.tools }));
    beforeEach(() => host.addTool(tool('other')));

    for (const [what, create] of Object.entries({
      'uses this library': createAll,
      'does not': () => createPlainHandler(folder),
    })) {
      it(`is neither offered nor run, behind the tool or in a conversation, if the handler ${what}`, async () => {
        const [handler, model] = [create(), scripted([selfCall, 'One.', selfCall, 'Two.'])];
        register(handler, { model });
        expect(await ask('Hi')).to.include('One.');
        expect((await createConversation(handler, { model }).send('Hi')).text).to.equal('Two.');
        const names = model.requests
          .flatMap(({ options }) => options.tools)
          .map(({ name }) => name);
        expect(names).to.include('other').and.not.include('ask');
      });
    }

    it('is not offered when VS Code calls the handler as a participant', async () => {
      const [handler, model] = [createAll(), scripted(['Hello.'])];
      register(handler);
      await playParticipant(handler, { model }).send('Hi');
      expect(offered(model)).to.deep.equal(['other']);
    });

    it('refuses a call that the handler makes by itself, and does not hang', async () => {
      let runs = 0;
      register(
        async ({ toolInvocationToken }, _context, stream) => {
          runs++;
          stream.markdown(await failure('Again', {}, toolInvocationToken));
        },
        { timeoutMs: Infinity },
      );
      expect(await ask('Hi', {}, chatToken('one'))).to.include('Answer it without this tool');
      expect(runs).to.equal(1);
    });

    it('ends a handler that keeps calling its own tool with no token', async () => {
      register(async (_request, _context, stream) => {
        stream.markdown(firstLine(await ask('Again').catch(({ message }) => message)));
      });
      expect(await ask('Hi')).to.include('Answer it without this tool');
    });
  });
});
