import { expect } from 'chai';
import { chartEdges } from '../../../machines/transitions';
import { createTurnMachine, defineAgentTool, defineState, runTurn } from '../../../src';
import { host, replayTurn } from '../../../src/testing';
import { chatWith, path, scripted, tool } from '../../support/chat';

describe('a pause that takes free text', () => {
  const which = (choices) =>
    defineState({
      name: 'which',
      before: 'render',
      run: ({ choice }) =>
        choice
          ? { feedback: `The table is ${choice}.` }
          : { pause: { message: 'Which table?', choices, text: true } },
    });

  for (const [choices, reply, choice] of [
    [undefined, ' Order Items ', 'Order Items'],
    [['Users'], 'users', 'Users'],
    [['Skip'], 'Skip: it', 'Skip: it'],
  ]) {
    it(`gets "${reply}" as "${choice}", after a reload`, async () => {
      const options = { states: [which(choices)], participant: 'db' };
      const first = chatWith([], options);
      const { record, followups } = await first.send('Count the rows');
      expect([record.paused.text, followups.length]).to.deep.equal([true, choices?.length ?? 0]);
      const chat = chatWith(['7'], options, { history: JSON.parse(JSON.stringify(first.history)) });
      await chat.send(reply);
      expect(chat.requests[0].text).to.include('Count the rows').and.include(`is ${choice}.`);
    });
  }

  it('is not answered by a request with another command', async () => {
    const chat = chatWith([], { states: [which()] });
    await chat.send('Count');
    expect((await chat.send('users', { command: 'help' })).record.resumed).to.equal(undefined);
  });

  for (const choices of [undefined, ['Users']]) {
    it(`is an input box where no chat can wait, ${choices ? 'after' : 'with no'} choices`, async () => {
      host.answerDialogs(({ items }) => items.at(-1) ?? 'orders');
      const model = scripted(['7']);
      await runTurn({ model, question: 'Count', states: [which(choices)] });
      expect(model.requests[0].text).to.include('The table is orders.');
    });
  }
});

describe('a flow of states', () => {
  function migration() {
    const applied = [];
    const plan = defineState({
      name: 'plan',
      before: 'render',
      initialData: { version: 0 },
      run: ({ turn }) => ({ data: { version: turn.data.version + 1 } }),
    });
    const confirm = defineState({
      name: 'confirm',
      before: 'render',
      redirects: ['plan', 'apply'],
      run({ turn, choice }) {
        if (choice) return { goto: choice === 'Apply' ? 'apply' : 'plan' };
        const message = `Apply plan ${turn.dataOf(plan).version}?`;
        return { pause: { message, choices: ['Apply', 'Again'] } };
      },
    });
    const apply = defineState({
      name: 'apply',
      before: 'render',
      when: () => false,
      run: ({ turn }) => void applied.push(turn.dataOf(plan).version),
    });
    const verify = defineState({
      name: 'verify',
      before: 'done',
      redirects: ['plan'],
      run: () => (applied.length < 2 ? { goto: 'plan' } : {}),
    });
    return { applied, states: [plan, confirm, apply, verify] };
  }

  it('goes from one to another across pauses, with their data', async () => {
    const { applied, states } = migration();
    const chat = chatWith(['First.', 'Second.'], { states });
    expect((await chat.send('Migrate')).text).to.equal('Apply plan 1?');
    expect((await chat.send('Again')).text).to.equal('Apply plan 2?');
    const history = [...chat.history];
    const { record, text } = await chat.send('Apply');
    expect(path(record)).to.equal(
      '$resume confirm apply render request stream verify plan confirm $paused',
    );
    expect(text).to.equal('First.\n\nApply plan 3?');
    expect((await chat.send('Apply')).record.outcome).to.equal('answered');
    expect(applied).to.deep.equal([2, 3]);
    const replay = await replayTurn(record, { states: migration().states }, { history });
    expect(replay.difference).to.equal(undefined);
  });

  it('has those edges in its chart', () => {
    const edges = chartEdges(createTurnMachine(migration()))
      .filter(({ guard }) => guard === 'redirects')
      .map(({ from, to }) => `${from} ${to}`);
    expect(edges).to.deep.equal(['confirm plan', 'confirm apply', 'verify plan']);
  });

  const hop = (name, before, goto) =>
    defineState({ name, before, redirects: [goto], run: () => ({ goto }) });

  for (const [one, other] of [
    ['render', 'render'],
    ['request', 'done'],
    ['done', 'done'],
    ['done', 'invokeTools'],
  ]) {
    it(`ends at the limit if states before ${one} and ${other} keep going to each other`, async () => {
      let reached = false;
      const next = defineState({ name: 'next', before: other, run: () => void (reached = true) });
      const states = [hop('a', one, 'b'), hop('b', other, 'a'), next];
      const { record } = await chatWith(() => 'Ok', { states, maxRounds: 4 }).send('Go');
      expect([record.outcome, reached]).to.deep.equal(['roundLimit', false]);
      expect(record.transitions.length).to.be.below(20);
    });
  }

  for (const [what, states] of [
    ['a state that is not there', [hop('a', 'render', 'b')]],
    ['a state before failed', [hop('a', 'render', 'b'), hop('b', 'failed', 'a')]],
  ]) {
    it(`is refused if it leads to ${what}`, () => {
      expect(() => createTurnMachine({ states })).to.throw(/"a": "redirects" holds "b"/);
    });
  }

  it('lends its data to a state that a sub-agent inherits', async () => {
    const seen = [];
    const plan = defineState({ name: 'plan', before: 'render', run: () => ({ data: 'The plan' }) });
    const watch = defineState({
      name: 'watch',
      before: 'invokeTools',
      redirects: ['plan'],
      run: ({ turn }) => void seen.push(turn.dataOf(plan)),
    });
    const agent = defineAgentTool({ name: 'agent', description: 'Works.', tools: [tool('ls')] });
    const script = [{ call: 'agent', input: { task: 'Look' } }, { call: 'ls' }, 'Seen.', 'Ok'];
    await chatWith(script, { tools: [agent], states: [plan, watch] }).send('Go');
    expect(seen).to.deep.equal(['The plan', 'The plan']);
  });
});
