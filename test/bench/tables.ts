// Prints tables as markdown while they are measured, and can put them into docs/performance.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { ROOT } from '../support/bundle';

const PAGE = join(ROOT, 'docs/performance.md');
const TABLE = /^\| (.+?) +\|.*\n(?:\|.*\n)+/gm;

/** The lines of each table, by the first cell of its heading. */
const tables = new Map();
let lines;

export function heading(...cells) {
  console.log();
  tables.set(cells[0], (lines = []));
  row(...cells);
  row(...cells.map(() => '---'));
}

export function row(...cells) {
  lines.push(`| ${cells.join(' | ')} |\n`);
  process.stdout.write(lines.at(-1));
}

/** Replaces each table of the page that starts with the same cell as one that was printed. */
export async function writeTables() {
  const page = readFileSync(PAGE, 'utf8');
  const text = page.replace(TABLE, (old, title) => tables.get(title)?.join('') ?? old);
  writeFileSync(PAGE, await format(text, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
}
