import { createConversation, createScriptedModel, host } from 'chat-turn-machine/testing';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import initSqlJs from 'sql.js';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import * as vscode from 'vscode';
import manifest from '../package.json';
import { activate } from '../src/extension';

const { Database } = await initSqlJs();
const RAISE = 'UPDATE birds\nSET seen = seen + 1';
const ASK = { call: 'ask_which_table' };
const read = (sql) => ({ call: 'sqlite_read', input: { sql } });
const write = (sql) => ({ call: 'sqlite_write', input: { sql } });
/** A model that makes these calls, and then repeats the last result. */
const modelFor = (...calls) =>
  createScriptedModel(({ lines }, index) => calls[index] ?? lines.at(-1).split('[result] ')[1]);
const chatWith = (model, history) =>
  createConversation(host.handlerOf('sqlite-chat.sqlite'), { model, history });

let folder, file, other, original, context;
const readSeen = (path = file) =>
  new Database(readFileSync(path)).exec('SELECT seen FROM birds')[0].values[0][0];
const expectUnchanged = () => expect(readFileSync(file).equals(original)).toBe(true);

function useOtherFile() {
  writeFileSync(other, original);
  host.configure({ 'sqlite-chat.database': other });
}

function start() {
  host.contribute(manifest);
  host.openFolder(folder);
  activate(context);
}

function openView(model) {
  host.addModel(model);
  return host.openView('sqlite-chat.view');
}

function reload(model) {
  host.reset();
  start();
  return openView(model);
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'sqlite-chat-'));
  [file, other] = [join(folder, 'data.sqlite'), join(folder, 'other.sqlite')];
  original = new Database()
    .run("CREATE TABLE birds (name PRIMARY KEY, seen); INSERT INTO birds VALUES ('Heron', 3)")
    .run('CREATE TABLE nests (bird REFERENCES birds)')
    .export();
  writeFileSync(file, original);
  context = host.createContext();
  start();
});

afterEach(() => {
  host.reset();
  rmSync(folder, { recursive: true });
});

describe('a read', () => {
  const answer = async (sql) => (await chatWith(modelFor(read(sql))).send('Look')).text;

  it('gives the rows, to a model that knows the tables', async () => {
    const model = modelFor(read('SELECT * FROM birds;\n'));
    const { text } = await chatWith(model).send('Which birds?');
    expect(JSON.parse(text)).toEqual({
      columns: ['name', 'seen'],
      rows: [['Heron', 3]],
      hasMoreRows: false,
    });
    expect(model.requests[0].text).toContain('["birds","nests"]');
  });

  it('keeps every digit of a large integer, and names a blob', async () => {
    const { rows } = JSON.parse(await answer("SELECT 9007199254740993, x'0102', 1.5, NULL"));
    expect(rows).toEqual([['9007199254740993', '(a blob of 2 bytes)', 1.5, null]]);
  });

  it.each([
    ['DELETE FROM birds', 'readonly database'],
    ['WITH x AS (SELECT 1) DELETE FROM birds RETURNING name', 'readonly database'],
    ['SELECT 1; DROP TABLE birds', 'only one statement'],
    ['PRAGMA query_only = OFF; DELETE FROM birds', 'only one statement'],
  ])('cannot write with %s', async (sql, error) => {
    expect(await answer(sql)).toContain(error);
    expectUnchanged();
  });

  it('ends, even if its query never does', async () => {
    const endless = 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
    expect(await answer(`${endless} SELECT count(*) FROM n`)).toContain('timed out');
    const { rows, hasMoreRows } = JSON.parse(await answer(`${endless} SELECT i FROM n`));
    expect([rows.length, hasMoreRows]).toEqual([200, true]);
  });
});

describe('the view', () => {
  it('has a welcome, with questions to start from', async () => {
    const shown = await openView(createScriptedModel(['Two tables.']));
    expect(shown.welcome).toContain('Type `#` to name a table');
    await shown.click('What is in this database?');
    expect(shown.turns[0].text).toBe('Two tables.');
  });

  it('completes a table after #, and sends the model its columns', async () => {
    const model = createScriptedModel(['A name and a count.']);
    const shown = await openView(model);
    await shown.mention('birds');
    await shown.send(`${shown.draft}has what?`);
    expect(shown.turns[0].attachments).toEqual(['birds']);
    expect(model.requests[0].text).toContain('CREATE TABLE birds (name PRIMARY KEY, seen)');
  });

  it('asks which table is meant, and takes any answer after a reload', async () => {
    const shown = await openView(modelFor(ASK));
    await shown.send('Count the rows');
    expect(shown.turns[0].text).toContain('Which table do you mean?');
    expect(shown.buttons).toEqual(expect.arrayContaining(['birds', 'nests']));
    const reloaded = await reload(modelFor());
    await reloaded.send('The first one');
    expect(reloaded.turns[1].text).toBe('The user said: The first one');
  });
});

describe('Run, on a block of SQL', () => {
  /** Gives the view, and the dialogs, of which the first is answered by `answer`. */
  async function run(sql, answer = () => undefined) {
    const shown = await openView(createScriptedModel([`\`\`\`sql\n${sql}\n\`\`\``]));
    const dialogs = [];
    host.answerDialogs((dialog) => (dialogs.push(dialog) === 1 ? answer() : undefined));
    await shown.send('Write me some SQL');
    await shown.click('Run');
    return { shown, dialogs };
  }

  it('opens the rows of a query, unasked', async () => {
    expect((await run('SELECT * FROM birds;')).dialogs).toEqual([]);
    const { document } = vscode.window.activeTextEditor;
    expect(JSON.parse(document.getText()).rows).toEqual([['Heron', 3]]);
  });

  it.each([RAISE, `SELECT 1; ${RAISE}`])('asks before %j, and takes a no', async (sql) => {
    const { shown, dialogs } = await run(sql);
    expect(dialogs.map(({ detail }) => detail)).toEqual([`-- ${file}\n${sql}`]);
    expect(shown.notice).toBe(undefined);
    expectUnchanged();
  });

  it('writes on Allow, and says so', async () => {
    expect((await run(RAISE, () => 'Allow')).dialogs[1].message).toBe('The SQL has run.');
    expect(readSeen()).toBe(4);
  });

  it('asks again if the setting has changed meanwhile', async () => {
    const { dialogs } = await run(RAISE, () => (useOtherFile(), 'Allow'));
    expect(dialogs[1].detail).toContain(other);
    expect([readSeen(), readSeen(other)]).toEqual([3, 3]);
  });

  it('shows an error of the SQL', async () => {
    expect((await run('SELECT * FROM owls')).shown.notice).toBe('no such table: owls');
  });
});

describe('a write', () => {
  async function askFor(sql) {
    const shown = await openView(modelFor(write(sql)));
    await shown.send('Change it');
    return shown;
  }
  async function allow(sql) {
    const shown = await askFor(sql);
    await shown.click('Allow');
    return shown.turns[0].calls[0];
  }

  it('is shown as SQL with its file, and runs once on Allow, even if that is retried', async () => {
    expect((await askFor(RAISE)).turns[0].calls).toMatchObject([
      { status: 'waiting', input: `\`\`\`sql\n-- ${file}\n${RAISE}\n\`\`\`` },
    ]);
    expectUnchanged();
    await (await reload(modelFor())).click('Allow');
    const shown = await reload(modelFor());
    await shown.click('Retry');
    expect(shown.turns).toMatchObject([{ text: '{"changedRows":1}', calls: [{ status: 'ok' }] }]);
    expect(readSeen()).toBe(4);
  });

  it('asks again, naming the other file, if the setting changes while it waits', async () => {
    const shown = await askFor(RAISE);
    useOtherFile();
    await shown.click('Allow');
    expect(shown.turns[0].calls).toMatchObject([
      { status: 'waiting', input: expect.stringContaining(other) },
    ]);
    expect([readSeen(), readSeen(other)]).toEqual([3, 3]);
    await shown.click('Allow');
    expect([readSeen(), readSeen(other)]).toEqual([3, 4]);
  });

  it('does not run after Skip, whose reason the model gets', async () => {
    const shown = await askFor(RAISE);
    await shown.send('Skip: it was a stork');
    expect(shown.turns[0].text).toContain('it was a stork');
    expectUnchanged();
  });

  it.each([
    [`${RAISE}; INSERT INTO nests VALUES ('Dodo')`, 'FOREIGN KEY'],
    [`BEGIN; ${RAISE}`, 'within a transaction'],
  ])('changes nothing if a statement fails, and its card says so: %j', async (sql, error) => {
    expect(await allow(sql)).toMatchObject({
      status: 'error',
      result: expect.stringContaining(error),
    });
    expectUnchanged();
  });

  it('can start from an empty file', async () => {
    writeFileSync(file, '');
    await allow('CREATE TABLE birds (seen); INSERT INTO birds VALUES (1)');
    expect(readSeen()).toBe(1);
  });
});

describe('as a participant', () => {
  it("runs a write once, even if VS Code's Retry sends Allow again", async () => {
    const chat = chatWith(modelFor(write(RAISE)));
    expect((await chat.send('I saw another')).text).toContain(RAISE);
    const history = [...chat.history];
    expect((await chat.send('Allow')).text).toBe('{"changedRows":1}');
    expect((await chatWith(modelFor(), history).send('Allow')).text).toContain('already run');
    expect(readSeen()).toBe(4);
  });

  it('loses no write when two chats write at once', async () => {
    const chats = [1, 2].map(() => chatWith(modelFor(write(RAISE))));
    for (const prompt of ['Change it', 'Allow']) {
      await Promise.all(chats.map((chat) => chat.send(prompt)));
    }
    expect(readSeen()).toBe(5);
  });
});

describe('as a tool', () => {
  async function ask(...answers) {
    const dialogs = [];
    host.addModel(modelFor(ASK, write(RAISE)));
    host.answerDialogs((dialog) => answers[dialogs.push(dialog) - 1]);
    const { content } = await vscode.lm.invokeTool('sqlite_ask', { input: { question: 'Add 1' } });
    return { dialogs, text: content[0].value };
  }

  it('asks both of its questions in dialogs', async () => {
    const { dialogs, text } = await ask('Type an answer…', 'The first one', 'Allow');
    expect(dialogs[1].message).toBe('Which table do you mean?');
    expect(dialogs[2].detail).toBe(`-- ${file}\n${RAISE}`);
    expect(text).toContain('{"changedRows":1}');
    expect(readSeen()).toBe(4);
  });

  it('writes nothing if the approval is dismissed', async () => {
    expect((await ask('birds')).dialogs).toHaveLength(2);
    expectUnchanged();
  });
});

describe('a file that cannot be used', () => {
  it.each([
    ['is missing', () => rmSync(file), 'Set sqlite-chat.database'],
    ['is no database', () => writeFileSync(file, 'Heron, 3\n'.repeat(99)), 'not a database'],
    ['has a write-ahead log', () => writeFileSync(`${file}-wal`, ''), 'Another program'],
  ])('is explained if it %s', async (_what, prepare, error) => {
    prepare();
    await expect(chatWith(modelFor()).send('Which birds?')).rejects.toThrow(error);
  });
});
