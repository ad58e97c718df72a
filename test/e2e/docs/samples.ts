import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT } from '../../support/bundle';

export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name.replaceAll('\\', '/')}`),
];

export const read = (page) => readFileSync(join(ROOT, page), 'utf8');

export const FOLDER = join(ROOT, 'test/e2e/docs/generated');
rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);

/**
 * Every TypeScript block of the manual as a file, with the `text` block after it as its output.
 * The tutorial's blocks import each other, so they are not among them.
 */
export const SAMPLES = PAGES.filter((page) => page !== 'docs/tutorial.md').flatMap((page) => {
  const blocks = [...read(page).matchAll(/^(`{3,})(\w+)\n([^]*?)\n\1$/gm)];
  return blocks.flatMap(([, , language, code], index) => {
    if (!/^tsx?$/.test(language)) return [];
    const file = join(FOLDER, `${basename(page, '.md')}-${index}.${language}`);
    writeFileSync(file, `${code}\nexport {};\n`);
    const [, , nextLanguage, output] = blocks[index + 1] ?? [];
    return { page, code, file, output: nextLanguage === 'text' ? output : undefined };
  });
});

/** What a sample exports under a name. */
export const sample = (name) =>
  require(
    SAMPLES.find(({ code }) => new RegExp(`export (async )?[\\w*]+ ${name}\\b`).test(code)).file,
  )[name];
