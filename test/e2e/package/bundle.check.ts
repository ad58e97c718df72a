import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { createConversation } from '../../../src/testing';
import { bundle } from '../../support/bundle';
import {
  folderWith,
  logged,
  PNG,
  prose,
  result,
  scripted,
  statuses,
  tool,
} from '../../support/chat';
import { installedExtension } from './run';

describe('a bundle of the main entry', () => {
  const MAIN = "export * from 'chat-turn-machine';";

  it('holds nothing of the testing kit, the view or the commands', () => {
    // The build heads each module with its path.
    const sources = bundle(MAIN, installedExtension())
      .inputs.filter((file) => file.includes('chat-turn-machine/dist'))
      .flatMap((file) => readFileSync(file, 'utf8').match(/(?<=^\/\/ )src\/\w+/gm) ?? []);
    expect(sources).to.include('src/turn');
    expect(sources.filter((folder) => /testing|view|cli/.test(folder))).to.deep.equal([]);
  });

  it('for the web worker host runs a turn with no Node globals', async () => {
    const web = { platform: 'browser', format: 'cjs', external: ['vscode', 'http'] };
    const { text } = bundle(MAIN, installedExtension(), web);
    const vscode = require('vscode');
    const module = { exports: {} };
    const worker = {
      AbortController,
      TextDecoder,
      URL,
      atob,
      btoa,
      console,
      crypto,
      structuredClone,
      performance,
      TextEncoder,
      setInterval,
      clearInterval,
      queueMicrotask,
      MessageChannel,
      setTimeout,
      clearTimeout,
      navigator: { userAgent: 'Worker' },
    };
    const onlyVSCode = (name) =>
      name === 'vscode' ? vscode : expect.fail(`A worker cannot load ${name}`);
    runInNewContext(text, { ...worker, module, exports: module.exports, require: onlyVSCode });

    const picture = result(prose(50_000), new vscode.LanguageModelDataPart(PNG, 'image/png'));
    const tools = [
      tool('look', () => picture, { inputSchema: { properties: { zoom: { type: 'number' } } } }),
    ];
    const model = scripted(
      [[{ call: 'look' }, { call: 'look', input: { zoom: 'far' } }], 'Seen.'],
      { maxInputTokens: 6000 },
    );
    const options = { tools, extensionMode: vscode.ExtensionMode.Development };
    const chat = createConversation(
      (request, context, _stream, token) =>
        module.exports.sendChatParticipantRequest(request, context, options, token).result,
      { model },
    );
    let turn;
    const warnings = await logged(
      'warn',
      async () =>
        (turn = await chat.send('Look', { attachments: [folderWith({ a: 'Café' })('a')] })),
    );
    expect(statuses(turn.record)).to.deep.equal(['ok', 'invalid']);
    expect(model.requests[1].text)
      .to.include('Café')
      .and.include('omitted')
      .and.include('[image/png]');
    expect(warnings.join()).to.include('the trace cannot be served');
  });
});
