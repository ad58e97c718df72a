import * as original from '@vscode/chat-extension-utils';
import * as ownTsx from '@vscode/prompt-tsx';
import { expect } from 'chai';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import * as vscode from 'vscode';
import * as ours from '../../../src';
import { host } from '../../../src/testing';
import { result, scripted } from '../../support/chat';
import { answered, asked } from '../../support/history';
import { memoryTree, quarter } from '../../support/render';

const originalTsx = require(
  require.resolve('@vscode/prompt-tsx', {
    paths: [require.resolve('@vscode/chat-extension-utils')],
  }),
);

/** Renders with prompt-tsx's own `renderPrompt`, as an author with no turn would. */
async function rendered(library, tsx, make, budget = 10_000, model = scripted([])) {
  class Root extends tsx.PromptElement {
    render = () => make({ ...library, UserMessage: tsx.UserMessage, TextChunk: tsx.TextChunk });
  }
  const { messages } = await tsx.renderPrompt(Root, {}, { modelMaxPromptTokens: budget }, model);
  const textOf = (parts) =>
    parts.map((part) => part.value ?? `${part.callId}: ${textOf(part.content)}`).join('');
  return messages.map(({ role, content }) => `${role} ${textOf(content)}`);
}

const at = (path) => vscode.Uri.from({ scheme: 'mem', path: `/project${path}`.replace(/\/$/, '') });
const range = new vscode.Range(1, 0, 2, 0);
const history = () => [
  asked('Q1'),
  answered([
    'See ',
    new vscode.ChatResponseAnchorPart(vscode.Uri.file('/a'), 'a'),
    new vscode.ChatResponseAnchorPart(new vscode.Location(at('/b'), range)),
  ]),
  asked('Q2'),
  answered('A2'),
];
const call = new vscode.LanguageModelToolCallPart('c1', 'ls', {});

const TEXT = {
  FilesContext: ({ FilesContext, UserMessage }) => (
    <UserMessage>
      Files:
      <FilesContext
        files={[
          { value: at('/a.md') },
          { value: at('/a.md'), range, expand: false },
          { value: new vscode.Location(at('/a.md'), range) },
          { value: 'text', label: 'Note' },
          { value: host.openEditor(at('/c'), 'x\ny') },
        ]}
      />
      End
    </UserMessage>
  ),
  FileTree: ({ FileTree, UserMessage }) => (
    <UserMessage>
      Tree:
      <br />
      <FileTree
        root={at('/')}
        focusOn={at('/src')}
        ignore={(uris) => uris.filter(({ path }) => path.endsWith('log'))}
      />
      End
    </UserMessage>
  ),
  FileTreeFragment: ({ FileTreeFragment, UserMessage }) => (
    <UserMessage>
      root/
      <FileTreeFragment root={at('/')} indent={1} />
      End
    </UserMessage>
  ),
  Tag: ({ Tag, UserMessage }) => (
    <UserMessage>
      Before
      <Tag name="a">
        One
        <br />
        two<Tag name="b">three</Tag>
      </Tag>
      After
    </UserMessage>
  ),
};
const MESSAGES = {
  History: ({ History }) => <History history={history()} newer={2} older={1} passPriority />,
  HistoryMessages: ({ HistoryMessages }) => <HistoryMessages history={history()} />,
  ToolCall: ({ ToolCall }) => <ToolCall call={call} invocationToken={undefined} />,
};

describe('beside the original, on ordinary input', () => {
  beforeEach(() => {
    memoryTree({
      project: {
        src: { 'b.ts': '', 'Z.ts': '', lib: { 'c.ts': '' } },
        'a.md': 'one\n  two\nthree\nfour\n',
        'x.log': '',
      },
    });
    host.addTool({ name: 'ls', invoke: () => result('a\n  b') });
  });

  for (const [name, make] of Object.entries({ ...TEXT, ...MESSAGES })) {
    it(`${name} gives the same text`, async () => {
      const expected = await rendered(original, originalTsx, make);
      expect(expected).not.to.be.empty;
      expect(await rendered(ours, ownTsx, make)).to.deep.equal(expected);
    });
  }

  it('FileTree shows no fewer entries on a small budget', async () => {
    const folder = (count, name) =>
      Object.fromEntries(Array.from({ length: count }, (_, i) => [`${name}${i}.ts`, '']));
    memoryTree({
      project: { src: folder(12, 'module'), test: folder(9, 't'), ...folder(5, 'readme') },
    });
    const make = ({ FileTree, UserMessage }) => (
      <UserMessage>
        <FileTree root={at('/')} />
      </UserMessage>
    );
    const fewer = [];
    let compared = 0;
    for (const count of [countTokens, quarter]) {
      const model = {
        ...scripted([]),
        countTokens: async (input) =>
          count(input.content?.map((part) => part.value).join('') ?? input),
      };
      for (let budget = 10; budget <= 130; budget++) {
        const [theirs] = await rendered(original, originalTsx, make, budget, model);
        const [own] = await rendered(ours, ownTsx, make, budget, model);
        // The original may prune a fence, and 0.3 trims the line break after the last one.
        const whole = `${theirs.slice(2)}\n`;
        if (!/^```\n[^]*```\n$/.test(whole) || count(whole) > budget) continue;
        compared++;
        if (own.split('\n').length < whole.split('\n').length) fewer.push([budget, own, whole]);
      }
    }
    expect(fewer).to.deep.equal([]);
    expect(compared).to.be.above(100);
  });

  it('parseText gives the same tree', () => {
    const text = 'src/\n  a.ts\n  empty/\n  lib\n    b.ts\nc.md\n';
    expect(ours.FileTree.parseText(text)).to.deep.equal(original.FileTree.parseText(text));
  });

  for (const [name, make] of Object.entries({ ...TEXT, ...MESSAGES })) {
    it(`${name} also works in the renderPrompt of the author's prompt-tsx 0.3`, async () => {
      expect(await rendered(ours, originalTsx, make)).to.deep.equal(
        await rendered(original, originalTsx, make),
      );
    });
  }
});
