import { expect } from 'chai';
import { chatWith, PROTOCOLS } from './wire';

for (const protocol of PROTOCOLS) {
  describe(`a chat through Copilot, on ${protocol}`, () => {
    for (const [how, where] of [
      ['ask', 'in the extension host'],
      ['type', 'in the Chat view'],
    ]) {
      it(`runs two calls ${where}, and the next turn knows them`, async () => {
        const chat = await chatWith({
          protocol,
          replies: [
            [
              'Looking. ',
              { call: 'look', input: { at: 'a' } },
              { call: 'look', input: { at: 'b' } },
            ],
            'Both are fine.',
            'I looked at a and b.',
          ],
          options: ({ tool }) => ({ tools: [tool('look', ({ at }) => `${at} is fine`)] }),
        });
        const first = await chat[how]('Check a and b');
        expect(first.text).to.match(/^Looking\.\s+Both are fine\.$/);
        expect(first.runs).to.deep.equal([
          ['look', { at: 'a' }],
          ['look', { at: 'b' }],
        ]);

        const second = await chat[how]('What did you do?');
        expect(second.runs).to.deep.equal([]);
        expect(second.arrived[0].lines.map((line) => line.trim())).to.include.members([
          'user: Check a and b',
          'assistant: [call look {"at":"a"}]',
          'assistant: [call look {"at":"b"}]',
          'user: [result] a is fine',
          'user: [result] b is fine',
          'assistant: Both are fine.',
          'user: What did you do?',
        ]);
      });
    }
  });
}
