import { expect } from 'chai';
import { chatWith, PROTOCOLS } from './wire';

const write = (path) => ({ call: 'write', input: { path } });
const results = ({ arrived }) => arrived.at(-1).items.flatMap(({ result }) => result ?? []);
const inChat = ({ lib, tool, given }) => ({
  tools: [tool('write'), tool('roll')],
  states: [lib.approveTools({ tools: ['write'], ask: 'chat', ...given })],
});

for (const protocol of PROTOCOLS) {
  describe(`approval through Copilot, on ${protocol}`, () => {
    it('runs what was allowed, in order, and gives the model the reason for a Skip', async () => {
      const replies = [['a', 'b', 'c'].map(write), 'Done.'];
      const chat = await chatWith({ protocol, replies, options: inChat, given: { each: true } });
      await chat.ask('Write three');
      await chat.ask('Allow.');
      await chat.ask('Skip: use staging');
      const turn = await chat.ask('Allow');
      expect(turn.runs.map(([, { path }]) => path)).to.deep.equal(['a', 'c']);
      expect(results(turn)[1]).to.include('They said: use staging');
      expect(turn.arrived[0].lines.join('\n')).not.to.match(/Allow|Skip/);
    });

    it('answers each of twenty equal calls, and runs five, or one that needs approval', async () => {
      const twenty = (call) => Array.from({ length: 20 }, () => ({ ...call }));
      const replies = [[...twenty({ call: 'roll', input: {} }), ...twenty(write('a'))], 'Done.'];
      const chat = await chatWith({ protocol, replies, options: inChat });
      expect((await chat.ask('Go')).text).to.include('Allow this tool call?');
      const turn = await chat.ask('Allow');
      expect(turn.runs.map(([name]) => name)).to.deep.equal([...Array(5).fill('roll'), 'write']);
      expect(results(turn).filter((text) => text.includes('repeats'))).to.have.length(34);
    });

    it('sends a valid history after an approval that another question left behind', async () => {
      const chat = await chatWith({ protocol, replies: [write('a'), 'Noon.'], options: inChat });
      await chat.ask('Write');
      const turn = await chat.ask('What time is it?');
      expect([turn.runs, results(turn)]).to.deep.equal([[], ['The call was not run.']]);
      expect(turn.text).to.match(/was not run: write[^]*Noon/);
    });
  });
}

describe('safety through Copilot', () => {
  it('makes no request on Retry, and runs nothing again', async () => {
    const chat = await chatWith({ replies: [write('a'), 'Done.'], options: inChat });
    await chat.ask('Write');
    expect((await chat.ask('Allow')).runs).to.have.length(1);
    chat.turns.pop();
    const { text, runs, arrived } = await chat.ask('Allow');
    expect([text.includes('already run once'), runs, arrived]).to.deep.equal([true, [], []]);
  });

  it('asks about a tool whose name was misspelled', async () => {
    const given = { tools: ['wirte'] };
    const chat = await chatWith({ replies: [write('a')], options: inChat, given });
    const { runs, record } = await chat.ask('Write');
    expect([runs, record.paused.choices]).to.deep.equal([[], ['Allow', 'Skip']]);
  });

  it('runs no call that an approving state did not allow', async () => {
    const options = ({ lib, tool }) => ({
      tools: [tool('write')],
      states: [
        lib.defineState({ name: 'a', before: 'invokeTools', approves: ['write'], run() {} }),
      ],
    });
    const turn = await (await chatWith({ replies: [write('a'), 'Ok'], options })).ask('Write');
    expect([turn.runs, results(turn)[0]]).to.deep.equal([
      [],
      'The call was rejected: it needs approval, and nobody was asked.',
    ]);
  });

  it('lets no result out when a redacting state throws, in this turn or the next', async () => {
    const options = ({ lib, tool }) => {
      const run = ({ turn }) => JSON.parse(turn.results[0].result);
      return {
        tools: [tool('env', () => 'password=hunter2')],
        states: [lib.defineState({ name: 'a', before: 'rerender', rewritesResults: true, run })],
      };
    };
    const chat = await chatWith({ replies: [{ call: 'env', input: {} }, 'Ok'], options });
    const turns = [await chat.ask('Look'), await chat.ask('And now?')];
    expect(turns[0].record.outcome).to.equal('failed');
    expect(JSON.stringify(turns)).not.to.include('password');
  });

  it('sends earlier calls under the present names, after a state has changed the tools', async () => {
    const options = ({ lib, tool }) => {
      const tools = [tool('fs.read'), tool('fs_read')];
      const when = ({ rounds }) => rounds.length === 2;
      return {
        tools: [tools[0]],
        states: [lib.defineState({ name: 'a', before: 'rerender', when, run: () => ({ tools }) })],
      };
    };
    const read = { call: 'fs_read', input: {} };
    const { arrived } = await (await chatWith({ replies: [read, read, 'Ok'], options })).ask('Go');
    const names = arrived[2].items.flatMap(({ call }) => call ?? []);
    expect(names).to.deep.equal(['fs_read_2', 'fs_read_2']);
  });
});
