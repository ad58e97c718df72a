import * as originalPrompt from '@vscode/chat-extension-utils/dist/toolsPrompt';
import * as ownTsx from '@vscode/prompt-tsx';
import { expect } from 'chai';
import * as vscode from 'vscode';
import { FilesContext, History, HistoryMessages, ToolCall, ToolResultMetadata } from '../../../src';
import { ToolUserPrompt } from '../../../src/compat/toolsPrompt';
import { host } from '../../../src/testing';
import { chatWith, folderWith, PNG, prose, result, scripted, tool } from '../../support/chat';
import { copyOf } from '../../support/copies';
import { answered, asked } from '../../support/history';

const COPIES = {
  "the library's own prompt-tsx": () => ownTsx,
  "an author's prompt-tsx 0.3": () => copyOf('prompt-tsx-0.3'),
  "an author's prompt-tsx 0.3, minified": () => copyOf('prompt-tsx-0.3', true),
  "an author's prompt-tsx 0.4, minified": () => copyOf('@vscode/prompt-tsx', true),
};

const describePart = (part) =>
  part.value ??
  (part.content
    ? `[${part.callId}: ${part.content.map(describePart).join('')}]`
    : `[${part.callId} calls ${part.name}]`);

async function renderIn(tsx, piece, budget = 10_000) {
  class Root extends tsx.PromptElement {
    render = () => piece;
  }
  const model = { ...scripted([]), countTokens: async (input) => tokensIn(input) };
  const done = await tsx.renderPrompt(Root, {}, { modelMaxPromptTokens: budget }, model);
  const lines = done.messages.map(
    ({ role, content }) =>
      `${role === 1 ? 'user' : 'assistant'}: ${content.map(describePart).join('')}`,
  );
  return { ...done, lines };
}

const tokensIn = (input) =>
  Math.ceil((input.content?.map(describePart).join('') ?? input).length / 4);
const callTo = (name, id = 'c1') => new vscode.LanguageModelToolCallPart(id, name, {});

for (const [name, load] of Object.entries(COPIES)) {
  describe(`in the renderPrompt of ${name}`, () => {
    let tsx;
    before(() => (tsx = load()));

    it('History replays calls, and pruning never parts one from its result', async () => {
      const chat = chatWith([{ call: 'ls', id: 'a' }, 'One.'], { tools: [tool('ls')] });
      await chat.send('Q1');
      const piece = () => (
        <History history={chat.history} newer={2} older={1} passPriority replayToolCalls />
      );
      const whole = [
        'user: Q1',
        'assistant: [past_a calls ls]',
        'user: [past_a: ls result]',
        'assistant: One.',
      ];
      const seen = new Set();
      for (let budget = 0; budget < 30; budget++) {
        seen.add((await renderIn(tsx, piece(), budget)).lines.join('|'));
      }
      expect([...seen]).to.deep.equal(['', whole.slice(1).join('|'), whole.join('|')]);
    });

    it("History takes that copy's messages from renderTurn", async () => {
      const renderTurn = ({ prompt }) => <tsx.UserMessage>{`I said ${prompt}`}</tsx.UserMessage>;
      const piece = <HistoryMessages history={[asked('Hi')]} renderTurn={renderTurn} />;
      expect((await renderIn(tsx, piece)).lines).to.deep.equal(['user: I said Hi']);
    });

    it('History tells a growing sibling how much room is left', async () => {
      const piece = (
        <>
          <HistoryMessages history={[asked(prose(800)), answered(prose(800))]} priority={1} />
          <tsx.UserMessage flexGrow={1}>
            <FilesContext files={{ value: prose(9000) }} />
          </tsx.UserMessage>
        </>
      );
      const { lines, tokenCount } = await renderIn(tsx, piece, 600);
      expect(lines).to.have.length(3);
      expect(tokenCount).to.be.within(550, 600);
    });

    it('ToolCall answers its call, and gives the result as metadata', async () => {
      const returned = result('Files');
      host.addTool({ name: 'ls', invoke: () => returned });
      const { lines, metadata } = await renderIn(tsx, <ToolCall call={callTo('ls')} />);
      expect(lines).to.deep.equal(['user: [c1: Files]']);
      expect(metadata.get(ToolResultMetadata)).to.include({ toolCallId: 'c1', result: returned });
    });

    it("ToolCall keeps a result's image, or says that 0.3 cannot", async () => {
      const picture = result('Look', new vscode.LanguageModelDataPart(PNG, 'image/png'));
      const tokenizer = {
        mode: tsx.OutputMode?.Raw,
        tokenLength: () => 0,
        countMessageTokens: () => 0,
      };
      const props = { call: callTo('ls'), result: picture };
      const renderer = new tsx.PromptRenderer(
        { modelMaxPromptTokens: 9000 },
        ToolCall,
        props,
        tokenizer,
      );
      const [{ content }] = (await renderer.render()).messages;
      if (name.includes('0.3')) expect(content).to.match(/^Look\n\[An image was left out/);
      else expect(content[1].imageUrl.url).to.match(/^data:image\/png/);
    });

    it('ToolUserPrompt gives a whole prompt, and runs only the calls with no result', async () => {
      const [adHoc, registered] = [tool('weigh'), tool('find')];
      host.addTool(registered);
      const file = folderWith({ 'menu.txt': 'fish' })('menu.txt');
      const toolCalls = [
        callTo('find', 'a'),
        callTo('find', 'b'),
        callTo('weigh', 'c'),
        callTo('gone', 'd'),
      ];
      const props = {
        request: { prompt: 'How heavy?', references: [{ id: 'file', value: file }] },
        context: { history: [asked('Q1'), answered('A1')] },
        libUserPrompt: 'You are a cat.',
        toolCallRounds: [{ response: 'Let me see.', toolCalls }],
        toolCallResults: { a: result('Known') },
        tools: [adHoc],
      };
      const { lines, metadata, references } = await renderIn(tsx, <ToolUserPrompt {...props} />);
      expect(lines.slice(1, -1)).to.deep.equal([
        'user: Q1',
        'assistant: A1',
        `user: <context>\n# ${file.fsPath}\n\`\`\`\nfish\n\`\`\`\n</context>`,
        'user: You are a cat.',
        'user: How heavy?',
        'assistant: Let me see.[a calls find][b calls find][c calls weigh][d calls gone]',
        'user: [a: Known]',
        'user: [b: find result]',
        'user: [c: weigh result]',
        'user: [d: Tool not found]',
      ]);
      expect([adHoc.runs.length, registered.runs.length, references.length]).to.deep.equal([
        1, 1, 1,
      ]);
      const ids = metadata.getAll(ToolResultMetadata).map(({ toolCallId }) => toolCallId);
      expect(ids).to.deep.equal(['a', 'b', 'c']);
    });

    it('leaves no mark on its classes', async () => {
      await renderIn(tsx, <HistoryMessages history={[asked('Hi')]} />);
      expect(Object.getOwnPropertySymbols(tsx.PromptElement)).to.deep.equal([]);
    });
  });
}

describe('ToolUserPrompt', () => {
  it("gives the original's messages, but for the words of its first and last", async () => {
    const tsx = require(
      require.resolve('@vscode/prompt-tsx', {
        paths: [require.resolve('@vscode/chat-extension-utils')],
      }),
    );
    class Persona extends tsx.PromptElement {
      render = () => <tsx.UserMessage>{this.props.text}</tsx.UserMessage>;
    }
    const props = {
      request: { prompt: 'How heavy?', references: [] },
      context: { history: [asked('Q1'), answered('A1')] },
      libUserPrompt: { promptElement: Persona, props: { text: 'Purr.' } },
      toolCallRounds: [{ response: '', toolCalls: [callTo('weigh')] }],
      toolCallResults: {},
      tools: [tool('weigh')],
    };
    const linesOf = async (Prompt) =>
      (await renderIn(tsx, <Prompt {...props} />)).lines.slice(1, -1);
    const expected = await linesOf(originalPrompt.ToolUserPrompt);
    expect(expected).to.have.length(6);
    expect(await linesOf(ToolUserPrompt)).to.deep.equal(expected);
  });
});
