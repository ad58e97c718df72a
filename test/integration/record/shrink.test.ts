import { expect } from 'chai';
import { defineAgentTool, getTurnRecord } from '../../../src';
import { shrinkRecord } from '../../../src/record/shrink';
import { callsOf, chatWith, prose, scripted, tool } from '../../support/chat';

const LIMIT = 512 * 1024;
const many = (length, make) => Array.from({ length }, (_, i) => make(i));

describe('a record that is too large', () => {
  it('keeps the reports of sub-agents whole, and cuts what they read', async () => {
    const reports = many(4, (i) => prose(8000, `report ${i}`));
    const page = prose(5000);
    const agents = reports.map((report, i) =>
      defineAgentTool({
        name: `agent${i}`,
        description: 'Reads.',
        tools: [tool('read', () => page)],
        model: scripted([many(50, (n) => ({ call: 'read', input: { n } })), report], {
          maxInputTokens: 200_000,
        }),
      }),
    );
    const calls = agents.map(({ name }) => ({ call: name, input: { task: 'Read' } }));
    const chat = chatWith(
      [calls, 'Done.', 'Still here.'],
      { tools: agents },
      { maxInputTokens: 200_000 },
    );
    const { record } = await chat.send('Go');
    expect(Buffer.byteLength(JSON.stringify(record))).to.be.within(LIMIT * 0.95, LIMIT);
    expect(callsOf(record).map(({ result }) => result)).to.deep.equal(reports);
    expect(callsOf(callsOf(record)[0].record)[0].result).to.include('characters omitted');

    await chat.send('And?');
    for (const report of reports) expect(chat.requests[2].text).to.include(report.trim());
  });

  // One string stands in many places, so these take megabytes, and their JSON would take gigabytes.
  const recordWith = (calls, more = {}) => ({
    version: 1,
    outcome: 'answered',
    transitions: [],
    rounds: [
      {
        step: 0,
        text: '',
        calls: calls.map((call, i) => ({
          id: `c${i}`,
          name: 't',
          status: 'ok',
          input: '{}',
          result: 'Report',
          ...call,
        })),
      },
    ],
    ...more,
  });
  const huge = () => 'x'.repeat(10_000_000);
  const pictures = () =>
    Array(110).fill({ images: [{ mimeType: 'image/png', data: huge().slice(5e6) }] });

  for (const [what, make, limit = LIMIT] of [
    [
      '18 sub-agents with three results of 10 MB',
      () => recordWith(Array(18).fill({ record: recordWith(Array(3).fill({ result: huge() })) })),
    ],
    ['110 large images', () => recordWith(pictures())],
    ['110 large images, with no limit set', () => recordWith(pictures()), Infinity],
    [
      "110 large images in a state's question",
      () => recordWith([{}], { asides: [{ step: 0, record: recordWith(pictures()) }] }),
    ],
  ]) {
    it(`for a string is still stored: ${what}`, () => {
      const turnRecord = shrinkRecord(make(), limit);
      expect(JSON.stringify(turnRecord).length).to.be.at.most(LIMIT);
      expect(JSON.stringify(turnRecord)).to.match(
        /An image was left out|99\d{5} characters omitted/,
      );
      for (const { result } of callsOf(getTurnRecord({ metadata: { turnRecord } }))) {
        expect(result).to.match(/^Report/);
      }
    });
  }
});
