import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import initSqlJs from 'sql.js';
import { ROOT } from '../../support/bundle';
import { findView } from '../../support/viewPage';
import { screenshot } from './chatView';
import { useVSCode } from './session';

const EXAMPLE = join(ROOT, 'examples/sqlite');
const SQL = /UPDATE\sbirds\s*SET\sseen\s=\sseen\s\+\s1\s*WHERE\sname\s=\s'Heron'/;

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
function writeJson(path, value) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(value));
}

/** The example as its own script bundles it, translated as an author would, from the shipped list. */
function buildExample(folder) {
  const npm = (cwd, ...args) => execFileSync('npm', ['run', ...args], { cwd, stdio: 'pipe' });
  npm(ROOT, 'build');
  npm(EXAMPLE, 'build', '--', `--tsconfig=${join(ROOT, 'tsconfig.json')}`);
  cpSync(join(EXAMPLE, 'dist'), join(folder, 'dist'), { recursive: true });

  const manifest = readJson(join(EXAMPLE, 'package.json'));
  const files = [...manifest.files, 'l10n/**'];
  writeJson(join(folder, 'package.json'), { ...manifest, files, l10n: './l10n' });
  const listed = Object.keys(readJson(require.resolve('chat-turn-machine/bundle.l10n.json')));
  writeJson(join(folder, 'l10n/bundle.l10n.de.json'), {
    ...Object.fromEntries(listed.map((text) => [text, text.replace(/[a-z]+/gi, 'ü')])),
    Allow: 'Zulassen',
    'Which table do you mean?': 'Welche Tabelle?',
  });
}

/** VS Code takes a language only from a pack. This one translates none of VS Code's own words. */
function writeLanguagePack(folder) {
  const translations = [{ id: 'vscode', path: './main.i18n.json' }];
  const german = { languageId: 'de', languageName: 'German', translations };
  writeJson(join(folder, 'main.i18n.json'), { version: '1.0.0', contents: {} });
  writeJson(join(folder, 'package.json'), {
    ...{ name: 'german', publisher: 'test', version: '1.0.0', engines: { vscode: '^1.104.0' } },
    contributes: { localizations: [german] },
  });
}

describe('the SQLite example', () => {
  const [extensions, files] = [[], {}];
  let scratch, Database;

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), 'ctm-sqlite-'));
    extensions.push(join(scratch, 'example'), join(scratch, 'german'));
    buildExample(extensions[0]);
    writeLanguagePack(extensions[1]);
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
    await view.ask('I saw another heron', 'Which table do you mean?');
    await view.ask('the one with birds', 'The count is 3.');
    expect(await view.turn().locator('pre').innerText()).to.match(SQL);
    await screenshot(code.page, 'SQL waits in the view');
    expect(readSeen()).to.equal(3);
    await view.button('Allow').click();
    await view.shows('Done: 1 row.');
    expect(readSeen()).to.equal(4);
  });

  it('does the same as a tool, in dialogs', async () => {
    const dialog = (hasText) => code.page.locator('.monaco-dialog-box', { hasText });
    const press = (text, name) => dialog(text).getByRole('button', { name, exact: true }).click();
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

  it('shows no English of the library in German, where Zulassen allows', async () => {
    writeJson(code.inData('User/argv.json'), { locale: 'de' });
    await code.reload();
    expect(await code.call('readLanguage')).to.equal('de');
    await code.call('run', 'workbench.action.chat.newChat');
    await code.chat.type('@sqlite I saw another heron');
    await code.chat.shows('Welche Tabelle?');
    await code.chat.type('@sqlite the one with birds');
    await code.chat.shows('Zulassen');
    await screenshot(code.page, 'SQL waits in German');
    expect(await code.chat.response().innerText()).not.to.match(/Allow|Skip|Reply|tool call/);
    await link('Zulassen').click();
    await code.chat.shows('Done: 1 row.');
    expect(readSeen()).to.equal(4);

    await code.call('run', 'sqlite-chat.view.focus');
    await view.button('ü ü').waitFor();
    expect(await view.input().getAttribute('placeholder')).to.equal('ü SQLite');
  });
});
