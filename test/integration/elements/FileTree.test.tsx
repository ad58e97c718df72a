import { TextChunk } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { symlinkSync } from 'node:fs';
import * as vscode from 'vscode';
import { FilesContext, FileTree, FileTreeFragment, FileTreeMetadata } from '../../../src';
import { folderWith, prose, rejection } from '../../support/chat';
import { entries, memoryTree, quarter, render } from '../../support/render';

const PROJECT = { src: { 'b.ts': '', lib: { 'c.ts': '' } }, 'a.md': '' };
const fragment = async (props, budget) =>
  (await render(<FileTreeFragment {...props} />, budget)).text;

const pathsOf = (parsed, prefix = '') =>
  parsed.flatMap(({ name, children }) =>
    children ? [`${prefix}${name}/`, ...pathsOf(children, `${prefix}${name}/`)] : prefix + name,
  );
const pathsIn = (tree, prefix = '') =>
  Object.entries(tree).flatMap(([name, node]) =>
    node ? [`${prefix}${name}/`, ...pathsIn(node, `${prefix}${name}/`)] : prefix + name,
  );
const shownPaths = (text) => pathsOf(FileTree.parseText(text));

describe('FileTree', () => {
  it('is fenced and sorted, and its metadata has files and folders', async () => {
    const { text, metadata } = await render(<FileTree root={memoryTree(PROJECT)()} id="mine" />);
    expect(text).to.equal('```\na.md\nsrc/\n\tb.ts\n\tlib/\n\t\tc.ts\n```\n');
    const tree = metadata.get(FileTreeMetadata);
    expect(tree.id).to.equal('mine');
    expect([...tree.uris()].map(({ path }) => path)).to.have.members([
      '/src',
      '/a.md',
      '/src/b.ts',
      '/src/lib',
      '/src/lib/c.ts',
    ]);
    expect([...tree.files()].map(({ path }) => path)).to.have.members([
      '/a.md',
      '/src/b.ts',
      '/src/lib/c.ts',
    ]);
  });

  it('indents a fragment, and leaves out what an async `ignore` returns', async () => {
    const ignore = async (uris) => uris.filter(({ path }) => path.endsWith('lib'));
    expect(await fragment({ root: memoryTree(PROJECT)(), indent: 1, ignore })).to.equal(
      '\ta.md\n\tsrc/\n\t\tb.ts\n',
    );
  });

  it('expands outwards from the focus, which for a file is its folder', async () => {
    const at = memoryTree({
      ...entries(50, (i) => [`top${i}`, '']),
      abc: { other: { x: '' }, deep: { 'f.ts': '', 'g.ts': '' } },
    });
    for (const focus of ['/abc/deep', '/abc/deep/', '/abc/deep/f.ts']) {
      const paths = shownPaths(await fragment({ root: at(), focusOn: at(focus) }, 10));
      expect(paths.slice(0, 4)).to.deep.equal([
        'abc/',
        'abc/deep/',
        'abc/deep/f.ts',
        'abc/deep/g.ts',
      ]);
      expect(paths.join()).not.to.include('top');
    }
  });

  it('refuses a focus outside the root', async () => {
    const at = memoryTree({ r: {}, r2: {} });
    for (const focus of ['/r2', '/r/../r2', '/']) {
      expect(
        (await rejection(fragment({ root: at('/r'), focusOn: at(focus) }))).message,
      ).to.include('must be inside root (/r)');
    }
  });

  it('lists symbolic links without following them, and skips an unreadable folder', async () => {
    const at = folderWith({ 'dir/a': '' });
    symlinkSync(at().fsPath, at('dir/loop').fsPath);
    symlinkSync('nowhere', at('broken').fsPath);
    expect(await fragment({ root: at() })).to.equal('broken\ndir/\n\ta\n\tloop/\n');
    expect(
      await fragment({ root: memoryTree({ locked: new Error('No'), open: { a: '' } })() }),
    ).to.equal('locked/\nopen/\n\ta\n');
  });

  it('works in proportion to what it shows of 100,000 entries', async () => {
    const at = memoryTree(entries(100_000, (i) => [`folder${i}`, {}]));
    let offered = 0;
    const { counts, text } = await render(
      <FileTree root={at()} ignore={(uris) => ((offered += uris.length), [])} />,
      200,
    );
    expect(shownPaths(text).length).to.be.above(50);
    expect([offered < 300, counts < 30, at.reads]).to.deep.equal([true, true, ['/']]);
  });

  it('fills 95% of 100,000 tokens with at most 100 counts, and far fewer nodes than lines', async () => {
    const root = memoryTree(
      entries(200, (i) => [`package-${i}`, entries(500, (j) => [`module-${j}.ts`, ''])]),
    )();
    const { tokenCount, counts, nodes, pruned, text } = await render(
      <FileTree root={root} />,
      100_000,
      countTokens,
    );
    expect(tokenCount).to.be.within(95_000, 100_000);
    expect(counts).to.be.at.most(100);
    expect(nodes).to.be.below(text.split('\n').length / 20);
    expect(pruned).to.equal(0);
  });

  it('loses its deepest entries first under further pruning, and keeps its fences', async () => {
    const tree = entries(20, (i) => [
      `top${i}`,
      entries(5, (j) => [`mid${j}`, entries(10, (k) => [`leaf${k}`, ''])]),
    ]);
    const root = memoryTree(tree)();
    const beside = async (tokens) => {
      const { text } = await render(
        <>
          <FileTree root={root} priority={1} />
          <TextChunk priority={2}>{'abc '.repeat(tokens)}</TextChunk>
        </>,
        6000,
      );
      const paths = shownPaths(text);
      expect(pathsIn(tree)).to.include.members(paths);
      return [/^top\d+\/$/, /mid\d\/$/, /leaf/].map(
        (kind) => paths.filter((path) => kind.test(path)).length,
      );
    };
    const [light, heavy] = [await beside(5000), await beside(5900)];
    expect(light.slice(0, 2)).to.deep.equal([20, 100]);
    expect(light[2]).to.be.within(200, 400);
    expect([heavy[0], heavy[1] < 100, heavy[2]]).to.deep.equal([20, true, 0]);
  });

  it('leaves a later sibling exactly what it did not use', async () => {
    const root = memoryTree(entries(300, (i) => [`file-number-${i}`, '']))();
    const { pruned, tokenCount } = await render(
      <>
        <FileTree root={root} flexGrow={2} />
        <FilesContext files={{ value: prose(50_000) }} flexGrow={1} />
      </>,
      3000,
    );
    expect([pruned, tokenCount > 2850]).to.deep.equal([0, true]);
  });

  const name = fc
    .oneof(
      fc.stringMatching(/^[a-z][a-z.\d]{0,8}$/),
      fc.string({
        unit: fc.constantFrom(...' -*|`"#\\\n\t├─│+.~a漢←<…'),
        minLength: 1,
        maxLength: 5,
      }),
    )
    .filter((text) => !/^\.\.?$/.test(text));
  const tree = fc.letrec((tie) => ({
    folder: fc.dictionary(name, fc.oneof({ maxDepth: 3 }, fc.constant(''), tie('folder')), {
      maxKeys: 8,
      noNullPrototype: true,
    }),
  })).folder;
  const runs = { seed: 5, numRuns: Number(process.env.RUNS ?? 150) };

  it('parses back as the tree that it shows, whatever the names', async () => {
    await fc.assert(
      fc.asyncProperty(tree, async (files) => {
        const { text } = await render(<FileTree root={memoryTree(files)()} />);
        expect(shownPaths(text)).to.have.members(pathsIn(files));
      }),
      runs,
    );
  });

  it('never exceeds its budget, and never shows less for more', async () => {
    await fc.assert(
      fc.asyncProperty(
        tree,
        fc.nat(300),
        fc.nat(20),
        fc.constantFrom(quarter, countTokens),
        async (files, budget, more, count) => {
          const root = memoryTree(files)();
          const [small, large] = [
            await render(<FileTreeFragment root={root} />, budget, count),
            await render(<FileTreeFragment root={root} />, budget + more, count),
          ];
          expect([small.pruned, large.pruned]).to.deep.equal([0, 0]);
          expect(shownPaths(large.text)).to.include.members(shownPaths(small.text));
          const fenced = await render(<FileTree root={root} />, budget, count);
          expect(fenced.text).to.match(/^(```\n[^]+\n```\n)?$/);
        },
      ),
      runs,
    );
  });
});

describe('parsing a tree', () => {
  for (const [style, text] of Object.entries({
    tabs: 'src/\n\tb.ts\n\tlib/\n\t\tc.ts\na.md',
    'spaces and CRLF': '  src/\r\n    b.ts\r\n    lib/\r\n      c.ts\r\n\r\n  a.md\r\n',
    'a fence in prose':
      'Here it is:\n```text\nsrc/\n  b.ts\n  lib/\n    c.ts\na.md\n```\nAnything else?',
    'box lines and comments':
      '.\n├── src\n│   ├── b.ts   # the entry\n│   └── lib/\n│       ├── c.ts\n│       └── ...\n└── a.md',
    'ASCII lines': '|-- src/\n|   |-- b.ts\n|   `-- lib/\n|       `-- c.ts\n`-- a.md',
    bullets: '- src/\n  - b.ts\n  - lib/\n    - c.ts\n- a.md',
  })) {
    it(`reads one written with ${style}`, () => {
      expect(FileTree.parseText(text)).to.deep.equal([
        {
          name: 'src',
          children: [{ name: 'b.ts' }, { name: 'lib', children: [{ name: 'c.ts' }] }],
        },
        { name: 'a.md' },
      ]);
    });
  }

  it('gives URIs that never leave the root', () => {
    const parsed = FileTree.parseUris(
      vscode.Uri.file('/r'),
      '../../x\n..\\y\n../\n  z\n/etc/passwd\na/\n  ../../b\n  c',
    );
    const flat = (all) => all.flatMap(({ uri, children = [] }) => [uri.path, ...flat(children)]);
    expect(flat(parsed)).to.deep.equal(['/r/etc/passwd', '/r/a', '/r/a/c']);
  });
});
