// The packed example, with no model but the one in its settings. Copilot is off.
import { expect } from 'chai';
import { findView } from '../../support/viewPage';
import { useVSCode } from '../vscode/session';
import { startLlamaServer } from './llamaServer';
import { startRecordingProxy } from './recordingProxy';

describe('a real model on llama.cpp, in the view of VS Code with no provider', () => {
  const settings = { 'workspace-guide.local.model': process.env.REAL_MODEL };
  let server, proxy;

  before(async () => {
    const limits = { contextSize: 4096, maxOutputTokens: 96 };
    server = await startLlamaServer(process.env.REAL_MODEL, limits);
    proxy = await startRecordingProxy(server.origin);
    settings['workspace-guide.local.url'] = `${proxy.origin}/v1`;
  });
  const files = { 'config.json': '{ "host": "localhost", "port": 4817 }' };
  const code = useVSCode({ fixture: false, files, settings });
  after(async () => {
    proxy?.close();
    await server?.close();
  });

  it('answers from the local model', async () => {
    const view = findView(code, 'workspace-guide');
    await code.page.locator('.activitybar').getByLabel('Workspace Guide').first().click();
    await view.button(`Pick a model, ${process.env.REAL_MODEL} (local)`).waitFor();
    code.page.setDefaultTimeout(600_000);
    await view.ask('Read config.json. Which port does it set?', '');

    const { exchanges } = proxy;
    expect(exchanges.map(({ status }) => status)).to.eql(exchanges.map(() => 200));
    expect(exchanges[0].body.model).to.equal(process.env.REAL_MODEL);
    // A small model may say anything, so this looks for what it did say.
    const chunks = exchanges
      .at(-1)
      .response.match(/(?<=^data: )\{.*/gm)
      .map((json) => JSON.parse(json));
    const said = chunks.map(({ choices }) => choices[0]?.delta.content ?? '').join('');
    const words = said.match(/[a-z]{3,}/gi);
    expect(words, said).to.not.equal(null);
    expect(await view.turn().locator('.response').innerText()).to.include(words.at(-1));
  });
});
