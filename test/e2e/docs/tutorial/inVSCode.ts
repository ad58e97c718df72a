// Started by steps.check.ts, once it has packed the extension.
import { expect } from 'chai';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findView } from '../../../support/viewPage';
import { useVSCode } from '../../vscode/session';

describe("the tutorial's extension", () => {
  // The fixture brings a model that makes the call that a question spells out.
  const code = useVSCode({
    example: false,
    fixture: join(__dirname, '../../vscode/hostsFixture'),
    extensions: [process.env.TUTORIAL_VSIX],
  });
  const askToAdd = (text) => `Call add_note ${JSON.stringify({ text })}`;
  const readNotes = () => {
    const file = code.inWorkspace('NOTES.md');
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  };

  it('adds a note as a participant, after Allow', async () => {
    await code.call('ask', `@notes ${askToAdd('Buy milk')}`);
    await code.chat.shows('Allow this tool call?');
    expect(readNotes()).not.to.include('milk');
    await code.chat.response().getByRole('link', { name: 'Allow' }).click();
    await code.chat.shows('The tool said: Added.');
    expect(readNotes()).to.include('- Buy milk\n');
  });

  it('adds a note in its own view, after Allow', async () => {
    const view = findView(code, 'tutorial.notes');
    await code.page.locator('.activitybar').getByRole('tab', { name: 'Notes' }).click();
    await view.type(askToAdd('Feed the cat'));
    await view.button('Allow').waitFor();
    expect(readNotes()).not.to.include('cat');
    await view.button('Allow').click();
    await view.shows('The tool said: Added.');
    expect(readNotes()).to.include('- Feed the cat\n');
  });

  it('adds a note as a tool, after Allow in a dialog, and reads it back', async () => {
    const result = code.call('invoke', 'notes_ask', { question: askToAdd('Water the plants') });
    const dialog = code.page.locator('.monaco-dialog-box', { hasText: 'Water the plants' });
    await dialog.waitFor();
    expect(readNotes()).not.to.include('plants');
    await dialog.getByRole('button', { name: 'Allow', exact: true }).click();
    expect(await result).to.include('The tool said: Added.');
    expect(await code.call('invoke', 'notes_ask', { question: 'Call read_notes' })).to.include(
      '- Water the plants',
    );
  });
});
