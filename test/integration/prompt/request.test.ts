import { expect } from 'chai';
import { folderWith, prose, scripted } from '../../support/chat';
import { earlierTurns } from '../../support/history';
import { promptOf, recorded, round } from './planned';

describe('the end of a request', () => {
  const lastLine = async (plan) => (await promptOf(8000).build(plan)).lines.at(-1);
  const rounds = [round(0, 1)];

  it('is the results', async () => {
    expect(await lastLine({ rounds })).to.match(/^user: \[result\]/);
  });

  it('asks for an answer, or the rest of a response that broke off', async () => {
    expect(await lastLine({ rounds, ask: 'answer' })).to.include('no more tools');
    const { lines } = await promptOf(8000).build({
      rounds: [{ text: 'Once upon', calls: [] }],
      ask: 'rest',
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
