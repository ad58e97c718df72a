import { expect } from 'chai';
import { screenshot } from '../vscode/chatView';
import { addModel, code, writeFiles } from './wire';

/** A model that knows only what its request tells it. */
function reply({ items }) {
  const asked = items.findLastIndex(({ role, text }) => role === 'user' && text?.endsWith('?'));
  const results = items.flatMap(({ result }) => result ?? []);
  if (items[asked].text.includes('earlier')) return `Earlier I read: "${results.at(-1)}"`;
  if (!results.length) return { call: 'guide_list_folder' };
  if (results.length === 1) {
    return { call: 'guide_read_file', input: { path: /^.*\.txt$/m.exec(results[0])[0] } };
  }
  return `Your notes say: "${results[1]}"`;
}

describe('the packed example, in the Chat view through Copilot', () => {
  it('answers with tools, and then from the record', async () => {
    writeFiles({ 'notes.txt': 'The code word is heron.' });
    const model = await addModel({ protocol: 'messages', replies: reply });
    await code.call('newChat', model.id);
    await code.chat.type('@guide What do my notes say?');
    await code.chat.shows('Your notes say: "The code word is heron."');
    await code.chat.unfold();
    await code.chat.response().getByText('Finished with 2 steps').click();
    await code.chat.response().getByText('Reading a file').first().waitFor();

    writeFiles({ 'notes.txt': 'The code word is now stork.' });
    await code.chat.type('@guide What did you read earlier?');
    await code.chat.shows('Earlier I read: "The code word is heron."');
    await screenshot(code.page, 'the example through Copilot');

    expect(model.problems).to.deep.equal([]);
    expect(model.requests).to.have.length(4);
    expect(model.requests[3].lines).to.include.members([
      'assistant: [call guide_read_file {"path":"notes.txt"}]',
      'user: [result] The code word is heron.',
    ]);
  });
});
