import { AssistantMessage, TextChunk, UserMessage } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import fc from 'fast-check';
import * as vscode from 'vscode';
import {
  FilesContext,
  History,
  HistoryMessages,
  Tag,
  ToolCall,
  ToolResultMetadata,
} from '../../../src';
import { host } from '../../../src/testing';
import { chatWith, prose, rejection, result, tool } from '../../support/chat';
import { answered, asked } from '../../support/history';
import { render, renderMessages } from '../../support/render';

describe('Tag', () => {
  it('has both ends with some content, or nothing, at any budget', async () => {
    const piece = fc.oneof(
      fc.lorem(),
      fc.constantFrom('', ' '),
      fc
        .tuple(fc.lorem(), fc.nat(5))
        .map(([text, priority]) => <TextChunk priority={priority}>{text}</TextChunk>),
      fc.lorem().map((text) => <Tag name="inner">{text}</Tag>),
      fc.constant(<FilesContext files={{ value: prose(400) }} flexGrow={1} />),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(piece, { maxLength: 5 }), fc.nat(80), async (children, budget) => {
        const { text, tokenCount } = await render(<Tag name="a">{children}</Tag>, budget);
        expect(text).to.match(/^(<a>\n[^]*\S[^]*<\/a>)?$/);
        expect(text.split('<inner>').length).to.equal(text.split('</inner>').length);
        expect(tokenCount).to.be.at.most(budget);
      }),
      { seed: 6, numRuns: Number(process.env.RUNS ?? 400) },
    );
  });

  it('never shows less for more budget', async () => {
    const chunks = fc.array(fc.tuple(fc.lorem(), fc.nat(5)), { maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(chunks, fc.nat(80), fc.nat(20), async (all, budget, more) => {
        const tag = () => (
          <Tag name="a">
            {all.map(([text, priority], i) => (
              <TextChunk priority={priority}>{`${i} ${text}`}</TextChunk>
            ))}
          </Tag>
        );
        const linesAt = async (tokens) =>
          (await render(tag(), tokens)).text.split('\n').filter(Boolean);
        expect(await linesAt(budget + more)).to.include.members(await linesAt(budget));
      }),
      { seed: 9, numRuns: Number(process.env.RUNS ?? 200) },
    );
  });

  it('is nothing when it is empty, and leaves its siblings alone', async () => {
    expect(
      (
        await render(
          <>
            Before
            <Tag name="a" />
            <Tag name="b">Text</Tag>
          </>,
        )
      ).text,
    ).to.equal('Before\n<b>\nText\n</b>');
  });

  it('refuses a bad name', async () => {
    for (const name of ['', 'a b', 'a>', '1a', undefined]) {
      expect((await rejection(render(<Tag name={name}>Text</Tag>))).message).to.include(
        'is not a valid name',
      );
    }
  });
});

describe('History', () => {
  const history = [
    asked('Q1 '.repeat(10)),
    answered('A1 '.repeat(10)),
    asked('Q2 '.repeat(10)),
    answered('A2 '.repeat(10)),
  ];
  const kept = async (props, budget) => {
    const piece = (
      <>
        <History history={history} newer={9} older={1} passPriority {...props} />
        <UserMessage priority={5}>{'Me '.repeat(10)}</UserMessage>
      </>
    );
    return (await renderMessages(piece, budget)).texts.map((text) => text.slice(0, 2)).join(' ');
  };

  it('keeps the last n at the newer priority, and prunes the oldest first', async () => {
    expect(await kept({}, 40)).to.equal('Q1 A1 Q2 A2 Me');
    expect(await kept({}, 32)).to.equal('A1 Q2 A2 Me');
    expect(await kept({}, 16)).to.equal('Q2 A2');
    expect(await kept({ n: 0 }, 16)).to.equal('A2 Me');
    expect(await kept({ n: 99 }, 32)).to.equal('Q1 A1 Q2 A2');
  });

  it('never exceeds its budget, and never shows less for more', async () => {
    const texts = fc.array(fc.lorem({ maxCount: 20 }), { maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(
        texts,
        fc.nat(6),
        fc.boolean(),
        fc.nat(200),
        fc.nat(40),
        async (all, n, replayToolCalls, budget, more) => {
          const turns = all.map((text, i) => (i % 2 ? answered : asked)(`${i} ${text}`));
          const piece = () => (
            <History
              history={turns}
              n={n}
              newer={2}
              older={1}
              passPriority
              replayToolCalls={replayToolCalls}
            />
          );
          const [small, large] = [
            await renderMessages(piece(), budget),
            await renderMessages(piece(), budget + more),
          ];
          expect(small.tokenCount).to.be.at.most(budget);
          expect(large.texts).to.include.members(small.texts);
        },
      ),
      { seed: 10, numRuns: Number(process.env.RUNS ?? 200) },
    );
  });

  it('calls renderTurn, whose fragments keep their priority', async () => {
    const renderTurn = (turn) =>
      turn.prompt ? (
        <>
          <UserMessage>{turn.prompt.replace('Q', 'R')}</UserMessage>
        </>
      ) : (
        <AssistantMessage>{'Ok '.repeat(10)}</AssistantMessage>
      );
    expect(await kept({ renderTurn }, 32)).to.equal('Ok R2 Ok Me');
  });

  it('replays recorded calls on request, under unique ids, and never parts a call from its result', async () => {
    const call = { call: 'fs.ls', id: 'call_0' };
    const chat = chatWith([call, 'One.', call, 'Two.'], { tools: [tool('fs.ls')] });
    await chat.send('Q1');
    await chat.send('Q2');
    const piece = () => (
      <History history={chat.history} newer={2} older={1} passPriority replayToolCalls />
    );
    const { messages, texts } = await renderMessages(piece());
    expect(texts).to.deep.equal([
      'Q1',
      '',
      'fs.ls result',
      'One.',
      'Q2',
      '',
      'fs.ls result',
      'Two.',
    ]);
    expect(
      messages.flatMap((m) => m.toolCalls ?? []).map(({ id, function: f }) => `${id} ${f.name}`),
    ).to.deep.equal(['past_call_0 fs_ls', 'past_call_0_2 fs_ls']);
    for (let budget = 0; budget < 12; budget++) {
      const pruned = (await renderMessages(piece(), budget)).messages;
      expect(pruned.flatMap((m) => m.toolCalls ?? []).map(({ id }) => id)).to.deep.equal(
        pruned.flatMap((m) => m.toolCallId ?? []),
      );
    }
    expect((await renderMessages(<HistoryMessages history={chat.history} />)).texts).to.deep.equal([
      'Q1',
      'One.',
      'Q2',
      'Two.',
    ]);
  });
});

describe('ToolCall', () => {
  const call = new vscode.LanguageModelToolCallPart('c1', 'ls', { a: 1 });

  it('invokes the tool with its token and budget, and emits the result', async () => {
    const [invocationToken, returned] = [{}, result('Files')];
    let seen;
    host.addTool({ name: 'ls', invoke: (options) => ((seen = options), returned) });
    const { messages, text, metadata } = await renderMessages(
      <ToolCall call={call} invocationToken={invocationToken} />,
      500,
    );
    expect([text, messages[0].toolCallId]).to.deep.equal(['Files', 'c1']);
    expect(metadata.get(ToolResultMetadata)).to.include({ toolCallId: 'c1', result: returned });
    expect(seen.toolInvocationToken).to.equal(invocationToken);
    expect(seen.tokenizationOptions.tokenBudget).to.be.within(480, 500);
  });

  it('uses a known result for a tool that is gone', async () => {
    expect((await renderMessages(<ToolCall call={call} result={result('Known')} />)).text).to.equal(
      'Known',
    );
    expect((await renderMessages(<ToolCall call={call} />)).text).to.equal('Tool not found');
  });

  it('cuts a result to its budget, and never shows less for more', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.string({ unit: 'grapheme', minLength: 1, maxLength: 3000, size: 'max' }),
        fc.integer({ min: 20, max: 1500 }),
        fc.nat(30),
        async (text, budget, more) => {
          const piece = () => <ToolCall call={call} result={result(`a${text}`)} />;
          const [small, large] = [
            await renderMessages(piece(), budget),
            await renderMessages(piece(), budget + more),
          ];
          const content = (shown) =>
            shown.text.replace(/\n?\[… \d+ characters? omitted …\]\n?/, '').length;
          expect([small.pruned, large.pruned, small.text.isWellFormed()]).to.deep.equal([
            0,
            0,
            true,
          ]);
          expect(content(large)).to.be.at.least(content(small));
        },
      ),
      { seed: 7, numRuns: Number(process.env.RUNS ?? 150) },
    );
  });
});
