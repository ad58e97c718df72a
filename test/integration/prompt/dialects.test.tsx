import { AssistantMessage, PromptElement, ToolMessage } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import fc from 'fast-check';
import * as vscode from 'vscode';
import { folderWith, PNG, prose, scripted } from '../../support/chat';
import { answered, earlierTurns } from '../../support/history';
import { promptOf, recorded, round, roundsOf } from './planned';

class Example extends PromptElement {
  render() {
    const call = { id: 'example', type: 'function', function: { name: 'read', arguments: '{}' } };
    return (
      <>
        <AssistantMessage toolCalls={[call]} />
        <ToolMessage toolCallId="example">Shown</ToolMessage>
      </>
    );
  }
}

const idsOf = ({ messages }) =>
  messages.flatMap(({ content }) => content.flatMap((p) => p.callId ?? []));

describe('the end of a request', () => {
  const lastLine = async (plan) => (await promptOf(8000).build(plan)).lines.at(-1);
  const rounds = [round(0, 1)];

  it('is the results, unless the provider needs a closing message', async () => {
    expect(await lastLine({ rounds })).to.match(/^user: \[result\]/);
    expect(await lastLine({ rounds, dialect: { closing: true } })).to.match(/^user: Go on from/);
  });

  it('asks for an answer, a tool, or the rest of a response that broke off', async () => {
    expect(await lastLine({ rounds, ask: { for: 'answer' } })).to.include('no more tools');
    expect(await lastLine({ ask: { for: 'tool', name: 'read' } })).to.include('Call the tool read');
    const { lines } = await promptOf(8000).build({
      rounds: [{ text: 'Once upon', calls: [] }],
      ask: { for: 'rest' },
    });
    expect(lines.at(-2)).to.equal('assistant: Once upon');
    expect(lines.at(-1)).to.include('from exactly that point');
  });
});

describe('a request', () => {
  it('names the sets of tools that the user referenced, before the question', async () => {
    const { lines } = await promptOf(8000).build({ toolSets: [['read', 'grep']] });
    expect(lines.at(-2)).to.include('these tools: read, grep.');
    expect(lines.at(-1)).to.equal('user: Now');
  });

  it('has the standing instructions once, ahead of history, and not as an attachment', async () => {
    const value = folderWith({ 'AGENTS.md': 'Use tabs.' })('AGENTS.md');
    const references = [{ id: 'vscode.instructions.file.root__x', value }];
    const history = recorded('Before', [], references);
    const { lines, text } = await promptOf(8000, { references, history }).build();
    expect(lines[1]).to.match(
      /^user: <instructions>\nThe user's standing instructions[^]*Use tabs/,
    );
    expect(text.split('Use tabs.')).to.have.length(2);
    expect(text).to.not.include('<attachment>');
  });

  it('keeps the standing instructions beside a result that fills the window', async () => {
    const value = folderWith({ 'AGENTS.md': prose(4000, 'rule') })('AGENTS.md');
    const { build } = promptOf(4000, { references: [{ id: 'vscode.instructions.x', value }] });
    expect((await build({ rounds: [round(0, 100_000)] })).text).to.include(prose(4000, 'rule'));
  });

  it('hands each block of reasoning back to the model that wrote it, and to no other', async () => {
    const { build, model } = promptOf(8000);
    const parts = ['a', 'b'].map((id) => ({ value: id, id, metadata: { signature: id } }));
    const rounds = [{ ...round(0, 1), thinking: { model, parts } }];
    const { content } = (await build({ rounds })).messages.at(-2);
    expect(content.slice(0, 2).map((part) => ({ ...part }))).to.deep.equal(parts);
    expect((await build({ rounds, model: scripted([]) })).text).to.not.include('[thinking]');
  });

  it('is not changed by edits to the one before', async () => {
    const { build } = promptOf(8000);
    const rounds = [{ text: '', calls: [{ ...round(0, 1).calls[0], input: '{"a":{"b":[1]}}' }] }];
    const { messages, text } = await build({ rounds });
    messages[0].content[0].value = 'Edited';
    messages[2].content[0].input.a.b.push(2);
    messages[3].content[0].content[0].value = 'Edited';
    expect((await build({ rounds })).text).to.equal(text);
  });

  for (const answer of [0, null, NaN, '12', Infinity]) {
    it(`goes by bytes when the model counts real text as ${answer}`, async () => {
      const { build, model } = promptOf(3000, { history: earlierTurns(20, 400) });
      model.countTokens = async () => answer;
      expect((await build({ rounds: [round(0, 50_000)] })).text.length).to.be.within(2000, 3000);
    });
  }
});

describe('a dialect', () => {
  const source = () => ({
    history: [answered('Hello.'), ...recorded('Before', [round(0, 1)])],
    prompt: { promptElement: Example },
    instructions: false,
  });

  it('that alternates has one text in each message, and the assistant speak after results', async () => {
    const { lines, messages } = await promptOf(8000, source()).build({
      rounds: [{ ...round(1, 1), feedback: ['One', 'Two'] }],
      dialect: { alternates: true },
    });
    messages.forEach(({ role }, i) => expect(role).to.equal(1 + (i % 2)));
    expect(lines.slice(-2)).to.deep.equal(['assistant: OK.', 'user: One\n\nTwo']);
    expect(lines).to.include('assistant: Done. [call read {}]');
  });

  it('of short ids has them in history, the element and the rounds, and reads by them', async () => {
    const { build, turn } = promptOf(8000, source());
    const ids = idsOf(await build({ rounds: [round(1, 1)], dialect: { shortIds: true } }));
    expect(new Set(ids).size).to.equal(3);
    for (const id of ids) expect(id).to.match(/^[a-zA-Z0-9]{9}$/);
    expect(await turn.wholeText(ids.at(-1))).to.equal(prose(1, 'round1'));
  });

  it('that needs signatures tells as text the calls that this model did not reason about', async () => {
    const { build, model } = promptOf(8000, source());
    const thinking = { model, parts: [{ value: 'Hm', id: 't' }] };
    const request = await build({
      rounds: [round(1, 1), { ...round(2, 1), thinking }],
      dialect: { unsignedAsText: true },
    });
    expect(idsOf(request)).to.deep.equal(['call_2', 'call_2']);
    expect(request.text.match(/I called the tool read/g)).to.have.length(3);
  });

  it('with no images has notes for those of history too', async () => {
    const images = [{ mimeType: 'image/png', data: PNG.toString('base64') }];
    const history = recorded('Before', [
      { text: '', calls: [{ ...round(0, 1).calls[0], images }] },
    ]);
    const { build } = promptOf(8000, { history });
    expect((await build()).text).to.include('[image/png]');
    expect((await build({ dialect: { noImages: true } })).text).to.not.include('[image/png]');
  });

  it('of any kind is paid for, so that a full request still fits', async () => {
    const flags = ['alternates', 'closing', 'shortIds', 'unsignedAsText'];
    const property = fc.asyncProperty(
      fc.subarray(flags),
      fc.integer({ min: 700, max: 3000 }),
      fc.integer({ min: 1, max: 3000 }),
      fc.constantFrom(undefined, 'read_more'),
      async (on, window, size, readMore) => {
        const history = roundsOf(30, 20).flatMap((one) => recorded('Q', [one]));
        const countTokens = (text) => Buffer.byteLength(text);
        const { build } = promptOf(window, { ...source(), history, countTokens });
        const dialect = Object.fromEntries(on.map((flag) => [flag, true]));
        const rounds = roundsOf(12, size).map((one) => ({ ...one, feedback: ['More'] }));
        for (let n = 0; n <= 12; n++) {
          const { messages } = await build({ dialect, readMore, rounds: rounds.slice(0, n) });
          expect(messages.at(-1).role).to.equal(vscode.LanguageModelChatMessageRole.User);
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});
