import { expect } from 'chai';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ROOT } from '../support/bundle';

const files = ['src', 'machines'].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((path) => /(?<!\.generated)\.tsx?$/.test(path))
    .map((path) => join(ROOT, folder, path)),
);

function readImports(file) {
  const imports = readFileSync(file, 'utf8').matchAll(/(?:from |import\(|require\()'(\.[^']*)'/g);
  return [...imports].flatMap(([, path]) =>
    ['.ts', '.tsx', '/index.ts'].map((end) => join(dirname(file), path + end)).filter(existsSync),
  );
}

describe('the source', () => {
  // ESLint's rule for this overlooks imports of types.
  it('has no files that import each other in a circle, not even for types', () => {
    const [done, circles] = [new Set(), []];
    const visit = (file, path) => {
      if (path.includes(file)) {
        circles.push(
          path
            .slice(path.indexOf(file))
            .map((one) => relative(ROOT, one))
            .join(' → '),
        );
      } else if (!done.has(file)) {
        for (const next of readImports(file)) visit(next, [...path, file]);
        done.add(file);
      }
    };
    for (const file of files) visit(file, []);
    expect(done.size).to.be.above(100);
    expect(circles).to.deep.equal([]);
  });
});
