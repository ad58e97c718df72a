// Started by extensions.check.ts, once it has packed the extensions.
import { expect } from 'chai';
import { delimiter, join } from 'node:path';
import { until } from '../../support/browser';
import { findView } from '../../support/viewPage';
import { useVSCode } from '../vscode/session';

describe('after migrate', () => {
  // The fixture brings a model, whose answer to these questions is "Nothing to do."
  const code = useVSCode({
    example: false,
    fixture: join(__dirname, '../vscode/hostsFixture'),
    extensions: process.env.MIGRATED.split(delimiter),
  });
  const findTab = (name) => code.page.locator('.activitybar').getByRole('tab', { name });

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

  it('none has shown a warning or an error', async () => {
    await code.call('run', 'notifications.showList');
    const list = code.page.locator('.notifications-center');
    await list.waitFor();
    const problems = list.locator('.notification-list-item:has(.codicon-warning, .codicon-error)');
    expect(await problems.allTextContents()).to.deep.equal([]);
  });
});
