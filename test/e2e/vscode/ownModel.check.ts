import { expect } from 'chai';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { findView } from '../../support/viewPage';
import { KEY, serve } from '../providers/providers';
import { screenshot } from './chatView';
import { useVSCode } from './session';

describe("a view on the extension's own models", () => {
  const code = useVSCode({ fixture: join(__dirname, 'ownModelFixture'), example: false });
  const view = findView(code, 'own-model-fixture');
  const box = () => code.page.locator('.quick-input-widget');
  const pick = (text) => box().locator('.quick-input-list').getByText(text).first().click();

  async function enterKey(prompt, key) {
    await box().getByText(prompt).waitFor();
    const input = box().locator('input[type=password]');
    await input.fill(key);
    await screenshot(code.page, `the box that says ${prompt}`);
    await input.press('Enter');
  }

  async function startClaude() {
    const service = await serve('anthropic', 'v3', { replies: () => 'Herons wade.' });
    await code.call('configure', { claudeUrl: service.baseURL });
    await view.locator('button.model').waitFor();
    return service;
  }

  it('says what to do with no model at all, and does not name Copilot', async () => {
    const notice = view.locator('main').getByText('No language model is available');
    expect(await notice.first().innerText()).not.to.include('Copilot');
  });

  it('has a button for the key after its box was closed', async () => {
    const service = await startClaude();
    await view.type('What do herons do?');
    await box().getByText('Enter your API key for Claude').waitFor();
    await code.page.keyboard.press('Escape');
    await view.shows('This model needs an API key');
    await view.button('Enter API Key').waitFor();
    expect(service.keys).to.deep.equal([]);
  });

  it('asks again for a key that is refused, and answers', async () => {
    const service = await startClaude();
    await view.button('Enter API Key').click();
    await enterKey('Enter your API key for Claude', 'sk-wrong');
    await enterKey('was refused', KEY);
    await view.shows('Herons wade.');
    expect(service.keys).to.deep.equal(['sk-wrong', KEY]);
  });

  it('still has the key after a reload, though it is in no file', async () => {
    await code.reload();
    const service = await startClaude();
    await view.type('And egrets?');
    await view.locator('article').nth(1).getByText('Herons wade.').waitFor();
    // Until the turn has ended, its files are being replaced.
    await view.shows('Herons wade.');
    expect(service.keys).to.deep.equal([KEY]);

    const texts = readdirSync(code.inData(), { recursive: true })
      .map((name) => code.inData(name))
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
      .map((path) => readFileSync(path, 'utf8'));
    expect(texts.some((text) => text.includes('What do herons do?'))).to.equal(true);
    expect(texts.some((text) => text.includes(KEY))).to.equal(false);
  });

  it("says that a model's name is wrong, and where it was asked for", async () => {
    const service = await serve('openai-compatible', 'v3', { isOpen: true });
    await code.call('configure', { localUrl: service.baseURL, localModel: 'qwn3' });
    await view.locator('button.model').click();
    await box().getByText('Remove the API Key for Claude').waitFor();
    await screenshot(code.page, 'the picker with a key');
    await pick('Local');
    await view.ask('And storks?', "Check the model's name");
    expect(await view.turn().innerText()).to.include(`qwn3 at ${service.baseURL}`);
  });

  it('says that the server is down', async () => {
    const service = await serve('openai-compatible', 'v3', { isOpen: true });
    await code.call('configure', { localUrl: service.baseURL, localModel: 'qwen3' });
    service.stop();
    await view.button('Retry').click();
    await view.shows('Check that it is running');
  });

  it('goes on with the model that its button lets the user pick', async () => {
    await startClaude();
    await view.button('Pick Another Model').click();
    await pick('Claude');
    await view.shows('Herons wade.');
  });

  // It comes last, since the settings open in a modal editor.
  it("has a button that opens the settings with the server's address", async () => {
    await view.locator('button.model').click();
    await pick('Local');
    await view.ask('And cranes?', 'Check that it is running');
    await view.button('Open Settings').click();
    await code.page.locator('.settings-editor [data-key="own.localUrl"]').waitFor();
  });
});
