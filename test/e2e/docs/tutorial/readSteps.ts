import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../support/bundle';

/**
 * The tutorial's sections, each with what a reader does in it: the lines of `sh` blocks are commands,
 * and any other block is the file that the sentence before it names.
 */
export function readSteps() {
  const page = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8');
  return page
    .split(/^## /m)
    .slice(1)
    .map((section) => {
      const blocks = section.matchAll(/(?:`([^`\n]+)`:\n\n)?^```(\w+)\n([^]*?)^```$/gm);
      const actions = [...blocks].flatMap(([, path, language, text]) => {
        if (language !== 'sh') {
          if (!path) throw new Error(`The tutorial doesn't say which file this is:\n${text}`);
          return { path, text };
        }
        return text
          .trim()
          .split('\n')
          .map((command) => ({ command }));
      });
      return { title: section.split('\n')[0], actions };
    });
}
