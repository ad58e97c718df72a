import { expect } from 'chai';
import vscode = require('vscode');
import { defineAgentTool, defineState, defineTool } from '../../../src';
import { host } from '../../../src/testing';
import { result, scripted, tool } from '../../support/chat';
import { handlerWith } from '../../support/hosts';
import { createPlainHandler } from '../../support/plainHandler';
import { createGate, openView, until } from '../../support/view';

const openWith = (script, options) =>
  openView({ handler: handlerWith(options), model: scripted(script) });
const statuses = (shown) => shown.last.calls.map(({ status }) => status);
const layout = ({ data }) => data.blocks.map(({ kind, text }) => text?.trim() ?? kind);
const fail = () => Promise.reject(new Error('The disk is full.'));

describe('a card in the view', () => {
  it('stands between the paragraphs around its call, live and after a reload', async () => {
    const gate = createGate();
    const clock = defineTool({
      name: 'clock',
      title: 'Read the Clock',
      description: 'Gives the time.',
      invoke: async () => (await gate.wait(), 'Noon'),
    });
    const script = [['I will look.', { call: 'clock', input: { zone: 'UTC' } }], 'It is noon.'];
    const first = await openWith(script, { tools: [clock] });
    const sent = first.send('Time?');
    await until(() => first.last?.calls[0]?.status === 'running');
    gate.open();
    await sent;
    for (const shown of [first, await first.reload()]) {
      expect(layout(shown)).to.deep.equal(['I will look.', 'card', 'It is noon.']);
      expect(shown.last.calls).to.deep.equal([
        {
          title: 'Read the Clock',
          status: 'ok',
          name: 'clock',
          input: '{\n  "zone": "UTC"\n}',
          result: 'Noon',
          calls: [],
        },
      ]);
      expect(shown.data.blocks[1].card.duration).to.be.a('number');
    }
  });

  it('shows the error of a write that failed, though the model says OK', async () => {
    const first = await openWith([{ call: 'write' }, 'OK.'], { tools: [tool('write', fail)] });
    await first.send('Write');
    for (const { data } of [first, await first.reload()]) {
      expect(data.blocks[0].card).to.include({ status: 'error', statusLabel: 'Failed' });
      expect(data.blocks[0].card.error).to.include('The disk is full.');
    }
  });

  it('says that a call which was stopped may have run', async () => {
    const gate = createGate();
    const first = await openWith([{ call: 'slow' }], { tools: [tool('slow', () => gate.wait())] });
    const sent = first.send('Go');
    await gate.reached;
    await Promise.all([first.click('Stop'), sent]);
    for (const shown of [first, await first.reload()]) {
      expect([shown.last.status, statuses(shown)]).to.deep.equal(['stopped', ['unknown']]);
    }
  });

  it("holds a sub-agent's calls", async () => {
    const agent = defineAgentTool({ name: 'agent', description: 'Helps.', tools: [tool('read')] });
    const script = [
      { call: 'agent', input: { task: 'Look' } },
      { call: 'read' },
      'Found.',
      'Done.',
    ];
    const first = await openWith(script, { tools: [agent] });
    await first.send('Go');
    for (const { last } of [first, await first.reload()]) {
      expect([last.text, last.calls.length, last.calls[0].result]).to.eql(['Done.', 1, 'Found.']);
      expect(last.calls[0].calls.map(({ result }) => result)).to.deep.equal(['read result']);
    }
  });

  it('has a result only after redaction', async () => {
    const redact = defineState({
      name: 'redact',
      before: 'rerender',
      rewritesResults: true,
      run: ({ turn }) => ({
        rewrite: Object.fromEntries(turn.results.map(({ id }) => [id, '[gone]'])),
      }),
    });
    const tools = [
      tool('read', () => 'sk-secret'),
      tool('write', () => Promise.reject(new Error('sk-secret'))),
    ];
    const first = await openWith([[{ call: 'read' }, { call: 'write' }], 'Done.'], {
      tools,
      states: [redact],
    });
    await first.send('Go');
    for (const shown of [first, await first.reload()]) {
      expect(shown.last.calls.map(({ result }) => result)).to.deep.equal(['[gone]', '[gone]']);
      expect(await shown.listChats('secret')).to.deep.equal([]);
      expect(shown.page.received.join()).not.to.include('sk-secret');
    }
  });

  it('cuts a result of 10 MB, and opens the whole in an editor', async () => {
    const whole = `${'row\n'.repeat(2_500_000)}The end.`;
    const shown = await openWith([{ call: 'dump' }, 'Long.'], {
      tools: [tool('dump', () => whole)],
    });
    await shown.send('Go');
    expect(shown.page.received.join().length).to.be.below(100_000);
    const { more } = shown.page.findDetails(shown.data, shown.data.blocks[0].card).result;
    await shown.page.post({ type: 'action', turn: shown.data.id, key: more.action });
    expect(vscode.window.activeTextEditor.document.getText().length).to.equal(whole.length);
  });

  it('is not drawn again when its result is shrunk for room', async () => {
    const dump = tool('dump', () => 'row\n'.repeat(2_600_000));
    const shown = await openWith([{ call: 'dump' }, 'Long.', '2.', '3.', '4.'], { tools: [dump] });
    await shown.send('One');
    const { id } = shown.data;
    for (const question of ['Two', 'Three', 'Four']) await shown.send(question);
    expect(shown.page.turns[0].id).to.equal(id);
    expect((await shown.reload()).turns[0].calls[0].result.length).to.be.below(2000);
  });

  it('is kept by Retry, which neither repeats nor forgets its call', async () => {
    const read = tool('read');
    const model = scripted([['Looking.', { call: 'read' }], 'First.', 'Second.', 'Third.']);
    const first = await openView({ handler: handlerWith({ tools: [read] }), model });
    await first.send('Go');
    await first.click('Retry');
    expect(layout(first)).to.deep.equal(['Looking.', 'card', 'Second.']);
    const shown = await first.reload();
    await shown.click('Retry');
    expect([shown.turns.length, layout(shown)]).to.deep.equal([1, ['Looking.', 'card', 'Third.']]);
    expect(read.runs).to.have.length(1);
    expect(model.requests[3].lines).to.deep.equal(model.requests[1].lines);
  });

  it('is kept by Retry also if the handler has no record to go on from', async () => {
    host.addTool({ name: 'write', invoke: () => result('Written') });
    const model = scripted([{ call: 'write' }, new Error('Down.'), 'Hello.']);
    const first = await openView({ handler: createPlainHandler(vscode.Uri.file('/')), model });
    await first.send('Write');
    await first.click('Retry');
    for (const { turns, last } of [first, await first.reload()]) {
      expect(turns.flatMap(({ calls }) => calls.map(({ result }) => result))).to.eql(['Written']);
      expect(last.text).to.include('Hello.');
    }
  });

  it('is kept when the window closes, and Continue goes on from it', async () => {
    const [read, gate] = [tool('read'), createGate()];
    async function* breakOff() {
      yield 'It says ';
      await gate.wait();
    }
    const first = await openWith([{ call: 'read' }, breakOff(), 'hello.'], { tools: [read] });
    const sent = first.send('Go');
    await gate.reached;
    first.view.dispose();
    await sent;
    const shown = await first.reload();
    expect([shown.last.status, layout(shown)]).to.deep.equal(['interrupted', ['card', 'It says']]);
    await shown.click('Continue');
    expect([shown.turns.length, layout(shown)]).to.deep.equal([1, ['card', 'It says hello.']]);
    expect([shown.last.status, read.runs.length]).to.deep.equal(['done', 1]);
  });

  it("shows a call of a handler without this library, from its model's traffic", async () => {
    host.addTool({ name: 'write', invoke: fail });
    const model = scripted([['I will.', { call: 'write', input: { a: 1 } }], 'OK.']);
    const first = await openView({ handler: createPlainHandler(vscode.Uri.file('/')), model });
    await first.send('Write');
    for (const { last } of [first, await first.reload()]) {
      expect(last.text).to.match(/^I will\.\n\nOK\./);
      expect(last.calls).to.have.length(1);
      expect(last.calls[0]).to.include({ status: 'answered', result: 'The disk is full.' });
    }
  });
});

describe('a turn in the view', () => {
  const think = () => [[new vscode.LanguageModelThinkingPart('Let me see.', 'id'), 'Yes.']];

  it('shows its reasoning, and does not store it', async () => {
    const shown = await openWith(think());
    await shown.send('Hi');
    expect(shown.data.blocks[0]).to.deep.equal({ kind: 'reasoning', text: 'Let me see.' });
    expect(layout(await shown.reload())).to.deep.equal(['Yes.']);
  });

  for (const thoughts of [[], ['Go ', 'on.']]) {
    it(`keeps a block of code whole across Continue, with ${thoughts.length} pieces of reasoning`, async () => {
      const gate = createGate();
      async function* breakOff() {
        yield '```sql\nDELETE FROM t';
        await gate.wait();
      }
      const parts = thoughts.map((text) => new vscode.LanguageModelThinkingPart(text, 'id'));
      const first = await openWith([breakOff(), [...parts, ' WHERE id = 1\n```']]);
      const sent = first.send('Go');
      await gate.reached;
      first.view.dispose();
      await sent;
      const shown = await first.reload();
      await shown.click('Continue');
      const code = '```sql\nDELETE FROM t WHERE id = 1\n```';
      expect(layout(shown)).to.deep.equal(thoughts.length ? ['Go on.', code] : [code]);
      expect(layout(await shown.reload())).to.deep.equal([code]);
    });
  }

  it('shows no reasoning if it has transformText', async () => {
    const shown = await openWith(think(), { transformText: (text) => text });
    await shown.send('Hi');
    expect(shown.page.received.join()).to.include('Yes.').and.not.include('Let me see.');
  });

  it('says how many tokens it used', async () => {
    const first = await openWith([['Hi.', { usage: { input: 900, output: 50, cached: 300 } }]]);
    await first.send('Hi');
    for (const { data } of [first, await first.reload()]) {
      expect(data.usage).to.deep.equal({
        label: '950 tokens',
        tooltip: 'Input: 900, of which cached: 300. Output: 50.',
      });
    }
  });

  for (const [kind, handler] of [
    ['this library', handlerWith(() => ({ tools: vscode.lm.tools }))],
    ['a loop of its own', createPlainHandler(vscode.Uri.file('/'))],
  ]) {
    it(`offers no tool that needs VS Code's chat, with ${kind}`, async () => {
      for (const name of ['run_in_terminal', 'count']) {
        host.addTool({ name, invoke: () => result() });
      }
      const model = scripted(['Hello.']);
      const shown = await openView({ handler, model });
      await shown.send('Hi');
      expect(model.requests[0].options.tools.map(({ name }) => name)).to.deep.equal(['count']);
      const missing = await shown.mention('run_in_terminal').catch(({ message }) => message);
      expect(missing).to.include('There is no completion');
    });
  }

  it('does not run such a tool if the model calls it anyway', async () => {
    let runs = 0;
    host.addTool({ name: 'run_in_terminal', invoke: () => result(`${++runs}`) });
    host.addTool({ name: 'count', invoke: () => result() });
    const shown = await openWith([{ call: 'run_in_terminal' }, 'Sorry.'], {
      tools: vscode.lm.tools,
    });
    await shown.send('Run ls');
    expect([runs, statuses(shown), shown.last.text]).to.deep.equal([0, ['error'], 'Sorry.']);
  });

  it("offers the author's own tool of such a name", async () => {
    host.addTool({ name: 'run_in_terminal', invoke: () => result() });
    const own = tool('run_in_terminal');
    await (await openWith([{ call: 'run_in_terminal' }, 'Done.'], { tools: [own] })).send('Go');
    expect(own.runs).to.have.length(1);
  });
});
