import { expect } from 'chai';
import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { createConversation } from '../../../src/testing';
import { bundleMain, ROOT } from '../../support/bundle';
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

describe('a bundle of the main entry', () => {
  before(() => execFileSync('npm', ['run', 'build'], { cwd: ROOT }));

  it('is at most 900 KB, and holds nothing of the testing kit', () => {
    const { text, inputs } = bundleMain();
    expect(Buffer.byteLength(text)).to.be.at.most(900_000);
    expect(inputs.filter((file) => /src\/testing|vscode-uri/.test(file))).to.deep.equal([]);
  });

  it('for the web worker host runs a turn with no Node globals', async () => {
    const [{ text }] = buildSync({
      entryPoints: [join(ROOT, 'dist/src/index.js')],
      bundle: true,
      minify: true,
      platform: 'browser',
      format: 'cjs',
      external: ['vscode', 'http'],
      write: false,
    }).outputFiles;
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
