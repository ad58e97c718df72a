import { expect } from 'chai';
import { addModel, chatWith, PROTOCOLS } from './wire';

const namesOf = ({ tools }) => tools.map(({ name }) => name);
const lastResult = ({ items }) =>
  items.findLast(({ result }) => result !== undefined)?.result ?? '';

/** Searches what a marker names, and then reads the page at the line that it found. */
const seeker = (first) => (request) => {
  const all = request.lines.join('\n');
  const id = /read_more \{"id":"(.*?)","line"/.exec(all)?.[1];
  if (!id) return first;
  const reads = all.match(/\[call read_more/g)?.length ?? 0;
  if (!reads) return { call: 'read_more', input: { id, search: 'needle' } };
  const line = Number(/(\d+)\W+the needle/.exec(lastResult(request))[1]);
  return reads === 1 ? { call: 'read_more', input: { id, line } } : `Line ${line}.`;
};

for (const protocol of PROTOCOLS) {
  describe(`beyond the window, on ${protocol}`, () => {
    it('a model finds one line in a result of 5 MB, and the tool ran once', async () => {
      const options = ({ tool }) => {
        const lines = Array.from({ length: 200_000 }, (_, i) =>
          i === 123_455 ? 'the needle' : `line ${i} of some plain text`,
        );
        return { tools: [tool('dump', () => lines.join('\n'))] };
      };
      const chat = await chatWith({
        protocol,
        window: 8000,
        replies: seeker({ call: 'dump' }),
        options,
      });
      const { text, runs } = await chat.ask('Where is it?');
      expect([text.trim(), runs.length]).to.deep.equal(['Line 123456.', 1]);
    });

    it('a model finds one line in a cut attachment', async () => {
      const files = {
        'hay.txt': `${'hay and more hay\n'.repeat(30_000)}the needle\n${'hay\n'.repeat(9000)}`,
      };
      const chat = await chatWith({ protocol, window: 8000, replies: seeker() });
      expect((await chat.ask('Where is it?', { files })).text.trim()).to.equal('Line 30001.');
    });

    it('one of 1,000 tools is found, run, and offered in the next turn', async () => {
      const options = ({ tool }) => ({
        tools: Array.from({ length: 1000 }, (_, i) =>
          tool(`tool_${i}`, undefined, { description: `Works on topic${i}.` }),
        ),
      });
      const replies = [
        { call: 'find_tools', input: { query: 'topic777' } },
        { call: 'tool_777' },
        'Done.',
        'Yes.',
      ];
      const chat = await chatWith({ protocol, replies, options });
      const { runs, arrived } = await chat.ask('Go');
      expect([runs, arrived.map((request) => namesOf(request).includes('tool_777'))]).to.deep.equal(
        [[['tool_777', {}]], [false, true, true]],
      );
      expect(namesOf((await chat.ask('Sure?')).arrived[0])).to.include('tool_777');
    });

    it('summaries keep every fact, most requests start as the last did, and usage counts it all', async () => {
      const factsIn = ({ lines }) => [...new Set(lines.join().match(/FACT\d+/g))];
      const writer = await addModel({
        protocol,
        window: 4000,
        replies: (request) => factsIn(request).join(' '),
      });
      const options = ({ lib, modelOf, given }) => ({
        states: [lib.summarizeHistory({ model: modelOf(given) })],
      });
      const chat = await chatWith({
        protocol,
        window: 4000,
        replies: () => 'An answer of some length. '.repeat(12),
        options,
        given: writer.id,
      });
      let input = 0;
      for (let i = 0; i < 50; i++) input += (await chat.ask(`Note FACT${i}`)).record.usage.input;

      const { requests } = chat.model;
      expect(factsIn(requests.at(-1))).to.have.length(50);
      expect(writer.requests.length).to.be.within(1, 10);
      const anew = requests
        .slice(1)
        .filter(({ lines }, i) => !lines.join().startsWith(requests[i].lines.join()));
      expect(anew.length).to.be.at.most(10);
      expect(input).to.equal(
        [...requests, ...writer.requests].reduce((sum, { usage }) => sum + usage.input, 0),
      );
    });
  });

  describe(`the loop, on ${protocol}`, () => {
    it("counts a sub-agent and a retry in its usage, by the server's figures", async () => {
      const options = ({ lib, tool }) => ({
        tools: [
          lib.defineAgentTool({ name: 'helper', description: 'Helps.', tools: [tool('look')] }),
        ],
      });
      const replies = [
        { call: 'helper', input: { task: 'Look' } },
        { call: 'look' },
        [],
        'Seen.',
        'Done.',
      ];
      const chat = await chatWith({ protocol, replies, options });
      const { record, arrived } = await chat.ask('Go');
      const sum = (key) => arrived.reduce((total, { usage }) => total + usage[key], 0);
      expect([arrived.length, record.usage]).to.deep.equal([
        5,
        { input: sum('input'), output: sum('output'), cached: sum('cached') },
      ]);
    });

    it('goes on after a pause, though the reasoning behind the call is gone', async () => {
      const options = ({ lib, tool }) => ({
        tools: [tool('write')],
        states: [lib.approveTools({ ask: 'chat' })],
      });
      const chat = await chatWith({
        protocol,
        rules: ['signedCalls'],
        replies: [[{ thinking: 'I should.' }, { call: 'write' }], 'Written.'],
        options,
      });
      expect((await chat.ask('Write it')).runs).to.deep.equal([]);
      const { text, runs, arrived } = await chat.ask('Allow');
      expect([text.trim(), runs.length]).to.deep.equal(['Written.', 1]);
      expect(arrived.at(-1).lines.join()).to.include('write result').and.not.include('Allow');
    });
  });
}
