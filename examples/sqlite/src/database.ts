import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import initSqlJs, { type Database } from 'sql.js';
import * as vscode from 'vscode';
import writeFileAtomic from 'write-file-atomic';

const MAX_ROWS = 200;

const getSettings = () => vscode.workspace.getConfiguration('sqlite-chat');

export function getPath(): string {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '/';
  return resolve(folder, getSettings().get('database', ''));
}

/**
 * Runs `use` on a copy in memory, which replaces the file only with `save` and only if nothing
 * threw. Nothing is awaited between reading and saving, so two chats cannot undo each other's work.
 */
async function withDatabase<T>(use: (db: Database) => T, { save = false } = {}): Promise<T> {
  const path = getPath();
  const { Database } = await initSqlJs();
  if (!existsSync(path)) {
    throw new Error(vscode.l10n.t('There is no {0}. Set sqlite-chat.database.', path));
  }
  // With either of these beside it, the file alone is not the whole database.
  if (['-wal', '-journal'].some((suffix) => existsSync(realpathSync(path) + suffix))) {
    throw new Error(vscode.l10n.t('Another program is using {0}. Close it there first.', path));
  }
  const db = new Database(readFileSync(path));
  try {
    // SQLite blocks the thread, so no timer could stop a query that never ends.
    const timeout = getSettings().get<number>('timeoutMs');
    const result: T = runInNewContext('use(db)', { use, db }, { timeout });
    if (save) writeFileAtomic.sync(path, Buffer.from(db.export()));
    return result;
  } finally {
    db.close();
  }
}

/** The name and the CREATE statement of each table and view. */
export const readSchema = () =>
  withDatabase((db) => {
    const [found] = db.exec(
      "SELECT name, sql FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
    );
    return found?.values.map(([name, sql]) => ({ name: `${name}`, sql: `${sql}` })) ?? [];
  });

export const listTables = async () => (await readSchema()).map(({ name }) => name);

/** The copy is never saved. `query_only` makes a write fail, so no model believes that it worked. */
export const read = (sql: string) =>
  withDatabase((db) => {
    const statement = db.run('PRAGMA query_only = ON').prepare(sql);
    if (sql.slice(statement.getSQL().length).trim()) throw new Error('Give only one statement.');
    const rows = [];
    while (rows.length < MAX_ROWS && statement.step()) {
      // @ts-expect-error The types lack this option, without which large integers lose digits.
      rows.push(statement.get(null, { useBigInt: true }).map(toJsonValue));
    }
    const hasMoreRows = rows.length === MAX_ROWS && statement.step();
    return { columns: statement.getColumnNames(), rows, hasMoreRows };
  });

/** Whether `read` failed because the SQL is more than one query. */
export const needsWrite = (error: unknown) =>
  /readonly database|only one statement/.test(`${error}`);

function toJsonValue(value: unknown): unknown {
  if (value instanceof Uint8Array) return `(a blob of ${value.length} bytes)`;
  if (typeof value !== 'bigint') return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** Runs the statements as one transaction. */
export const write = (sql: string) =>
  withDatabase(
    (db) => {
      db.run('PRAGMA foreign_keys = ON; BEGIN').run(sql).run('COMMIT');
      return { changedRows: db.exec('SELECT total_changes()')[0]?.values[0]?.[0] };
    },
    { save: true },
  );
