import { expect } from 'chai';
import {
  approveTools,
  defineAgentTool,
  defineState,
  fallBackTo,
  summarizeHistory,
} from '../../src';
import { replayTurn } from '../../src/testing';
import { callsOf, chatWith, never, prose, scripted, tool } from '../support/chat';

const pauseBefore = (before, when = undefined) =>
  defineState({
    name: 'ask',
    before,
    when,
    run: ({ choice }) => (choice ? undefined : { pause: { message: 'Go?', choices: ['Go'] } }),
  });

describe('what generated conversations found', () => {
  describe('a resumed turn', () => {
    it('reads more of a result from before the pause', async () => {
      const script = [
        { call: 'read', id: 'long' },
        [{ call: 'read_more', input: { id: 'long', search: 'line 900 ' } }, { call: 'write' }],
        'Done.',
      ];
      const tools = [tool('read', () => prose(60_000)), tool('write')];
      const states = [approveTools({ tools: ['write'], ask: 'chat' })];
      const chat = chatWith(script, { tools, states }, { maxInputTokens: 4000 });
      await chat.send('Hi');
      const [more] = callsOf((await chat.send('Allow')).record);
      expect(more).to.include({ name: 'read_more', status: 'ok' });
      expect(more.result).to.include('line 900 of some ordinary text');
    });

    it('still knows which turns are left out, and has them summarized', async () => {
      const summarizer = scripted(() => 'The summary.');
      const options = {};
      const chat = chatWith(() => prose(1500), options, { maxInputTokens: 2000 });
      for (let i = 0; i < 6; i++) await chat.send(`Question ${i}`);
      const isFirst = ({ decisions }) => !decisions.length;
      options.states = [pauseBefore('request', isFirst), summarizeHistory({ model: summarizer })];
      await chat.send('And now?');
      expect((await chat.send('Go')).record.summary.text).to.equal('The summary.');
    });

    it("leaves an earlier turn's call its id when the provider uses that id again", async () => {
      const call = { call: 'read', id: 'call_0' };
      const options = { tools: [tool('read')] };
      const chat = chatWith([call, 'One.', call, 'Two.'], options);
      await chat.send('First');
      options.states = [pauseBefore('rerender')];
      await chat.send('Second');
      await chat.send('Go');
      const [before, after] = chat.requests.slice(-2);
      expect(after.messages.slice(0, before.messages.length)).to.deep.equal(before.messages);
    });

    it('tells an answer before the feedback on it', async () => {
      const again = defineState({
        name: 'again',
        before: 'done',
        redirects: ['rerender'],
        when: ({ rounds }) => rounds.length === 1,
        run: () => ({ goto: 'rerender', feedback: 'Again.' }),
      });
      const chat = chatWith(['One.', 'Two.'], { states: [again, pauseBefore('rerender')] });
      await chat.send('Hi');
      await chat.send('Go');
      expect(chat.requests[1].lines).to.deep.equal(['user: Hi', 'assistant: One.', 'user: Again.']);
    });

    it("freezes nothing in the chat's history", async () => {
      const chat = chatWith(['Done.'], { states: [pauseBefore('request')] });
      const { record } = await chat.send('Hi');
      await chat.send('Go');
      expect(record.decisions[0].pause).not.to.be.frozen;
    });
  });

  describe('a replay', () => {
    it('finds the tools that the turn found', async () => {
      const options = { tools: Array.from({ length: 140 }, (_, i) => tool(`spare_${i}`)) };
      const script = [{ call: 'find_tools', input: { query: 'spare_130' } }, 'Done.'];
      const { record } = await chatWith(script, options).send('Hi');
      expect(record.found).to.include('spare_130');
      expect((await replayTurn(record, options)).record.found).to.deep.equal(record.found);
    });

    it('charges the budget with what a sub-agent spent', async () => {
      const agent = defineAgentTool({
        name: 'agent',
        description: 'Helps.',
        tools: [tool('read')],
      });
      const options = { tools: [agent], budget: { calls: 2 } };
      const script = [
        { call: 'agent', input: { task: 'Read.' } },
        { call: 'read' },
        'Read.',
        'Done.',
      ];
      const { record } = await chatWith(script, options).send('Hi');
      expect(record.limit).to.equal('calls');
      expect((await replayTurn(record, options)).difference).to.equal(undefined);
    });

    it('enters a redacting state in which the turn was stopped', async () => {
      const redact = defineState({
        name: 'redact',
        before: 'rerender',
        rewritesResults: true,
        when: ({ results }) => results.some(({ result }) => result.includes('secret')),
        run: () => (chat.cancel(), never()),
      });
      const options = { tools: [tool('read', () => 'A secret.')], states: [redact] };
      const chat = chatWith([{ call: 'read' }], options);
      const { record } = await chat.send('Hi');
      expect(record.transitions.at(-1)).to.include({ from: 'redact', to: 'cancelled' });
      expect((await replayTurn(record, options)).difference).to.equal(undefined);
    });

    it('does not blame the model for a failure of transformText', async () => {
      const transformText = () => {
        throw new Error('Broken.');
      };
      const options = { transformText, states: [fallBackTo([scripted([])])], errorMode: 'result' };
      const { record } = await chatWith(['Hello.'], options).send('Hi');
      expect(record.outcome).to.equal('failed');
      expect((await replayTurn(record, options)).difference).to.equal(undefined);
    });

    it('finds no difference when time ran out between two results', async () => {
      const options = { tools: [tool('quick'), tool('slow', never)], budget: { ms: 200 } };
      const { record } = await chatWith([[{ call: 'quick' }, { call: 'slow' }]], options).send(
        'Hi',
      );
      expect(record.limit).to.equal('ms');
      expect((await replayTurn(record, options)).difference).to.equal(undefined);
    });
  });
});
