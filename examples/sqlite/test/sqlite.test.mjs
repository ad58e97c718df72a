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

let folder, file, original;
const readSeen = () =>
  new Database(readFileSync(file)).exec('SELECT seen FROM birds')[0].values[0][0];
const expectUnchanged = () => expect(readFileSync(file).equals(original)).toBe(true);

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'sqlite-chat-'));
  file = join(folder, 'data.sqlite');
  original = new Database()
    .run("CREATE TABLE birds (name PRIMARY KEY, seen); INSERT INTO birds VALUES ('Heron', 3)")
    .run('CREATE TABLE nests (bird REFERENCES birds)')
    .export();
  writeFileSync(file, original);
  host.contribute(manifest);
  host.openFolder(folder);
  activate(host.createContext());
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

describe('the question which table is meant', () => {
  it('suggests the tables, and takes any answer after a reload', async () => {
    const chat = chatWith(modelFor(ASK));
    const { text, followups } = await chat.send('Count the rows');
    expect(text).toContain('Which table do you mean?');
    expect(followups.map(({ prompt }) => prompt)).toEqual(['birds', 'nests']);
    const reloaded = chatWith(modelFor(), chat.history);
    expect((await reloaded.send('The first one')).text).toBe('The user said: The first one');
  });
});

describe('a write', () => {
  async function allow(sql) {
    const chat = chatWith(modelFor(write(sql)));
    await chat.send('Change it');
    return (await chat.send('Allow')).text;
  }

  it('is shown as SQL, and runs once on Allow, even if that is retried', async () => {
    const chat = chatWith(modelFor(write(RAISE)));
    expect((await chat.send('I saw another')).text).toContain(`\`\`\`sql\n${RAISE}\n\`\`\``);
    expectUnchanged();
    const history = [...chat.history];
    expect((await chat.send('Allow')).text).toBe('{"changedRows":1}');
    expect((await chatWith(modelFor(), history).send('Allow')).text).toContain('already run');
    expect(readSeen()).toBe(4);
  });

  it('does not run after Skip, whose reason the model gets', async () => {
    const chat = chatWith(modelFor(write(RAISE)));
    await chat.send('I saw another');
    expect((await chat.send('Skip: it was a stork')).text).toContain('it was a stork');
    expectUnchanged();
  });

  it.each([
    [`${RAISE}; INSERT INTO nests VALUES ('Dodo')`, 'FOREIGN KEY'],
    [`BEGIN; ${RAISE}`, 'within a transaction'],
  ])('changes nothing if a statement fails: %j', async (sql, error) => {
    expect(await allow(sql)).toContain(error);
    expectUnchanged();
  });

  it('is not lost when two chats write at once', async () => {
    await Promise.all([allow(RAISE), allow(RAISE)]);
    expect(readSeen()).toBe(5);
  });

  it('can start from an empty file', async () => {
    writeFileSync(file, '');
    await allow('CREATE TABLE birds (seen); INSERT INTO birds VALUES (1)');
    expect(readSeen()).toBe(1);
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
    expect(dialogs[2].detail).toBe(RAISE);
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
