import { expect } from 'chai';
import { buildSync } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import manifest from '../../../package.json';
import { createConversation, host } from '../../../src/testing';
import { ROOT } from '../../support/bundle';
import { folderWith, scripted, tool } from '../../support/chat';
import { evaluate } from '../../support/copies';

const ORIGINAL = '@vscode/chat-extension-utils';

/** The source behind one of our import paths. */
function ours(path) {
  const target = manifest.exports[`.${path}`];
  return join(ROOT, (target.default ?? target).replace(/^\.\/dist/, '').replace(/\.js$/, '.ts'));
}

/** The participant, bundled and minified with one library or the other. */
function participant(replace) {
  const originalsTsx = require.resolve('@vscode/prompt-tsx', {
    paths: [require.resolve(ORIGINAL)],
  });
  const source = readFileSync(join(ROOT, 'test/e2e/package/fixtures/participant.tsx'), 'utf8');
  const contents = source
    .replace("'@vscode/prompt-tsx'", JSON.stringify(originalsTsx))
    .replace(/'@vscode\/chat-extension-utils(.*?)'/g, (whole, path) =>
      replace ? JSON.stringify(ours(path)) : whole,
    );
  const stdin = { contents, loader: 'tsx', resolveDir: __dirname };
  const jsx = { jsxFactory: 'vscpp', jsxFragment: 'vscppf' };
  return evaluate(
    buildSync({
      stdin,
      ...jsx,
      bundle: true,
      minify: true,
      platform: 'node',
      external: ['vscode'],
      write: false,
    }),
  );
}

describe('a participant written for the original', () => {
  it('gives the same answers, references and tool runs with both libraries', async () => {
    const file = folderWith({ 'menu.txt': 'fish\nmilk' })('menu.txt');
    const attachments = [file, new vscode.Location(file, new vscode.Range(1, 0, 1, 4))];
    async function talk(replace) {
      const { handler, ran } = participant(replace);
      const find = tool('find');
      host.addTool(find);
      const script = [
        ['Let me see. ', { call: 'find' }],
        [
          { call: 'weigh', input: { thing: 'fish' } },
          { call: 'find', input: { n: 2 } },
        ],
        'Three kilos.',
        'Yes.',
      ];
      const model = scripted(script, { check: replace });
      const chat = createConversation(handler, { model });
      const turns = [
        await chat.send('How heavy?', { attachments, toolReferences: ['find'] }),
        await chat.send('Sure?'),
      ];
      expect(model.requests[3].text)
        .to.include('<persona>\nYou are a cat.\n</persona>')
        .and.include('fish: 3 kg');
      const offers = model.requests.map(({ options }) => [
        options.toolMode,
        options.tools.map(({ name }) => name),
      ]);
      return {
        turns: turns.map(({ text, references }) => ({ text, references })),
        ran,
        runs: find.runs,
        offers,
      };
    }
    const expected = await talk(false);
    expect(expected.turns[0]).to.deep.equal({
      text: 'Let me see. Three kilos. (2 rounds)',
      references: attachments,
    });
    // The one difference is meant: text before and after a call makes two paragraphs.
    expected.turns[0].text = 'Let me see. \n\nThree kilos. (2 rounds)';
    expect(await talk(true)).to.deep.equal(expected);
  });

  it("finds each of the original's exports under the same path", () => {
    const components = ['file-context', 'file-tree', 'history', 'tag', 'tool-call'].map(
      (name) => `/dist/components/${name}`,
    );
    for (const path of [
      '',
      '/dist/index',
      '/dist/chatParticipantHandler',
      '/dist/toolsPrompt',
      ...components,
    ]) {
      const names = Object.keys(require(ORIGINAL + path));
      expect(Object.keys(require(ours(path))), path).to.include.members(names);
    }
  });
});
