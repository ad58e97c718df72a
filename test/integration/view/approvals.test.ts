import { expect } from 'chai';
import vscode = require('vscode');
import { approveTools, defineAgentTool, defineState, defineTool } from '../../../src';
import { ledger } from '../../../src/tools/ApprovalLedger';
import { scripted } from '../../support/chat';
import { answerWith, handlerWith } from '../../support/hosts';
import { createGate, openView } from '../../support/view';

const PAY = { call: 'pay', input: { sql: 'UPDATE accounts' } };
const statuses = (calls) => calls.map(({ status }) => status);

let runs, pay, gate;
const definePay = () => {
  [runs, gate] = [[], undefined];
  pay = defineTool({
    name: 'pay',
    title: 'Pay a Bill',
    description: 'Pays.',
    needsApproval: true,
    describe: ({ sql }) => ({ language: 'sql', code: sql }),
    invoke: async ({ input }) => (runs.push(input.sql), await gate?.wait(), 'Paid'),
  });
};

/** A view in which the model has been asked to pay. */
async function askToPay(script, options = {}) {
  const all = { tools: [pay], states: [approveTools({ ask: 'chat' })], participant: 'guide' };
  const model = scripted(script);
  const handler = handlerWith({ ...all, ...options });
  const shown = await openView({
    handler,
    model,
    followupProvider: { provideFollowups: () => [] },
  });
  await shown.send('Pay');
  const openWindow = () => openView({ handler, model }, { ...shown.context });
  return Object.assign(shown, { model, openWindow });
}

const reload = (shown) => (ledger.clear(), shown.reload());

describe('an approval in the view', () => {
  beforeEach(definePay);

  it('is the card with its buttons, and Allow is no question', async () => {
    const first = await askToPay([['I will pay.', PAY], 'Done.']);
    const second = await reload(first);
    for (const { last, buttons } of [first, second]) {
      expect(last).to.include({ text: 'I will pay.', status: 'waiting' });
      expect(last.calls[0]).to.include({
        status: 'waiting',
        input: '```sql\nUPDATE accounts\n```',
      });
      expect(buttons).to.deep.equal(['New Chat', 'Allow', 'Skip']);
    }
    await Promise.all([second.click('Allow'), second.click('Allow')]);
    for (const { turns, last, buttons } of [second, await reload(second)]) {
      expect([turns.length, last.question, last.text]).to.eql([1, 'Pay', 'I will pay.\n\nDone.']);
      expect([statuses(last.calls), buttons]).to.deep.equal([['ok'], ['New Chat', 'Retry']]);
    }
    expect(runs).to.have.length(1);
  });

  it('is not asked again by Retry after a reload, and its call is not repeated', async () => {
    const first = await askToPay([PAY, new Error('Down.'), 'Done.']);
    await first.click('Allow');
    expect(first.last.error).to.include('Down.');
    const shown = await reload(first);
    await shown.click('Retry');
    expect([shown.turns.length, statuses(shown.last.calls)]).to.deep.equal([1, ['ok']]);
    expect([shown.last.text, shown.last.error, runs.length]).to.deep.equal(['Done.', undefined, 1]);
    expect(first.model.requests[2].lines.at(-1)).to.include('Paid');
  });

  for (const [how, answer, turns] of [
    ['Skip', (shown) => shown.click('Skip'), 1],
    ['another question', (shown) => shown.send('Never mind'), 2],
  ]) {
    it(`shows that the call was not run after ${how}`, async () => {
      const first = await askToPay([PAY, 'Very well.']);
      await answer(first);
      for (const shown of [first, await reload(first)]) {
        expect([shown.turns.length, statuses(shown.turns[0].calls)]).to.eql([turns, ['skipped']]);
        expect(shown.last.text).to.include('Very well.');
        expect(shown.buttons).not.to.include('Allow');
      }
      expect(runs).to.deep.equal([]);
    });
  }

  it('leaves nothing for a search to find that the user did not see', async () => {
    const shown = await askToPay([PAY, 'Done.', 'Again.']);
    for (const label of ['Allow', 'Retry']) await shown.click(label);
    expect([await shown.listChats('allow'), await shown.listChats('accounts')]).to.eql([
      [],
      ['Pay'],
    ]);
  });

  it('shows every call that it is for', async () => {
    const shown = await askToPay([[PAY, { call: 'pay', input: { sql: 'DELETE' } }], 'Done.']);
    expect(shown.data.blocks.map(({ card }) => card.details.input.text)).to.deep.equal([
      '```sql\nUPDATE accounts\n```',
      '```sql\nDELETE\n```',
    ]);
    await shown.click('Allow');
    expect(runs).to.deep.equal(['UPDATE accounts', 'DELETE']);
  });

  it('shows 50,000 characters, and opens a longer call in an editor', async () => {
    const call = (lines) => ({
      call: 'pay',
      input: { sql: `${'SELECT 1;\n'.repeat(lines)}DELETE` },
    });
    expect((await askToPay([call(4990)])).last.calls[0].input).to.include('DELETE');
    const { data, page } = await askToPay([call(5010)]);
    const { more } = data.blocks[0].card.details.input;
    await page.post({ type: 'action', turn: data.id, key: more.action });
    expect(vscode.window.activeTextEditor.document.getText()).to.match(/DELETE$/);
  });

  it('runs once if it is allowed in two windows', async () => {
    const first = await askToPay([PAY, 'Done.']);
    const second = await first.openWindow();
    await first.click('Allow');
    ledger.clear();
    await second.click('Allow');
    expect(second.notice).to.include('gone on in another window');
    expect([statuses(second.last.calls), runs.length]).to.deep.equal([['ok'], 1]);
  });

  it('in a stale window runs nothing that it did not show', async () => {
    const first = await askToPay([PAY, { call: 'pay', input: { sql: 'DROP TABLE' } }]);
    const stale = await first.openWindow();
    await first.click('Skip');
    await stale.click('Allow');
    expect([runs, statuses(stale.last.calls)]).to.deep.equal([[], ['skipped', 'waiting']]);
    expect(stale.last.calls[1].input).to.include('DROP TABLE');
  });

  it('is not given by Retry of a question that a stale window sent without seeing it', async () => {
    const first = await askToPay(['Shall I?', PAY, 'Allow what?', 'Allow what?']);
    const stale = await first.openWindow();
    await first.send('Go on');
    await stale.send('Allow');
    expect(statuses(stale.turns[1].calls)).to.deep.equal(['skipped']);
    await stale.click('Retry');
    expect([runs, statuses(stale.turns[1].calls)]).to.deep.equal([[], ['skipped']]);
  });

  it('has a card for each call of a model that uses one id for all', async () => {
    const same = { ...PAY, id: 'same' };
    const first = await askToPay([same, same, 'Done.', same]);
    await first.click('Allow');
    const shown = await reload(first);
    for (const label of ['Skip', 'Retry']) await shown.click(label);
    expect([statuses(shown.last.calls), runs.length]).to.eql([['ok', 'skipped', 'waiting'], 1]);
  });

  it('is sent again by Retry if the handler threw before the turn went on', async () => {
    const first = await askToPay([PAY, 'Done.']);
    const handler = handlerWith({ tools: [pay], states: [approveTools({ ask: 'chat' })] });
    const broken = await first.reload({ handler: () => Promise.reject(new Error('No file.')) });
    await broken.click('Allow');
    expect([broken.last.error, statuses(broken.last.calls)]).to.eql(['No file.', ['skipped']]);
    const shown = await broken.reload({ handler });
    await shown.click('Retry');
    expect([shown.turns.length, statuses(shown.last.calls), runs.length]).to.eql([1, ['ok'], 1]);
  });

  it('may have run if the window closes during its call, and Continue does not repeat it', async () => {
    const first = await askToPay([PAY, 'I cannot tell.']);
    gate = createGate();
    const allowed = first.click('Allow');
    await gate.reached;
    first.view.dispose();
    await allowed;
    const shown = await reload(first);
    await shown.click('Continue');
    expect([statuses(shown.last.calls), runs.length]).to.deep.equal([['unknown'], 1]);
    expect(first.model.requests[1].lines.at(-1)).to.include('may have run');
  });

  it('says so when it is dropped, if a fork of the chat has run its call', async () => {
    const shown = await askToPay([PAY, 'Very well.', 'Done.', 'Hello.']);
    await shown.send('Never mind');
    await shown.listChats();
    const [{ id }] = shown.page.chats;
    await shown.edit(1, 'Allow');
    await shown.page.post({ type: 'openChat', id });
    await shown.edit(1, 'Hi');
    for (const { page } of [shown, await reload(shown)]) {
      expect(page.turns[0].blocks[0].card).to.include({
        statusLabel: 'Not run again',
        error: 'This call has already run once.',
      });
    }
  });

  it('holds for one chat with "Allow for this chat"', async () => {
    const states = [approveTools({ ask: 'chat', remember: true })];
    const shown = await askToPay([PAY, 'Done.', PAY, 'Done.', PAY], { states });
    await shown.click('Allow for this chat');
    await shown.send('Again');
    await shown.click('New Chat');
    await shown.send('Once more');
    expect([shown.last.status, runs.length]).to.deep.equal(['waiting', 2]);
  });

  it('is on the card, and in no dialog, for a handler with no approveTools', async () => {
    const dialogs = answerWith();
    const shown = await askToPay([PAY, 'Done.'], { states: [] });
    expect([shown.last.status, runs]).to.deep.equal(['waiting', []]);
    await shown.click('Allow');
    expect([shown.last.text, runs.length, dialogs]).to.deep.equal(['Done.', 1, []]);
  });

  describe("of a sub-agent's call", () => {
    const AGENT = { call: 'agent', input: { task: 'Pay' } };
    const defineAgent = () =>
      defineAgentTool({ name: 'agent', description: 'Helps.', tools: [pay] });
    const askAgent = (...after) =>
      askToPay([AGENT, PAY, ...after], {
        tools: [defineAgent()],
        states: [approveTools({ tools: ['pay'], ask: 'chat' })],
      });

    for (const [label, status, count] of [
      ['Allow', 'ok', 1],
      ['Skip', 'skipped', 0],
    ]) {
      it(`is the nested card, which takes ${label} while the turn runs`, async () => {
        const dialogs = answerWith();
        const first = await askAgent('Reported.', 'Done.');
        expect([first.last.status, statuses(first.last.calls[0].calls)]).to.eql([
          'waiting',
          ['waiting'],
        ]);
        await first.click(label);
        for (const { last } of [first, await reload(first)]) {
          expect([last.text, statuses(last.calls[0].calls)]).to.deep.equal(['Done.', [status]]);
        }
        expect([runs.length, dialogs]).to.deep.equal([count, []]);
      });
    }

    it('shows its input to be allowed, but keeps none that may have been redacted', async () => {
      const redact = defineState({
        name: 'redact',
        before: 'rerender',
        rewritesResults: true,
        run: ({ turn }) => ({ rewrite: { [turn.results[0].id]: '[gone]' } }),
      });
      const first = await askToPay([AGENT, PAY, 'Reported.', 'Done.'], {
        tools: [defineAgent()],
        states: [redact],
      });
      expect(first.last.calls[0].calls[0].input).to.include('UPDATE accounts');
      await first.click('Allow');
      for (const { last } of [first, await reload(first)]) {
        expect(last.calls[0].calls[0]).to.include({
          title: 'Pay a Bill',
          status: 'ok',
          input: 'Hidden, as it may hold redacted text.',
          result: undefined,
        });
      }
    });

    it('ends with Stop, and its buttons then do nothing', async () => {
      const shown = await askAgent();
      const [{ action: key }] = shown.data.blocks[0].card.children[0].choices;
      await shown.click('Stop');
      await shown.page.post({ type: 'action', turn: shown.data.id, key });
      expect([shown.last.status, statuses(shown.last.calls[0].calls)]).to.eql([
        'stopped',
        ['skipped'],
      ]);
      expect([runs, shown.buttons]).to.deep.equal([[], ['New Chat', 'Retry']]);
    });

    it('keeps a question waiting until it is answered', async () => {
      const shown = await askAgent('Reported.', 'Done.', 'Welcome.');
      await shown.send('Allow');
      expect([runs, shown.turns.length]).to.deep.equal([[], 1]);
      await shown.click('Allow');
      expect(shown.turns.map(({ text }) => text)).to.deep.equal(['Done.', 'Welcome.']);
    });
  });
});
