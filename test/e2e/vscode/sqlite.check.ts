import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import initSqlJs from 'sql.js';
import { ROOT } from '../../support/bundle';
import { findView } from '../../support/viewPage';
import { screenshot } from './chatView';
import { useVSCode } from './session';

const EXAMPLE = join(ROOT, 'examples/sqlite');
const SQL = /UPDATE\sbirds\s*SET\sseen\s=\sseen\s\+\s1\s*WHERE\sname\s=\s'Heron'/;

/** The example as its own script bundles it, with the library taken from the source. */
function buildExample(folder) {
  const npm = (cwd, ...args) => execFileSync('npm', ['run', ...args], { cwd, stdio: 'pipe' });
  npm(ROOT, 'build:pages');
  npm(EXAMPLE, 'build', '--', `--tsconfig=${join(ROOT, 'tsconfig.json')}`);
  for (const name of ['dist', 'package.json']) {
    cpSync(join(EXAMPLE, name), join(folder, name), { recursive: true });
  }
}

describe('the SQLite example', () => {
  const [extensions, files] = [[], {}];
  let scratch, Database;

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), 'ctm-sqlite-'));
    extensions.push(join(scratch, 'example'));
    buildExample(extensions[0]);
    ({ Database } = await initSqlJs());
    files['data.sqlite'] = new Database()
      .run("CREATE TABLE birds (name, seen); INSERT INTO birds VALUES ('Heron', 3)")
      .run('CREATE TABLE nests (bird)')
      .export();
  });
  const fixture = join(__dirname, 'sqliteFixture');
  const code = useVSCode({ example: false, fixture, extensions, files });
  const view = findView(code, 'sqlite-chat');
  beforeEach(() => writeFileSync(code.inWorkspace('data.sqlite'), files['data.sqlite']));
  after(() => rmSync(scratch, { recursive: true, force: true }));

  function readSeen() {
    const db = new Database(readFileSync(code.inWorkspace('data.sqlite')));
    return db.exec('SELECT seen FROM birds')[0].values[0][0];
  }
  const dialog = (hasText) => code.page.locator('.monaco-dialog-box', { hasText });
  const press = (text, name) => dialog(text).getByRole('button', { name, exact: true }).click();
  const link = (name) => code.chat.response().getByRole('link', { name, exact: true });

  it('asks for the table, reads it, and writes once on Allow, as a participant', async () => {
    await code.chat.type('@sqlite I saw another heron');
    await code.chat.shows('Which table do you mean?');
    await code.chat.type('@sqlite the one with birds');
    await code.chat.shows('Allow this tool call?');
    await code.chat.response().locator('.monaco-editor', { hasText: 'UPDATE' }).waitFor();
    await screenshot(code.page, 'SQL waits in the chat');
    expect(readSeen()).to.equal(3);
    await link('Allow').click();
    await code.chat.shows('Done: 1 row.');
    expect(readSeen()).to.equal(4);
  });

  it('does the same in its own view', async () => {
    await code.call('run', 'sqlite-chat.view.focus');
    await view.button('What is in this database?').waitFor();
    await screenshot(code.page, 'The welcome');
    await view.ask('I saw another heron', 'Which table do you mean?');
    await view.ask('the one with birds', 'The count is 3.');
    const shown = await view.card('Change the Database').locator('pre').innerText();
    expect(shown).to.match(SQL).and.include('data.sqlite');
    await screenshot(code.page, 'SQL waits in the view');
    expect(readSeen()).to.equal(3);

    const badge = code.page.getByRole('tab', { name: /^SQLite/ }).locator('.badge-content');
    await code.call('run', 'workbench.view.explorer');
    await badge.getByText('1').waitFor();
    await code.call('run', 'sqlite-chat.view.focus');
    await badge.getByText('1').waitFor({ state: 'hidden' });
    await view.button('Allow').click();
    await view.shows('Done: 1 row.');
    expect(readSeen()).to.equal(4);
  });

  it('completes a table, runs a query at a click, and asks before it runs a write', async () => {
    await code.call('run', 'sqlite-chat.view.newChat');
    await view.input().pressSequentially('Give me SQL for #bir');
    await view.option('birds').waitFor();
    await screenshot(code.page, 'A table is completed');
    await view.option('birds').click();
    await view.input().press('Enter');
    await view.shows('UPDATE birds');
    async function run(hasText) {
      const block = view.turn().locator('pre', { hasText }).locator('..');
      await block.hover();
      await block.getByRole('button', { name: 'Run', exact: true }).click();
    }
    await run('SELECT');
    await code.page.locator('.editor-instance .view-lines', { hasText: 'Heron' }).waitFor();
    await run('UPDATE');
    await dialog('UPDATE birds').waitFor();
    await screenshot(code.page, 'Run asks before a write');
    expect(readSeen()).to.equal(3);
    await press('UPDATE birds', 'Allow');
    await code.page.locator('.notification-toast', { hasText: 'The SQL has run.' }).waitFor();
    expect(readSeen()).to.equal(0);
  });

  it('does the same as a tool, in dialogs', async () => {
    const result = code.call('ask', 'I saw another heron');
    await press('Which table do you mean?', 'Type an answer…');
    const input = code.page.locator('.quick-input-widget input.input');
    await input.fill('the one with birds');
    await input.press('Enter');
    expect(await dialog('UPDATE').innerText()).to.match(SQL);
    await screenshot(code.page, 'SQL waits in a dialog');
    expect(readSeen()).to.equal(3);
    await press('UPDATE', 'Allow');
    expect(await result).to.include('Done: 1 row.');
    expect(readSeen()).to.equal(4);
  });
});
