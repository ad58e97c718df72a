import { expect } from 'chai';
import { callsOf, chatWith, tool } from '../../support/chat';

/** The best match for each query, among these tools and so many others that the model must search. */
async function findBest(described, queries) {
  const others = Array.from({ length: 130 }, (_, i) => ({
    name: `other${i}`,
    description: 'Unrelated.',
  }));
  const tools = [...described, ...others].map((one) => tool(one.name, undefined, one));
  const calls = queries.map((query) => ({ call: 'find_tools', input: { query } }));
  const { record } = await chatWith([calls, 'Done.'], { tools }).send('Go');
  return callsOf(record).map(({ result }) => /^- (\S+):/m.exec(result)?.[1] ?? result);
}

const TOOLS = [
  { name: 'createDirectory', description: 'Creates a directory.' },
  { name: 'delete_entries', description: 'Deletes entries from a table.' },
  { name: 'merge-pull-request', description: 'Merges it.' },
  {
    name: 'convert',
    description: 'Converts.',
    inputSchema: { properties: { to: { enum: ['celsius'] } } },
  },
  { name: 'tenki', description: '今日の天気を調べる' },
  { name: 'bare', description: undefined },
];

describe('find_tools', () => {
  for (const [how, query, name] of [
    ['other forms of its words', 'deleting an entry', 'delete_entries'],
    ['a word of its name', 'make a directory', 'createDirectory'],
    ['the start of a word', 'land the pull req', 'merge-pull-request'],
    ['a misspelt word', 'directary', 'createDirectory'],
    ['its input', 'degrees in Celsius', 'convert'],
    ['a language with no spaces', '天気', 'tenki'],
    ['its name in a sentence', 'create a directory, then call delete_entries.', 'delete_entries'],
  ]) {
    it(`finds one by ${how}`, async () =>
      expect(await findBest(TOOLS, [query])).to.deep.equal([name]));
  }

  it('finds none where no word matches', async () => {
    const found = await findBest(TOOLS, ['', 'the of', 'zebra', '(*', 'constructor']);
    expect(found).to.deep.equal(Array(5).fill('No tool matches. Try other words.'));
  });

  it('ranks a tool first for its name, among 1,000 like it', async () => {
    const odd = ['get', 'Get', 'the', 'get-1', '_'];
    const names = [...Array.from({ length: 995 }, (_, i) => `get_${i}`), ...odd];
    const tools = names.map((name) => ({ name, description: 'Get the get_1.' }));
    const asked = ['get_0', 'get_1', 'get_10', 'get_994', ...odd];
    expect(await findBest(tools, asked)).to.deep.equal(asked);
  });
});
