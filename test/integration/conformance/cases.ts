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

/** The history that a turn finds after one that `handler` ran. */
async function historyAfter(host, handler) {
  let history;
  await host.turn(handler);
  await host.turn((_request, context) => void ({ history } = context));
  return history;
}

const metadataAfter = async (host, metadata) =>
  (await historyAfter(host, () => ({ metadata })))[1].result.metadata;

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
};
