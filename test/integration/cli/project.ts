import { expect } from 'chai';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../../../src/cli/runCli';
import { ROOT } from '../../support/bundle';
import { folderWith } from '../../support/chat';
import { readFolder } from '../../support/cli';

export const toJson = (value, indent = 2) => `${JSON.stringify(value, null, indent)}\n`;

/** An extension's folder, in which commands are run. A file that is a plain object is JSON. */
export function createProject(files, { installed = ['typescript'] } = {}) {
  const contents = Object.entries(files).map(([name, content]) => [
    name,
    content.constructor === Object ? toJson(content) : content,
  ]);
  const at = folderWith(Object.fromEntries(contents));
  const folder = at().fsPath;
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  for (const name of installed) {
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  }
  const read = (name) => readFileSync(at(name).fsPath, 'utf8');
  return {
    folder,
    read,
    write: (name, text) => writeFileSync(at(name).fsPath, text),
    path: (name) => at(name).fsPath,
    manifest: () => JSON.parse(read('package.json').replace(/^\uFEFF/, '')),
    async run(...args) {
      const { code, stdout, stderr } = await runCli(args, folder);
      expect([code, stderr]).to.deep.equal([0, '']);
      return stdout;
    },
    /** Expects one line of error that holds a text, the exit code 1, and no file changed. */
    async fails(args, text) {
      const before = readFolder(folder);
      const { code, stdout, stderr } = await runCli(args, folder);
      expect(stderr)
        .to.match(/^error: .+\n$/)
        .and.include(text);
      expect(code).to.equal(1);
      expect(readFolder(folder)).to.deep.equal(before);
      return stdout;
    },
  };
}
