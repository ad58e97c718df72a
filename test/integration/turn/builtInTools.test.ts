import { expect } from 'chai';
import { approveTools, defineState } from '../../../src';
import { sample } from '../../e2e/docs/samples';
import { callsOf, chatWith, folderWith, prose, statuses, tool } from '../../support/chat';

const offered = ({ options }) => options.tools?.map(({ name }) => name) ?? [];
const markedIn = (text) => JSON.parse([...text.matchAll(/read_more (\{"id".*?\})\]/g)][0][1]);

describe('read_more', () => {
  const NEEDLE = 'the needle is here';
  const haystack = (size) => `${prose(size / 2)}${NEEDLE}\n${prose(size / 2, 'more')}`;

  /** Follows the marker: searches, then reads the page at the line that the search named. */
  const seeker = (first) => (request) => {
    const { text, lines } = request;
    const reads = lines.filter((line) => line.includes('[call read_more')).length;
    if (!offered(request).includes('read_more')) return first;
    if (reads === 0) {
      return { call: 'read_more', input: { id: markedIn(text).id, search: 'NEEDLE is' } };
    }
    const line = Number(/(\d+)\W+the needle/.exec(lines.at(-1))[1]);
    return reads === 1
      ? { call: 'read_more', input: { id: markedIn(text).id, line } }
      : `Line ${line}.`;
  };
  const lineOf = (text) => text.split('\n').indexOf(NEEDLE) + 1;
  const reads = (record) =>
    callsOf(record)
      .filter(({ name }) => name === 'read_more')
      .map(({ result }) => result.includes(NEEDLE));

  it('finds one line in a result of 5 MB, by search and by page, with one run and no approval', async () => {
    const all = haystack(5_000_000);
    const [dump, asked] = [tool('dump', () => all), []];
    const states = [approveTools({ ask: ({ name }) => asked.push(name) > 0 })];
    const chat = chatWith(
      seeker({ call: 'dump' }),
      { tools: [dump], states },
      { maxInputTokens: 8000 },
    );
    const { text, record } = await chat.send('Where is it?');
    expect([text, dump.runs.length, asked, reads(record)]).to.deep.equal([
      `Line ${lineOf(all)}.`,
      1,
      ['dump'],
      [true, true],
    ]);
  });

  it('finds one line in a cut attachment, also for a participant with no tools', async () => {
    const all = haystack(1_000_000);
    const chat = chatWith(seeker(), {}, { maxInputTokens: 8000 });
    const { text, record } = await chat.send('Where is it?', {
      attachments: [folderWith({ a: all })('a')],
    });
    expect([text, reads(record)]).to.deep.equal([`Line ${lineOf(all)}.`, [true, true]]);
  });

  it('reads what the record kept of an earlier turn, and only as it was redacted', async () => {
    const dump = tool('dump', () =>
      haystack(100_000).replace(NEEDLE, `${NEEDLE} sk-abcdefghijklmnopqrstu`),
    );
    const script = (request, index) => [{ call: 'dump' }, 'Dumped.'][index] ?? seeker()(request);
    const chat = chatWith(
      script,
      { tools: [dump], states: [sample('redact')] },
      { maxInputTokens: 8000 },
    );
    await chat.send('Dump it');
    const { record } = await chat.send('Where is it?');
    expect(callsOf(record)[0].result).to.include(`${NEEDLE} [redacted]`);
    expect(dump.runs).to.have.length(1);
  });

  it("is not offered when everything fits or when it is turned off, and gives way to the author's", async () => {
    const last = async (size, options) => {
      const chat = chatWith(
        [{ call: 'dump' }, 'Done.'],
        { tools: [tool('dump', () => prose(size))], ...options },
        { maxInputTokens: 8000 },
      );
      await chat.send('Go');
      return [offered(chat.requests[1]), chat.requests[1].text.includes('read_more')];
    };
    expect(await last(1000)).to.deep.equal([['dump'], false]);
    expect(await last(100_000)).to.deep.equal([['dump', 'read_more'], true]);
    expect(await last(100_000, { builtInTools: false })).to.deep.equal([['dump'], false]);
    const tools = [tool('dump', () => prose(100_000)), tool('read_more')];
    expect(await last(0, { tools })).to.deep.equal([['dump', 'read_more'], false]);
  });

  it('says so when nothing has the id', async () => {
    const { record } = await chatWith([{ call: 'read_more', input: { id: 'x' } }, 'Done.'], {
      tools: [tool('ls')],
    }).send('Go');
    expect(callsOf(record)[0].result).to.include('Nothing has the id "x"');
  });

  it('holds results whole only up to a limit for the turn, and notes the cut', async () => {
    const big = 'x'.repeat(40_000_000);
    const chat = chatWith(
      [{ call: 'dump' }, { call: 'dump' }, 'Done.'],
      { tools: [tool('dump', () => big)] },
      { maxInputTokens: 8000 },
    );
    expect((await chat.send('Go')).record.notes).to.deep.equal([
      'Results were cut, as a turn holds at most 64000000 characters of them.',
    ]);
  });
});

describe('find_tools', () => {
  const many = (amount, size = 0) =>
    Array.from({ length: amount }, (_, i) =>
      tool(`tool_${i}`, undefined, { description: `Works on topic${i}. ${prose(size)}` }),
    );
  const find = (query) => ({ call: 'find_tools', input: { query } });

  it('makes any of 1,000 tools available, from then on and in later turns', async () => {
    const tools = many(1000);
    const wanted = [999, 500, 64, 128];
    const script = wanted.flatMap((n) => [
      find(`something about topic${n}`),
      { call: `tool_${n}` },
    ]);
    const chat = chatWith([...script, 'Done.', 'Later.', 'Still.'], { tools });
    const { record } = await chat.send('Go');
    wanted.forEach((n, i) => {
      expect(offered(chat.requests[2 * i + 1])).to.include(`tool_${n}`);
      expect(tools[n].runs).to.have.length(1);
    });
    expect(offered(chat.requests[0])).to.include('find_tools').and.not.include('tool_999');
    expect(record.found).to.include.members(wanted.map((n) => `tool_${n}`));
    await chat.send('Two');
    await chat.send('Three');
    expect(offered(chat.requests.at(-1))).to.deep.equal(offered(chat.requests.at(-3)));
  });

  it('is offered when a few tools take over half the window, and not when they take less', async () => {
    const first = async (maxInputTokens) => {
      const chat = chatWith(['Ok'], { tools: many(111, 1100) }, { maxInputTokens });
      await chat.send('Hi');
      return offered(chat.requests[0]);
    };
    expect(await first(16_000))
      .to.include.members(['tool_0', 'find_tools'])
      .and.have.length.below(15);
    expect(await first(128_000)).to.have.length(111);
  });

  it('lets a tool run that was called before it was found, and offers it next', async () => {
    const chat = chatWith([{ call: 'tool_199' }, 'Done.'], { tools: many(200) });
    expect(statuses((await chat.send('Go')).record)).to.deep.equal(['ok']);
    expect(offered(chat.requests[1])).to.include('tool_199');
  });

  it("is not rejected by a state that allows only the author's tools", async () => {
    const run = ({ turn }) => ({
      reject: Object.fromEntries(turn.pendingCalls.map(({ id }) => [id, 'Unknown.'])),
    });
    const options = {
      tools: many(200),
      states: [defineState({ name: 'strict', before: 'invokeTools', run })],
    };
    expect(
      statuses((await chatWith([find('tool_199'), 'Done.'], options).send('Go')).record),
    ).to.deep.equal(['ok']);
  });

  it('still needs approval for what it found', async () => {
    const options = { tools: many(200), states: [approveTools()] };
    const { record } = await chatWith(
      [find('tool_199'), { call: 'tool_199' }, 'Done.'],
      options,
    ).send('Go');
    expect(statuses(record)).to.deep.equal(['ok', 'rejected']);
  });
});
