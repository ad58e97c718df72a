import { expect } from 'chai';
import { symlinkSync } from 'node:fs';
import * as vscode from 'vscode';
import { createScriptedModel } from '../../../src/testing/scriptedModel';

const { LanguageModelTextPart: Text, LanguageModelToolResult: Result } = vscode;
const failure = (promise) =>
  Promise.resolve(promise).then(
    () => expect.fail('It should have failed'),
    (error) => error,
  );
const invoke = (input, more, token) =>
  vscode.lm.invokeTool('fixture_tool', { input, toolInvocationToken: undefined, ...more }, token);
const cancelled = (token) => new Promise((resolve) => token.onCancellationRequested(resolve));
const hi = () => [vscode.LanguageModelChatMessage.User('Hi')];

async function fileWith(host, name, content) {
  const uri = vscode.Uri.joinPath(host.folder, 'documents', name);
  await vscode.workspace.fs.writeFile(uri, Buffer.from(content));
  return uri;
}

/** The history that a turn finds after one that `handler` ran. */
async function historyAfter(host, handler) {
  let history;
  await host.turn(handler);
  await host.turn((_request, context) => void ({ history } = context));
  return history;
}

const metadataAfter = async (host, metadata) =>
  (await historyAfter(host, () => ({ metadata })))[1].result.metadata;

const CONFIRMATION = 'a tool is prepared with its input, and runs only once it is allowed';

/** For a case that shows dialogs: whether the user accepts each of them. */
export const ANSWERS = { [CONFIRMATION]: [false, true] };

/**
 * What the library and the stand-in take to be true of VS Code. Each case runs against both, with
 * a `host` that can run a turn, press Stop, and set what stands behind a tool and a model.
 */
export const CASES = {
  async 'history has the question, merged markdown and anchors, and no progress or references'(
    host,
  ) {
    const [request, response] = await historyAfter(host, (_request, _context, stream) => {
      stream.progress('Working');
      stream.markdown('One ');
      stream.markdown('two');
      stream.reference(host.folder);
    });
    expect(request).to.be.instanceOf(vscode.ChatRequestTurn).and.include({ prompt: 'Hi' });
    expect(response).to.be.instanceOf(vscode.ChatResponseTurn);
    expect(response.response.map((part) => part.value.value)).to.deep.equal(['One two']);
    expect(response.response[0]).to.be.instanceOf(vscode.ChatResponseMarkdownPart);
  },

  async 'history keeps buttons and file trees'(host) {
    const [, { response }] = await historyAfter(host, (_request, _context, stream) => {
      stream.button({ command: 'fixture.open', title: 'Open' });
      stream.filetree([{ name: 'a.txt' }], host.folder);
    });
    expect(response).to.have.length(2);
    expect(response[0]).to.be.instanceOf(vscode.ChatResponseCommandButtonPart);
    expect(response[0].value).to.include({ command: 'fixture.open', title: 'Open' });
    expect(response[1]).to.be.instanceOf(vscode.ChatResponseFileTreePart);
  },

  async 'a command runs with its arguments until it is disposed, and has one handler'() {
    const { registerCommand, executeCommand, getCommands } = vscode.commands;
    const command = registerCommand('fixture.add', (a, b) => a + b);
    expect(await executeCommand('fixture.add', 1, 2)).to.equal(3);
    expect(await getCommands()).to.include('fixture.add');
    expect(() => registerCommand('fixture.add', () => {})).to.throw('already exists');
    command.dispose();
    expect((await failure(executeCommand('fixture.add'))).message).to.include(
      "command 'fixture.add' not found",
    );
  },

  async 'metadata goes through JSON, and only tool results get their classes back'(host) {
    const call = new vscode.LanguageModelToolCallPart('id', 'name', { a: 1 });
    const sent = {
      call,
      result: new Result([new Text('x')]),
      uri: host.folder,
      date: new Date(0),
      gone: undefined,
      inString: '{"$mid":2,"source":"("}',
    };
    const metadata = await metadataAfter(host, Object.defineProperty(sent, 'hidden', { value: 1 }));
    expect(Object.keys(metadata)).to.have.members(['call', 'result', 'uri', 'date', 'inString']);
    expect(metadata.call)
      .to.deep.equal({ ...call })
      .and.not.be.instanceOf(vscode.LanguageModelToolCallPart);
    expect(metadata.uri).not.to.be.instanceOf(vscode.Uri);
    expect(metadata.result).to.be.instanceOf(Result);
    expect(metadata.result.content[0]).to.be.instanceOf(Text).and.include({ value: 'x' });
    expect([metadata.date, metadata.inString, metadata.hidden]).to.deep.equal([
      sent.date.toJSON(),
      sent.inString,
      undefined,
    ]);
  },

  async 'a BigInt loses all metadata'(host) {
    expect(await metadataAfter(host, { kept: 1, big: 1n })).to.equal(undefined);
  },

  async 'metadata is kept beside errorDetails'(host) {
    const [, { result }] = await historyAfter(host, () => ({
      metadata: { a: 1 },
      errorDetails: { message: 'No' },
    }));
    expect([result.metadata.a, result.errorDetails.message]).to.deep.equal([1, 'No']);
  },

  async 'a handler that throws leaves its text and no metadata'(host) {
    const [, { result, response }] = await historyAfter(host, (_request, _context, stream) => {
      stream.markdown('Half');
      throw new Error('Broke');
    });
    expect([result.metadata, response[0].value.value]).to.deep.equal([undefined, 'Half']);
    expect(result.errorDetails.message).to.include('Broke');
  },

  async 'after Stop a prompt result is kept, writes vanish, and later they throw'(host) {
    let kept;
    const [, { result, response }] = await historyAfter(
      host,
      async (_request, _context, stream, token) => {
        (kept = stream).markdown('Before');
        await new Promise((resolve) => setTimeout(resolve, 200));
        host.cancel();
        await cancelled(token);
        stream.markdown('After');
        return { metadata: { a: 1 } };
      },
    );
    expect([result.metadata?.a, response.map((part) => part.value.value).join('')]).to.deep.equal([
      1,
      'Before',
    ]);
    expect(() => kept.markdown('Late')).to.throw('closed');
  },

  async 'invokeTool checks no input, passes the budget on, and runs calls side by side'(host) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    host.setTool({
      async invoke({ input, tokenizationOptions }) {
        await (input.count === 'first' ? released : release());
        return new Result([
          new Text(
            `${input.count} ${tokenizationOptions.tokenBudget} ${await tokenizationOptions.countTokens('abc')}`,
          ),
        ]);
      },
    });
    const tokenizationOptions = { tokenBudget: 7, countTokens: async (text) => text.length };
    const results = await Promise.all(
      ['first', 'second'].map((count) => invoke({ count }, { tokenizationOptions })),
    );
    expect(results[0]).to.be.instanceOf(Result);
    expect(results.map(({ content }) => content[0].value)).to.deep.equal([
      'first 7 3',
      'second 7 3',
    ]);
  },

  async 'a tool that returns nothing throws Canceled, which is no CancellationError'(host) {
    host.setTool({ invoke() {} });
    expect(await failure(invoke({})))
      .to.include({ name: 'Canceled' })
      .and.not.be.instanceOf(vscode.CancellationError);
  },

  async "a tool's error keeps its message, and an unknown tool is an error"(host) {
    host.setTool({ invoke: () => Promise.reject(new Error('Disk full')) });
    expect((await failure(invoke({}))).message).to.equal('Disk full');
    expect((await failure(vscode.lm.invokeTool('unknown', { input: {} }))).message).to.include(
      'not contributed',
    );
  },

  async "a provider's error comes out of the stream, with its name"(host) {
    const fault = Object.assign(new Error('Later'), { name: 'ChatRateLimited' });
    const { text } = await (
      await host.modelFor(createScriptedModel([[fault]]))
    ).sendRequest(hi(), {});
    expect(await failure(text[Symbol.asyncIterator]().next())).to.include({
      name: 'ChatRateLimited',
      message: 'Later',
    });
  },

  async 'a response holds instances of the part classes'(host) {
    async function* reply() {
      yield 'One';
      yield new vscode.LanguageModelThinkingPart('Hm', 'id');
      yield { call: 'ls', input: { a: 1 } };
    }
    const { stream } = await (
      await host.modelFor(createScriptedModel(reply))
    ).sendRequest(hi(), {});
    const parts = [];
    for await (const part of stream) parts.push(part);
    expect(parts.map((part) => part.constructor)).to.deep.equal([
      Text,
      vscode.LanguageModelThinkingPart,
      vscode.LanguageModelToolCallPart,
    ]);
    expect(parts[2]).to.deep.include({ name: 'ls', input: { a: 1 } });
  },

  async 'a listener on a cancelled token is called, but not at once'() {
    const source = new vscode.CancellationTokenSource();
    source.cancel();
    const order = [];
    const called = new Promise((resolve) =>
      source.token.onCancellationRequested(() => resolve(order.push('listener'))),
    );
    order.push('subscribed');
    await called;
    expect(order).to.deep.equal(['subscribed', 'listener']);
  },

  async 'the file system tells links, folders and missing files apart'(host) {
    const { fs } = vscode.workspace;
    const at = (path) => vscode.Uri.joinPath(host.folder, 'conformance', path);
    await fs.writeFile(at('dir/a.txt'), Buffer.from('abc'));
    symlinkSync(at('dir').fsPath, at('link').fsPath);
    symlinkSync('nowhere', at('broken').fsPath);
    expect((await fs.readDirectory(at(''))).sort()).to.deep.equal([
      ['broken', 64],
      ['dir', 2],
      ['link', 66],
    ]);
    expect(await fs.stat(at('dir/a.txt'))).to.include({ type: 1, size: 3 });
    expect((await fs.stat(at('link'))).type).to.equal(66);
    expect((await failure(fs.stat(at('gone')))).code).to.equal('FileNotFound');
    expect((await failure(fs.readFile(at('dir')))).code).to.equal('FileIsADirectory');

    await fs.createDirectory(at('new/inner'));
    await fs.copy(at('dir/a.txt'), at('new/b.txt'));
    expect((await failure(fs.rename(at('dir/a.txt'), at('new/b.txt')))).code).to.equal(
      'FileExists',
    );
    await fs.rename(at('new/b.txt'), at('new/c.txt'));
    await fs.delete(at('new/inner'), { recursive: true });
    expect(await fs.readDirectory(at('new'))).to.deep.equal([['c.txt', 1]]);
    expect((await failure(fs.delete(at('gone')))).code).to.equal('FileNotFound');
  },

  async 'a document is decoded by its mark or as UTF-8, has one kind of line break, or is refused'(
    host,
  ) {
    const open = async (name, bytes) =>
      (await vscode.workspace.openTextDocument(await fileWith(host, name, bytes))).getText();
    expect(await open('marked', Buffer.from('\ufeffé €', 'utf16le'))).to.equal('é €');
    expect(await open('wide', Buffer.from('é a', 'utf16le').swap16())).to.equal('é a');
    expect(await open('legacy', Buffer.from('é a', 'latin1'))).to.equal('\ufffd a');
    expect(await open('mixed', 'a\r\nb\nc\r\n')).to.equal('a\r\nb\r\nc\r\n');
    for (const bytes of [[1, 0, 0, 2], Buffer.from('é €', 'utf16le')]) {
      expect((await failure(open(`binary${bytes.length}`, bytes))).message).to.match(
        /^cannot open \S+ Detail: File seems to be binary and cannot be opened as text$/,
      );
    }
  },

  async 'bytes are decoded by their mark, the given encoding or as UTF-8, or are refused'(host) {
    const uri = await fileWith(host, 'decoded.txt', '');
    const decode = (bytes, options = { uri }) =>
      vscode.workspace.decode(Uint8Array.from(bytes), options);
    expect(await decode(Buffer.from('\ufeffé €'))).to.equal('é €');
    expect(await decode(Buffer.from('\ufeffé €', 'utf16le'))).to.equal('é €');
    expect(await decode(Buffer.from('é a', 'latin1'))).to.equal('\ufffd a');
    expect(await decode([0xcc, 0xe8, 0xf0], { encoding: 'windows1251' })).to.equal('Мир');
    expect(await decode(Buffer.from('a\r\nb\n'))).to.equal('a\r\nb\n');
    expect(await decode([])).to.equal('');
    expect((await failure(decode([1, 0, 0, 2]))).message).to.include('is binary');
  },

  async 'a document with no file is untitled, and dirty even if it is empty'() {
    const { openTextDocument, textDocuments: before } = vscode.workspace;
    const empty = await openTextDocument();
    const full = await openTextDocument({ content: 'a\nbc', language: 'sql' });
    expect(empty).to.include({ isUntitled: true, isDirty: true, lineCount: 1 });
    expect(full).to.include({ isUntitled: true, isDirty: true, languageId: 'sql', lineCount: 2 });
    expect(full.positionAt(3)).to.include({ line: 1, character: 1 });
    expect([before.includes(full), vscode.workspace.textDocuments.includes(full)]).to.deep.equal([
      false,
      true,
    ]);
  },

  async 'an edit counts ranges in the text before it, and fails on overlaps and missing files'(
    host,
  ) {
    const { applyEdit, openTextDocument, fs } = vscode.workspace;
    const uri = await fileWith(host, 'edited.txt', 'one two\nthree');
    const apply = (build) => {
      const edit = new vscode.WorkspaceEdit();
      build(edit);
      return applyEdit(edit);
    };
    const applied = await apply((edit) => {
      edit.insert(uri, new vscode.Position(0, 0), 'zero ');
      edit.replace(uri, new vscode.Range(0, 4, 0, 7), '2');
      edit.delete(uri, new vscode.Range(1, 0, 1, 2));
    });
    const document = await openTextDocument(uri);
    expect([applied, document.getText()]).to.deep.equal([true, 'zero one 2\nree']);
    await document.save();
    expect(String(Buffer.from(await fs.readFile(uri)))).to.equal('zero one 2\nree');

    const created = vscode.Uri.joinPath(uri, '../created.txt');
    const outcomes = [
      await apply((edit) => [0, 1].map((at) => edit.delete(uri, new vscode.Range(0, at, 0, 3)))),
      await apply((edit) => edit.insert(created, new vscode.Position(0, 0), 'x')),
      await apply((edit) => edit.createFile(uri)),
      await apply((edit) => {
        edit.createFile(created);
        edit.insert(created, new vscode.Position(0, 0), 'new');
      }),
    ];
    expect(outcomes).to.deep.equal([false, false, false, true]);
    expect((await openTextDocument(created)).getText()).to.equal('new');
  },

  async 'a shown document has a tab, and an editor command gets its selection'(host) {
    const uri = await fileWith(host, 'shown.txt', 'one two');
    const selection = new vscode.Range(0, 4, 0, 7);
    const { document } = await vscode.window.showTextDocument(uri, { selection });
    const { tabGroups } = vscode.window;
    const findTab = () =>
      tabGroups.all.flatMap(({ tabs }) => tabs).find(({ label }) => label === 'shown.txt');
    expect(findTab().input).to.be.instanceOf(vscode.TabInputText);

    const command = vscode.commands.registerTextEditorCommand('fixture.edit', (editor, edit, to) =>
      edit.replace(editor.selection, to),
    );
    await vscode.commands.executeCommand('fixture.edit', '2');
    command.dispose();
    while (document.getText() !== 'one 2') await new Promise((resolve) => setTimeout(resolve, 10));
    await document.save();
    await tabGroups.close(findTab());
    expect(findTab()).to.equal(undefined);
  },

  async 'a setting can be changed and removed, and listeners hear of its section'() {
    const files = () => vscode.workspace.getConfiguration('files');
    const heard = new Promise((resolve) => {
      const listener = vscode.workspace.onDidChangeConfiguration(({ affectsConfiguration }) => {
        listener.dispose();
        resolve(['files', 'files.encoding', 'file'].map((name) => affectsConfiguration(name)));
      });
    });
    await files().update('encoding', 'gbk', vscode.ConfigurationTarget.Global);
    expect([files().get('encoding'), await heard]).to.deep.equal(['gbk', [true, true, false]]);
    await files().update('encoding', undefined, vscode.ConfigurationTarget.Global);
    expect([files().get('encoding', 'utf8'), files().has('nothing')]).to.deep.equal([
      'utf8',
      false,
    ]);
  },

  async 'a string with no translation is filled in by index or by name'() {
    const { t } = vscode.l10n;
    expect([
      t('{1} {0} {2}', 0, 'a'),
      t('{name}!', { name: '{0}' }),
      t({ message: 'A {0}', args: ['b'], comment: 'Why' }),
    ]).to.deep.equal(['a 0 {2}', '{0}!', 'A b']);
  },

  async 'progress gives the result of its task, and a closed channel throws'() {
    const options = { location: vscode.ProgressLocation.Window, title: 'Working' };
    const task = async (progress, token) => (progress.report({}), token.isCancellationRequested);
    expect(await vscode.window.withProgress(options, task)).to.equal(false);
    const channel = vscode.window.createOutputChannel('Fixture', { log: true });
    channel.info('Open');
    channel.dispose();
    expect(() => channel.info('Closed')).to.throw('Channel has been closed');
  },

  async 'markdown keeps appended text and code as they are'() {
    const markdown = new vscode.MarkdownString().appendText('*a* [b](c)\n# d');
    expect(markdown.appendCodeblock('```\nx', 'md').value).to.equal(
      '\\*a\\*&nbsp;\\[b\\]\\(c\\)\n\n\\#&nbsp;d\n````md\n```\nx\n````\n',
    );
  },

  async [CONFIRMATION](host) {
    const steps = [];
    host.setTool({
      prepareInvocation({ input }) {
        steps.push(`prepare ${input.count}`);
        return { confirmationMessages: { title: 'Count?', message: 'It counts.' } };
      },
      invoke: ({ input }) => (steps.push(`run ${input.count}`), new Result([])),
    });
    expect(await failure(invoke({ count: 1 }))).to.include({ name: 'Canceled' });
    await invoke({ count: 2 });
    expect(steps).to.deep.equal(['prepare 1', 'prepare 2', 'run 2']);
  },
};
