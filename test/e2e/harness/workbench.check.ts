import { expect } from 'chai';
import { until } from '../../support/browser';
import { screenshot } from '../vscode/chatView';
import { readCustomizations } from './engine';
import { inHost, readPassedTools, session } from './session';

describe('VS Code with the Copilot harness chosen', () => {
  let page;

  before(() => void ({ page } = session.code));

  /** The text of a list that a user opens, once it holds all of the names. */
  const openList = (selector, names, open) =>
    until(`a list of ${names}`, async () => {
      await page.keyboard.press('Escape');
      await open();
      await page.waitForTimeout(1500);
      const text = (await page.locator(selector).allInnerTexts()).join('\n');
      return names.every((name) => text.includes(name)) && text;
    });

  it('has the agents in its picker', async () => {
    const picker = page.locator('.interactive-input-part .chat-mode-picker-item');
    await openList('.context-view', ['Workspace Guide', 'Bird Guide'], () => picker.click());
    await screenshot(page, 'harness agents');
    await page.locator('.context-view').getByText('Bird Guide').click({ force: true });
    await picker.getByText('Bird Guide').waitFor();
  });

  it('completes their skills', async () => {
    const type = (text) => async () => {
      await page.locator('.interactive-input-part .monaco-editor').last().click();
      await page.keyboard.press('Control+A');
      await page.keyboard.type(text);
    };
    await openList('.suggest-widget.visible', ['guide-explain'], type('/guide'));
    const names = ['birder-identify', 'birder-list-all'];
    const shown = await openList('.suggest-widget.visible', names, type('/birder'));
    await screenshot(page, 'harness skills');
    expect(shown).to.include('Names a bird');
  });

  it("passes each agent's tool on under the name that the agent lists", async () => {
    const tools = await readPassedTools();
    for (const folder of [session.example, session.migrated]) {
      const [agent] = readCustomizations(folder).customAgents;
      const listed = tools.filter(({ name }) => agent.tools.includes(name));
      expect(listed, agent.name).to.have.length(1);
      expect(listed[0].inputSchema.properties).to.include.keys('question', 'command');
    }
  });

  it("answers in the migrated view, where the extension's command used to open the chat", async () => {
    await inHost(({ vscode }) => vscode.commands.executeCommand('birds.identify'));
    const view = page
      .frameLocator('iframe.webview[src*="test.birds"]')
      .frameLocator('#active-frame');
    await view.getByText('Identified: Grey.').first().waitFor();
    await screenshot(page, 'migrated view');
  });
});
