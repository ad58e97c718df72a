import { expect } from 'chai';
import { ToolIndex } from '../../../src/tools/ToolIndex';

const index = new ToolIndex([
  { name: 'createDirectory', description: 'Creates a directory.' },
  { name: 'delete_entries', description: 'Deletes entries from a table.' },
  { name: 'merge-pull-request', description: 'Merges it.' },
  {
    name: 'convert',
    description: 'Converts.',
    inputSchema: { properties: { to: { enum: ['celsius'] } } },
  },
  { name: 'tenki', description: '今日の天気を調べる' },
  { name: 'bare' },
]);

describe('an index of tools', () => {
  for (const [how, query, name] of [
    ['other forms of its words', 'deleting an entry', 'delete_entries'],
    ['a word of its name', 'make a directory', 'createDirectory'],
    ['the start of a word', 'land the pull req', 'merge-pull-request'],
    ['a misspelt word', 'directary', 'createDirectory'],
    ['its input', 'degrees in Celsius', 'convert'],
    ['a language with no spaces', '天気', 'tenki'],
    ['its name in a sentence', 'create a directory, then call delete_entries.', 'delete_entries'],
  ]) {
    it(`finds one by ${how}`, () => expect(index.search(query, 1)).to.deep.equal([name]));
  }

  it('finds none where no word matches', () => {
    for (const query of ['', 'the of', 'zebra', '(*', 'constructor']) {
      expect(index.search(query, 5)).to.deep.equal([]);
    }
  });

  it('ranks each of 1,000 like tools first for its name', () => {
    const names = [
      ...Array.from({ length: 995 }, (_, i) => `get_${i}`),
      'get',
      'Get',
      'the',
      'get-1',
      '_',
    ];
    const many = new ToolIndex(names.map((name) => ({ name, description: 'Get the get_1.' })));
    for (const name of names) expect(many.search(name, 1)).to.deep.equal([name]);
  });
});
