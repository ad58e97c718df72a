import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import initSqlJs, { type Database } from 'sql.js';
import * as vscode from 'vscode';
import writeFileAtomic from 'write-file-atomic';

const MAX_ROWS = 200;

/**
 * Runs `use` on a copy in memory, which replaces the file only with `save` and only if nothing
 * threw. Nothing is awaited between reading and saving, so two chats cannot undo each other's work.
 */
async function withDatabase<T>(use: (db: Database) => T, { save = false } = {}): Promise<T> {
  const { Database } = await initSqlJs();
  const settings = vscode.workspace.getConfiguration('sqlite-chat');
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '/';
  const path = resolve(folder, settings.get('database', ''));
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
    const timeout = settings.get<number>('timeoutMs');
    const result: T = runInNewContext('use(db)', { use, db }, { timeout });
    if (save) writeFileAtomic.sync(path, Buffer.from(db.export()));
    return result;
  } finally {
    db.close();
  }
}

export const listTables = () =>
  withDatabase((db) => {
    const [found] = db.exec(
      "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
    );
    return found?.values.map(String) ?? [];
  });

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
