import * as own from '@vscode/prompt-tsx';
import { expect } from 'chai';
import * as vscode from 'vscode';
import { FilesContext, Tag, ToolCall } from '../../../src';
import { chatWith, PNG, prose, rejection, result, tool } from '../../support/chat';
import { copyOf } from '../../support/copies';
import { earlierTurns } from '../../support/history';

const COPIES = {
  'our copy': own,
  'a copy of 0.3': copyOf('prompt-tsx-0.3', false),
  'a minified copy of 0.3': copyOf('prompt-tsx-0.3', true),
  'a copy of 0.4': copyOf('@vscode/prompt-tsx', false),
  'a minified copy of 0.4': copyOf('@vscode/prompt-tsx', true),
};

const promptOf = (tsx, render, props) => ({
  promptElement: class Persona extends tsx.PromptElement {
    render(_state, sizing) {
      return render(sizing, this.props);
    }
  },
  props,
});

const words = (count, word) => `${word} `.repeat(count);

for (const [copy, tsx] of Object.entries(COPIES)) {
  const { AssistantMessage, Chunk, Expandable, IfEmpty, LegacyPrioritization, PrioritizedList } =
    tsx;
  const { SystemMessage, TextChunk, TokenLimit, ToolMessage, UserMessage } = tsx;

  /** The lines that an element adds to a request. */
  async function linesOf(render, maxInputTokens = 1000, options = {}) {
    const chat = chatWith(
      ['Ok'],
      { prompt: promptOf(tsx, render), ...options },
      { maxInputTokens },
    );
    await chat.send('Hi');
    return chat.requests[0].lines.slice(0, -1);
  }

  describe(`the participant's element, from ${copy}`, () => {
    it('sends system, user and assistant messages, with their white space', async () => {
      class Rules extends SystemMessage {
        render() {
          return <>Derived</>;
        }
      }
      const lines = await linesOf(() => (
        <>
          <SystemMessage>
            One
            <br />
            {'  two'}
            <TextChunk>three</TextChunk>
          </SystemMessage>
          <Rules />
          <UserMessage name="example">Q</UserMessage>
          <AssistantMessage>A</AssistantMessage>
        </>
      ));
      expect(lines).to.deep.equal([
        'user: One\n  two\nthree',
        'user: Derived',
        'user: Q',
        'assistant: A',
      ]);
    });

    it('is pruned by tree-local priorities, and by passed ones', async () => {
      class Group extends tsx.PromptElement {
        render() {
          return (
            <>
              <UserMessage priority={1}>{words(200, 'low')}</UserMessage>
              <UserMessage priority={9}>{words(200, 'top')}</UserMessage>
            </>
          );
        }
      }
      const kept = async (props) => {
        const lines = await linesOf(
          () => (
            <>
              <Group {...props} />
              <UserMessage priority={5}>{words(200, 'mid')}</UserMessage>
            </>
          ),
          300,
        );
        return lines.map((line) => line.slice(6, 9));
      };
      expect(await kept({ priority: 2 })).to.deep.equal(['mid']);
      expect(await kept({ passPriority: true })).to.deep.equal(['top']);
    });

    it('keeps a Chunk whole or not at all', async () => {
      const [line] = await linesOf(
        () => (
          <UserMessage>
            <TextChunk priority={9}>Kept</TextChunk>
            <Chunk priority={1}>
              <TextChunk>{words(400, 'one')}</TextChunk>
              <TextChunk>two</TextChunk>
            </Chunk>
          </UserMessage>
        ),
        300,
      );
      expect(line).to.equal('user: Kept');
    });

    it('obeys TokenLimit, PrioritizedList, IfEmpty and useKeepWith', async () => {
      const Keep = tsx.useKeepWith();
      const [line] = await linesOf(() => (
        <UserMessage>
          <Keep>Goes with the first</Keep>
          <TokenLimit max={30}>
            <PrioritizedList priority={5} descending={false}>
              <Keep>{words(40, 'old')}</Keep>
              <TextChunk>new</TextChunk>
            </PrioritizedList>
          </TokenLimit>
          <IfEmpty alt="Nothing">{''}</IfEmpty>
          <IfEmpty alt="Unused">Something</IfEmpty>
        </UserMessage>
      ));
      expect(line).to.equal('user: new\nNothing\nSomething');
    });

    it('grows an Expandable, and a TextChunk that breaks, to the budget', async () => {
      const expandable = <Expandable value={({ tokenBudget }) => words(tokenBudget - 8, 'abc')} />;
      const [grown] = await linesOf(() => (
        <>
          <UserMessage>{expandable}</UserMessage>
          <UserMessage>Short</UserMessage>
        </>
      ));
      expect(grown.length).to.be.within(3600, 4000);
      const [broken] = await linesOf(() => (
        <UserMessage>
          <TextChunk breakOnWhitespace>{words(5000, 'abc')}</TextChunk>
        </UserMessage>
      ));
      expect(broken.length).to.be.within(3600, 4000);
    });

    it('prunes across messages under LegacyPrioritization, or says what to import', async () => {
      const render = () => (
        <LegacyPrioritization>
          <UserMessage priority={1}>
            <TextChunk priority={9}>{words(200, 'top')}</TextChunk>
          </UserMessage>
          <UserMessage priority={5}>
            <TextChunk priority={2}>{words(200, 'low')}</TextChunk>
          </UserMessage>
        </LegacyPrioritization>
      );
      expect(await linesOf(render)).to.have.length(2);
      if (copy.includes('minified')) {
        expect((await rejection(linesOf(render, 300))).message).to.include(
          "from 'chat-turn-machine/prompt-tsx'",
        );
      } else {
        expect((await linesOf(render, 300)).map((line) => line.slice(6, 9))).to.deep.equal(['top']);
      }
    });

    it('sends images, and calls with their results', async () => {
      const src = PNG.toString('base64');
      const call = { id: 'a.1', type: 'function', function: { name: 'ls', arguments: '{}' } };
      const lines = await linesOf(
        () => (
          <>
            {tsx.Image ? (
              <UserMessage>
                <tsx.Image src={src} />
              </UserMessage>
            ) : (
              <tsx.BaseImageMessage role="user" src={src} />
            )}
            <AssistantMessage toolCalls={[call]} />
            <ToolMessage toolCallId="a.1">Files</ToolMessage>
          </>
        ),
        9000,
        { tools: [tool('ls')], instructions: false },
      );
      expect(lines).to.deep.equal([
        'user: [image/png]',
        'assistant: [call ls {}]',
        'user: [result] Files',
      ]);
    });

    it('reports the references that survive, and can hold our elements', async () => {
      const [kept, pruned] = [vscode.Uri.file('/kept'), vscode.Uri.file('/pruned')];
      const prompt = promptOf(tsx, () => (
        <UserMessage>
          <TextChunk priority={2}>
            <references value={[new tsx.PromptReference(kept)]} />
            Kept
          </TextChunk>
          <TextChunk priority={1}>
            <references value={[new tsx.PromptReference(pruned)]} />
            {words(500, 'abc')}
          </TextChunk>
          <TokenLimit max={50}>
            <FilesContext files={{ value: 'text', label: 'a' }} />
          </TokenLimit>
        </UserMessage>
      ));
      const chat = chatWith(
        [{ call: 'ls' }, 'Ok'],
        { prompt, tools: [tool('ls')], instructions: false },
        { maxInputTokens: 400 },
      );
      expect((await chat.send('Hi')).references).to.deep.equal([kept]);
      expect(chat.requests[0].lines[0]).to.equal('user: Kept\n# a\n```\ntext\n```\n');
    });
  });
}

describe("the participant's element", () => {
  const { AssistantMessage, Expandable, ToolMessage, UserMessage } = own;

  it('gets its props, and is rendered again for every request', async () => {
    let renders = 0;
    const prompt = promptOf(
      own,
      (_sizing, { who }) => <UserMessage>{`${who} ${++renders}`}</UserMessage>,
      { who: 'Cat' },
    );
    const chat = chatWith([{ call: 'ls' }, 'Ok'], { prompt, tools: [tool('ls')] });
    await chat.send('Hi');
    expect(chat.requests.map(({ lines }) => lines[1])).to.deep.equal([
      'user: Cat 1',
      'user: Cat 2',
    ]);
  });

  for (const [kind, grower] of [
    ['an Expandable', () => <Expandable value={({ tokenBudget }) => words(tokenBudget, 'abc')} />],
    ['FilesContext', () => <FilesContext files={{ value: prose(100_000) }} flexGrow={1} />],
  ]) {
    it(`leaves room for the rounds and the history's reserve when ${kind} fills its budget`, async () => {
      const prompt = promptOf(own, () => <UserMessage>{grower()}</UserMessage>);
      const tools = [tool('read', () => prose(3000, 'result'))];
      const chat = chatWith(
        [{ call: 'read' }, { call: 'read' }, 'Ok'],
        { prompt, tools },
        { maxInputTokens: 5000, history: earlierTurns(5, 1000) },
      );
      await chat.send('Hi');
      const { text, lines } = chat.requests[2];
      expect(lines.filter((line) => line.includes(prose(3000, 'result')))).to.have.length(2);
      expect(text).to.include('Question 1').and.not.include('Question 0');
      expect(text.length).to.be.above(17_000);
    });
  }

  it('of fixed size stays whole while history goes, and beside a result larger than the window', async () => {
    const prompt = promptOf(own, () => <UserMessage>{prose(6000, 'persona')}</UserMessage>);
    const tools = [tool('read', () => prose(100_000))];
    const chat = chatWith(
      [{ call: 'read' }, 'Ok'],
      { prompt, tools },
      { maxInputTokens: 2475, history: earlierTurns(5, 4000) },
    );
    await chat.send('Hi');
    for (const { text } of chat.requests) {
      expect(text).to.include(prose(6000, 'persona')).and.not.include('Question 3');
    }
  });

  it('of fixed size stays whole beside a large result, though an empty Tag in it is pruned', async () => {
    const prompt = promptOf(own, () => (
      <>
        <UserMessage>
          Persona
          <Tag name="notes" />
        </UserMessage>
        <UserMessage priority={1}>{prose(20_000, 'rule')}</UserMessage>
      </>
    ));
    const chat = chatWith(
      [{ call: 'read' }, 'Ok'],
      { prompt, tools: [tool('read', () => prose(20_000))] },
      { maxInputTokens: 8000 },
    );
    await chat.send('Hi');
    expect(chat.requests[1].text).to.include(prose(20_000, 'rule'));
  });

  for (const [kind, content, least, most] of [
    ['of fixed size', () => prose(26_500), 500, 800],
    [
      'that grows',
      () => <Expandable value={({ tokenBudget }) => words(tokenBudget, 'abc')} />,
      5000,
      6000,
    ],
  ]) {
    it(`${kind}, and nearly as large as the window, leaves a tool the budget that it is told`, async () => {
      let budget;
      const fill = tool('fill', (_input, _token, { tokenizationOptions }) =>
        words((budget = tokenizationOptions.tokenBudget), 'xyz'),
      );
      const prompt = promptOf(own, () => <UserMessage>{content()}</UserMessage>);
      const chat = chatWith(
        [{ call: 'fill' }, 'Ok'],
        { prompt, tools: [fill] },
        { maxInputTokens: 8000 },
      );
      await chat.send('Hi');
      expect(budget).to.be.within(least, most);
      expect(chat.requests[1].text).to.include(words(budget, 'xyz'));
    });
  }

  it('cannot make a request invalid with orphans, or with calls when there are no tools', async () => {
    const call = (id) => ({
      id,
      type: 'function',
      function: { name: 'a.b', arguments: 'not JSON' },
    });
    const known = { callId: 'c', name: 'gone', input: {} };
    const prompt = promptOf(own, () => (
      <>
        <ToolMessage toolCallId="x">Orphan</ToolMessage>
        <AssistantMessage toolCalls={[call('c'), call('c')]} />
        <ToolCall call={known} result={result('Known')} />
      </>
    ));
    for (const tools of [[], [tool('ls')]]) {
      const chat = chatWith(['Ok'], { prompt, tools });
      await chat.send('Hi');
      expect(chat.requests[0].text)
        .to.include('Orphan')
        .and.include('Known')
        .and.include('did not finish');
    }
  });

  it('fails the turn with its own error', async () => {
    const fault = new Error('Broken');
    const prompt = promptOf(own, () => Promise.reject(fault));
    expect(await rejection(chatWith([], { prompt }).send('Hi'))).to.equal(fault);
  });

  it('fails with the numbers when it cannot be pruned enough', async () => {
    const prompt = promptOf(own, () => (
      <UserMessage>
        {prose(5000)}
        <cacheBreakpoint />
      </UserMessage>
    ));
    const { message } = await rejection(
      chatWith([], { prompt }, { maxInputTokens: 200 }).send('Hi'),
    );
    expect(message).to.include(
      "cannot be pruned to the 195 tokens that are left of the model's 200",
    );
  });
});
