import { expect } from 'chai';
import { defineState, getTurnRecord } from '../../../src';
import { replayTurn } from '../../../src/testing';
import { until } from '../../support/browser';
import { statuses, tool } from '../../support/chat';
import { ENCODED, TEXT } from '../../support/encodings';
import { VERSION } from './codeServer';
import { useVSCode } from './session';

const call = (input) => ({ call: 'fixture_tool', input });
const encoded = Object.fromEntries(
  Object.values(ENCODED).map((bytes, i) => [`encoded${i}.txt`, bytes]),
);

describe('a participant in real VS Code', () => {
  const code = useVSCode({
    files: {
      'lines.txt': 'one\ntwo\nthree\nfour\nfive',
      'edited.txt': 'saved',
      'dir/inner/a.txt': '',
      ...encoded,
    },
  });
  const record = async () =>
    getTurnRecord(await until('a result', async () => (await code.call('seen')).result));

  beforeEach(() => code.call('run', 'workbench.action.chat.newChat'));
  afterEach(async () => expect((await code.call('seen')).problems).to.deep.equal([]));

  /** Reloads, asks again, and returns what the model is told of the turn before. */
  async function afterReload(marker) {
    await code.reload(marker);
    await code.call('script', ['Still here.']);
    await code.chat.response().waitFor();
    await code.chat.type('@fixture And now?');
    await code.chat.shows('Still here.');
    const { requests, runs } = await code.call('seen');
    expect(runs).to.deep.equal([]);
    return requests[0].filter((line) => line.includes('[result]') || line.includes('[call'));
  }

  it('knows the finished calls after Stop during a slow tool', async () => {
    await code.call('script', [call({ n: 'quick' }), call({ hangs: true })]);
    await code.chat.type('@fixture Go');
    await until('the slow tool', async () => (await code.call('seen')).runs.length === 2);
    await code.chat.stop();
    expect(statuses(await record())).to.deep.equal(['ok', 'cancelled']);
    await until("the tool's token", async () => (await code.call('seen')).stopped.length);
    expect(await afterReload('The call did not finish')).to.deep.equal([
      'assistant: [call fixture_tool {"n":"quick"}]',
      'user: [result] Ran {"n":"quick"}',
      'assistant: [call fixture_tool {"hangs":true}]',
      'user: [result] The call did not finish, so it has no result. It may have run, in whole or in part.',
    ]);
  });

  it('knows the finished calls after a tool that throws', async () => {
    await code.call('script', [[call({ n: 1 }), call({ throws: 'Disk full' })], 'One failed.']);
    await code.chat.type('@fixture Go');
    await code.chat.shows('One failed.');
    expect((await afterReload('The tool failed: Disk full')).slice(1)).to.deep.equal([
      'user: [result] Ran {"n":1}',
      'user: [result] The tool failed: Disk full',
    ]);
  });

  it('knows the finished calls after a skipped confirmation', async () => {
    await code.call('script', [call({ n: 2 }), call({ confirm: true }), 'You skipped it.']);
    await code.chat.type('@fixture Go');
    await code.page.getByText('Skip', { exact: true }).filter({ visible: true }).click();
    await code.chat.shows('You skipped it.');
    expect((await code.call('seen')).runs).to.deep.equal([{ n: 2 }]);
    const lines = await afterReload('"text":"You skipped it."');
    expect(lines[1]).to.equal('user: [result] Ran {"n":2}');
    expect(lines[3]).to.match(/^user: \[result\] .*skip/i);
  });

  it('knows the finished calls after a model error', async () => {
    await code.call('script', [
      call({ n: 3 }),
      { error: 'Request Failed: 400 [bad](https://example.invalid) *request*' },
    ]);
    await code.chat.type('@fixture Go');
    await code.chat.shows('The provider refused the request');
    expect(await code.chat.response().innerText())
      .to.include('[bad](')
      .and.include('*request*');
    expect(await afterReload('"outcome":"failed"')).to.include('user: [result] Ran {"n":3}');
  });

  it('knows the finished calls after $mid in tool input', async () => {
    await code.call('script', [
      [{ call: 'ad_hoc', input: { $mid: 2, source: '(' } }, call({ n: 4 })],
      'Odd input.',
    ]);
    await code.chat.type('@fixture Go');
    await code.chat.shows('Odd input.');
    expect(await afterReload('"text":"Odd input."')).to.deep.equal([
      'assistant: [call ad_hoc {"$mid":2,"source":"("}] [call fixture_tool {"n":4}]',
      'user: [result] Got {"$mid":2,"source":"("}',
      'user: [result] Ran {"n":4}',
    ]);
  });

  it('knows the finished calls after $mid in the input of a registered tool', async () => {
    await code.call('script', [call({ $mid: 2, source: '(' }), 'Registered input.']);
    await code.chat.type('@fixture Go');
    await code.chat.shows('Registered input.');
    // VS Code itself interprets the key on the way to the tool, and fails the call.
    expect((await afterReload('"text":"Registered input."'))[1]).to.include(
      'The tool failed: Invalid regular expression',
    );
  });

  it('stores a record that replays here, and shows where a changed state differs', async () => {
    await code.call('script', [call({ n: 5 }), { error: 'Request Failed: 503' }, 'Replay me.']);
    await code.call('ask', '@fixture Go');
    const stored = await record();
    const tools = [tool('fixture_tool')];
    expect((await replayTurn(stored, { tools })).difference).to.equal(undefined);
    const states = [defineState({ name: 'gate', before: 'invokeTools', run() {} })];
    expect((await replayTurn(stored, { tools, states })).difference.message).to.include(
      'is now stream → gate',
    );
    expect(tools[0].runs).to.deep.equal([]);
  });

  it('links to a page that shows the turn, and keeps the link out of history', async () => {
    await code.call('script', [call({ n: 6 }), 'Traced.', 'Again.'], { extensionMode: 2 });
    await code.chat.type('@fixture Why is that?');
    await code.chat.shows('Traced.');
    // 1.151 leaves the link in sight.
    if (VERSION === '1.139') await code.chat.unfold();
    const [trace] = await Promise.all([
      code.page.context().waitForEvent('page'),
      code.chat.response().getByText('View the trace of this turn').click(),
    ]);
    await trace.getByRole('heading', { name: 'Why is that?' }).waitFor();
    await trace.locator('#step-3').click();
    await trace.locator('#detail .call').getByText('Ran {"n":6}').waitFor();
    await trace.close();
    await code.call('ask', '@fixture More');
    expect((await code.call('seen')).requests[2].join()).not.to.include('trace');
  });

  describe('attachments', () => {
    async function sent(attach, files = []) {
      await code.call('script', ['Seen.']);
      if (attach) await code.call('attach', attach);
      await code.call('ask', '@fixture Look', files);
      return (await code.call('seen')).requests[0].filter((line) => line.includes('<attachment>'));
    }

    it('in any encoding give the same text', async () => {
      const lines = await sent(undefined, Object.keys(encoded));
      expect(lines).to.have.length(Object.keys(encoded).length);
      for (const line of lines) expect(line).to.include(`\`\`\`\n${TEXT}\n\`\`\``);
    });

    it('show a folder as its tree', async () => {
      expect((await sent({ folder: 'dir' })).join()).to.include('```\ninner/\n\ta.txt\n```');
    });

    it('show a selection once', async () => {
      const lines = (await sent({ file: 'lines.txt', select: [1, 0, 3, 4] })).filter((line) =>
        line.includes(':2-4'),
      );
      expect(lines).to.have.length(1);
      expect(lines[0]).to.include('lines.txt:2-4\n```\ntwo\nthree\nfour\n```');
    });

    it('show unsaved edits', async () => {
      expect((await sent({ file: 'edited.txt', type: 'un' })).join()).to.include(
        'edited.txt\n```\nunsaved\n```',
      );
    });

    it('show an untitled editor', async () => {
      expect((await sent({ type: 'A draft' })).join()).to.include(
        '# Untitled-1\n```\nA draft\n```',
      );
    });
  });
});
