import { expect } from 'chai';
import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { approveTools, defineAgentTool, defineState, fallBackTo } from '../../../src';
import { createConversation } from '../../../src/testing';
import { ROOT } from '../../support/bundle';
import { chatWith, prose, scripted, tool } from '../../support/chat';

for (const commit of ['ab80ca2', 'e3f914b']) {
  describe(`the release ${commit}, on today's records`, () => {
    let release;
    before(() => {
      const folder = join(ROOT, '.cache', commit);
      mkdirSync(folder, { recursive: true });
      execFileSync(
        'git',
        ['archive', '-o', join(folder, 'source.tar'), commit, 'src', 'machines'],
        {
          cwd: ROOT,
        },
      );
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

    /** What the release sends to a model for a history. */
    async function linesSentFor(history) {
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
      expect((await linesSentFor(chat.history)).slice(1, 3)).to.deep.equal([
        'assistant: [call write {}]',
        'user: [result] The call was not run.',
      ]);

      await chat.send('Allow');
      expect((await linesSentFor(chat.history)).slice(-3)).to.deep.equal([
        'user: [result] write result',
        'assistant: Written.',
        'user: Now',
      ]);
    });

    it('opens one that waits for free text', async () => {
      const pause = { message: 'Which branch?', text: true };
      const states = [defineState({ name: 'ask', before: 'render', run: () => ({ pause }) })];
      const chat = chatWith([], { states });
      const { result, record } = await chat.send('Go');
      expect(record.paused).to.include({ text: true });
      expect(release.getTurnRecord(result)).to.deep.equal(record);
      expect(await linesSentFor(chat.history)).to.include('assistant: Which branch?');
    });

    it('opens one that was shrunk, with repaired input and a failed MCP call', async () => {
      const failure = { content: [{ type: 'text', text: prose(9000) }], isError: true };
      const inputSchema = { properties: { path: { type: 'string' } } };
      const chat = chatWith([{ call: 'ls', input: { arguments: { path: 'src' } } }, 'Done.'], {
        tools: [tool('ls', () => failure, { inputSchema })],
        maxRecordBytes: 4000,
      });
      const { result, record } = await chat.send('Go');
      expect(release.getTurnRecord(result)).to.deep.equal(record);
      const [, call, answer] = await linesSentFor(chat.history);
      expect(call).to.equal('assistant: [call ls {"path":"src"}]');
      expect(answer).to.include('The tool failed: line 0').and.include('characters omitted');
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
      expect(await linesSentFor(chat.history)).to.include('user: [result] Helped.');
    });
  });
}
