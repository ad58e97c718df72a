// Started by extensions.check.ts, once it has packed the extensions.
import { expect } from 'chai';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { until } from '../../support/browser';
import { findView } from '../../support/viewPage';
import { useVSCode } from '../vscode/session';

const SAVED = {
  ferns: 'The gardener got /water My maidenhair',
  knots: 'The rigger got /tie A bowline',
  stars: 'The watcher got /find Planets tonight',
};

describe('after migrate', () => {
  // The fixture brings a model, whose answer to these questions is "Nothing to do."
  const code = useVSCode({
    example: false,
    fixture: join(__dirname, '../vscode/hostsFixture'),
    extensions: process.env.MIGRATED.split(delimiter),
  });
  const findTab = (name) => code.page.locator('.activitybar').getByRole('tab', { name });
  const findProblems = () =>
    code.page.locator('.notification-list-item:has(.codicon-warning, .codicon-error)');
  const findStorage = (name) => code.inData(`User/globalStorage/test.${name}`);

  function readSaved(name) {
    const folder = findStorage(name);
    try {
      return readdirSync(folder, { recursive: true })
        .filter((path) => path.endsWith('.txt'))
        .map((path) => readFileSync(join(folder, path), 'utf8'))
        .join('\n');
    } catch (error) {
      // The folder is not there yet, or a file was just replaced.
      if (error.code === 'ENOENT') return '';
      throw error;
    }
  }

  it('the extension that tsc built welcomes, and asks in its view from its command', async () => {
    const view = findView(code, 'test.ferns');
    await findTab('Gardener').click();
    await view.locator('main').getByText('Looks after your ferns.').waitFor();
    await view.button('/water My staghorn').waitFor();

    await code.call('run', 'ferns.water');
    await view.shows(/The gardener got \/water My maidenhair\s*Nothing to do\./);
  });

  it('the one that esbuild built starts a question in its own container, and sends nothing', async () => {
    const view = findView(code, 'test.knots');
    await code.call('run', 'knots.ask');
    await until('the draft', async () => (await view.input().inputValue()) === '/tie ');
    expect(await view.locator('article').count()).to.equal(0);
    expect(await findTab('Knots').getAttribute('aria-selected')).to.equal('true');
    expect(await findTab('Rigger').count()).to.equal(0);

    await view.ask('/tie A bowline', 'The rigger got /tie A bowline');
    await view.button('How do I untie it?').waitFor();
  });

  it('the one that webpack built has two views under one icon, and asks in the right one', async () => {
    await code.call('run', 'stars.tonight');
    const answer = 'The watcher got /find Planets tonight';
    await until('the answer', async () => {
      const counts = code.page.frames().map((frame) =>
        frame
          .getByText(answer)
          .count()
          .catch(() => 0),
      );
      return (await Promise.all(counts)).some(Boolean);
    });
    expect(await findTab('Stars').count()).to.equal(1);
    for (const name of ['Sky Watcher', 'moon']) {
      await code.page.locator('.sidebar .pane-header', { hasText: name }).waitFor();
    }
  });

  it('each still answers as a participant, and now as a tool', async () => {
    for (const name of ['gardener', 'rigger', 'watcher']) {
      const answer = new RegExp(`The ${name} got /undefined Hello`);
      expect(await code.call('invoke', `${name}_ask`, { question: 'Hello' })).to.match(answer);
      await code.call('run', 'workbench.action.chat.newChat');
      await code.call('ask', `@${name} Hello`);
      await code.chat.shows(answer);
    }
  });

  it('each has saved its chat, and none has shown a warning or an error', async () => {
    for (const [name, answer] of Object.entries(SAVED)) {
      await until(`the chat of ${name}`, () => readSaved(name).includes(answer));
    }
    await code.call('run', 'notifications.showList');
    await code.page.locator('.notifications-center').waitFor();
    expect(await findProblems().allTextContents()).to.deep.equal([]);
  });

  // This also shows that the test before it would have seen a warning.
  it('one whose folder cannot be written says so', async () => {
    rmSync(findStorage('stars'), { recursive: true, maxRetries: 5 });
    writeFileSync(findStorage('stars'), '');
    await code.call('run', 'stars.tonight');
    await findProblems().filter({ hasText: 'could not be read or saved' }).first().waitFor();
  });
});
