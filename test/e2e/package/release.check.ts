import { expect } from 'chai';
import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { approveTools, defineAgentTool, fallBackTo } from '../../../src';
import { createConversation } from '../../../src/testing';
import { ROOT } from '../../support/bundle';
import { chatWith, scripted, tool } from '../../support/chat';

const RELEASE = 'ab80ca2';

describe("the release, on today's records", () => {
  let release;
  before(() => {
    const folder = join(ROOT, '.cache', RELEASE);
    mkdirSync(folder, { recursive: true });
    execFileSync('git', ['archive', '-o', join(folder, 'source.tar'), RELEASE, 'src', 'machines'], {
      cwd: ROOT,
    });
    execFileSync('tar', ['-xf', 'source.tar'], { cwd: folder });
    const jsx = { jsxFactory: 'vscpp', jsxFragment: 'vscppf' };
    const entry = {
      entryPoints: [join(folder, 'src/index.ts')],
      outfile: join(folder, 'index.js'),
    };
    const external = ['vscode', '@dagrejs/dagre', '@vscode/prompt-tsx'];
    buildSync({ ...entry, ...jsx, bundle: true, platform: 'node', external });
    release = require(entry.outfile);
  });

  /** What the release tells a model of a history. */
  async function toldOf(history) {
    const model = scripted(['Ok']);
    const options = { tools: [tool('ls')], instructions: false };
    const handler = (request, context, _stream, token) =>
      release.sendChatParticipantRequest(request, context, options, token).result;
    await createConversation(handler, { model, history }).send('Now');
    return model.requests[0].lines;
  }

  it('opens a paused one, and shows the waiting call as not run', async () => {
    const chat = chatWith([{ call: 'write' }, 'Written.'], {
      tools: [tool('write')],
      states: [approveTools({ ask: 'chat' })],
    });
    const { result, record } = await chat.send('Go');
    expect(release.getTurnRecord(result)).to.deep.equal(record).and.have.property('paused');
    expect((await toldOf(chat.history)).slice(1, 3)).to.deep.equal([
      'assistant: [call write {}]',
      'user: [result] The call was not run.',
    ]);

    await chat.send('Allow');
    expect((await toldOf(chat.history)).slice(-3)).to.deep.equal([
      'user: [result] write result',
      'assistant: Written.',
      'user: Now',
    ]);
  });

  it('opens one with a fault, a sub-agent and a budget', async () => {
    const other = scripted([{ call: 'helper', input: { task: 'Help' } }, 'Helped.', 'Done.']);
    const tools = [defineAgentTool({ name: 'helper', description: 'Helps.' })];
    const chat = chatWith([{ fault: 'quota' }], {
      tools,
      states: [fallBackTo([other])],
      budget: { calls: 1 },
    });
    const { result, record } = await chat.send('Go');
    expect(release.getTurnRecord(result))
      .to.deep.equal(record)
      .and.include.keys('faults', 'limit', 'usage');
    expect(await toldOf(chat.history)).to.include('user: [result] Helped.');
  });
});
