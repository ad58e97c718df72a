import { expect } from 'chai';
import * as vscode from 'vscode';
import { z } from 'zod';
import { approveTools, defineTool, registerTools, runTurn } from '../../../src';
import { createManifestEntry } from '../../../src/hosts/manifest';
import { host, replayTurn } from '../../../src/testing';
import { callsOf, chatWith, rejection, scripted, statuses, tick } from '../../support/chat';

const WRITE = { call: 'write', input: { path: 'a' } };

function writer(more = {}) {
  const runs = [];
  const invoke = ({ input }) => (runs.push(input), 'Written.');
  const definition = { name: 'write', description: 'Writes.', needsApproval: true, invoke };
  return Object.assign(defineTool({ ...definition, ...more }), { runs });
}

function answering(answer) {
  const dialogs = [];
  host.answerDialogs((dialog) => (dialogs.push(dialog), answer));
  return dialogs;
}

function registered(tool) {
  host.contribute({ contributes: { languageModelTools: [createManifestEntry(tool)] } });
  registerTools([tool]);
  return vscode.lm.tools.find(({ name }) => name === tool.name);
}

describe('a tool that needs approval', () => {
  const named = (name, invoke) => ({ name, description: 'Wraps.', invoke });
  const WAYS = {
    'as it is': (tool) => tool,
    'as a copy': (tool) => ({ ...tool }),
    'as a copy under another name': (tool) => ({ ...tool, name: 'put' }),
    'as a copy with its own invoke': (tool) => ({
      ...tool,
      invoke: (options, token) => tool.invoke({ ...options }, token),
    }),
    'inside an ad hoc tool': (tool) => named('write', (...args) => tool.invoke(...args)),
    'from vscode.lm.tools': registered,
  };

  for (const [way, offer] of Object.entries(WAYS)) {
    for (const states of [[], [approveTools()], [approveTools({ tools: [] })]]) {
      const where = states.length ? `approveTools (${typeof states[0].approves})` : 'no state';
      it(`is asked about once, and runs only if allowed: ${way}, with ${where}`, async () => {
        for (const answer of ['Allow', undefined]) {
          host.reset();
          const [write, dialogs] = [writer(), answering(answer)];
          const offered = offer(write);
          const script = [{ ...WRITE, call: offered.name }, 'Ok'];
          await chatWith(script, { tools: [offered], states }).send('Go');
          expect([dialogs.length, write.runs.length]).to.deep.equal([1, answer ? 1 : 0]);
        }
      });
    }
  }

  for (const [what, invoke, asked] of [
    ['other input', (tool, options) => tool.invoke({ ...options, input: { path: 'b' } }), 'b'],
    ['a second run', (tool, options) => tool.invoke(options).then(() => tool.invoke(options)), 'a'],
  ]) {
    it(`is asked about again if a wrapper uses the approval for ${what}`, async () => {
      const [write, dialogs] = [writer(), answering('Allow')];
      const tools = [{ ...write, invoke: (options) => invoke(write, options) }];
      await chatWith([WRITE, 'Ok'], { tools }).send('Go');
      expect(dialogs.map(({ detail }) => detail)).to.deep.equal([
        '"path": "a"',
        `"path": "${asked}"`,
      ]);
    });
  }

  it('asks when other code calls it', async () => {
    const write = writer();
    expect((await rejection(write.invoke({ input: {} }))).message).to.include('did not allow');
    expect(write.runs).to.deep.equal([]);
  });

  it('goes through an approval in the chat that does not list it', async () => {
    const write = writer({ title: 'Write a file', describe: ({ path }) => `Creates ${path}.` });
    const states = [approveTools({ tools: [], ask: 'chat' })];
    const chat = chatWith([WRITE, 'Ok'], { tools: [write], states });
    expect((await chat.send('Go')).text).to.include('Write a file (`write`): Creates a.');
    await chat.send('Allow');
    expect(write.runs).to.have.length(1);
  });

  it('decides by its parsed input, also for approveTools, and counts a throw as yes', async () => {
    const write = writer({
      inputSchema: z.object({ path: z.string().transform((path) => path.split('/')) }),
      needsApproval: ({ path }) => path[1].startsWith('.'),
    });
    const round = ['src/a', 'src/.env', 'a'].map((path) => ({ call: 'write', input: { path } }));
    for (const [states, refused] of [
      [[], 'declined'],
      [[approveTools()], 'rejected'],
    ]) {
      const { record } = await chatWith([round, 'Ok'], { tools: [write], states }).send('Go');
      expect(statuses(record)).to.deep.equal(['ok', refused, refused]);
    }
  });

  it('is recorded as allowed or declined, and replays with no dialog', async () => {
    host.answerDialogs(({ detail }) => (detail.includes('"a"') ? 'Allow' : undefined));
    const options = { tools: [writer()] };
    const model = scripted([[WRITE, { call: 'write', input: { path: 'b' } }], 'Ok']);
    const { record } = await runTurn({ ...options, model, question: 'Go' });
    expect(callsOf(record).map(({ status, allowed }) => [status, allowed])).to.deep.equal([
      ['ok', true],
      ['declined', undefined],
    ]);
    const dialogs = answering(undefined);
    expect([(await replayTurn(record, options)).difference, dialogs]).to.deep.equal([
      undefined,
      [],
    ]);
  });

  it('does not run on an Allow that comes after Stop', async () => {
    const write = writer();
    const chat = chatWith([WRITE], { tools: [write] });
    host.answerDialogs(() => (chat.cancel(), tick().then(() => 'Allow')));
    await chat.send('Go');
    await tick().then(tick);
    expect(write.runs).to.deep.equal([]);
  });

  it('does not count the dialog against toolTimeoutMs', async () => {
    host.answerDialogs(() => new Promise((resolve) => setTimeout(resolve, 30, 'Allow')));
    const chat = chatWith([WRITE, 'Ok'], { tools: [writer()], toolTimeoutMs: 15 });
    expect(statuses((await chat.send('Go')).record)).to.deep.equal(['ok']);
  });
});

describe('what else a tool says of itself', () => {
  const quiet = (more) => writer({ needsApproval: undefined, ...more });

  it('is its progress, and it is told its call and the stream', async () => {
    let given;
    const invoke = (options) => {
      given = options;
      options.report('Half [done](x)');
      options.response.markdown('Mine. ');
      return 'Ok';
    };
    const tools = [
      quiet({ progress: ({ path }) => `Writing ${path}`, invoke }),
      quiet({ name: 'ls', title: 'List files' }),
    ];
    const chat = chatWith([{ ...WRITE, id: 'c1' }, { call: 'ls' }, 'Done.'], { tools });
    const { progress, text } = await chat.send('Go');
    given.report('Too late');
    expect(progress).to.deep.equal(['Writing a', 'Half \\[done\\](x)', 'Running List files…']);
    expect([given.callId, text]).to.deep.equal(['c1', 'Mine. Done.']);
  });

  it('is whether a call runs alone, between those before and after it', async () => {
    const log = [];
    const invoke = async ({ input: { n } }) => {
      log.push(`+${n}`);
      await tick();
      return log.push(`-${n}`);
    };
    const tools = [quiet({ sequential: true, invoke }), quiet({ name: 'read', invoke })];
    const round = ['read', 'read', 'write', 'read'].map((call, n) => ({ call, input: { n } }));
    await chatWith([round, 'Ok'], { tools }).send('Go');
    expect(log.join(' ')).to.equal('+0 +1 -0 -1 +2 -2 +3 -3');
  });

  it('is checked when the tool is defined', () => {
    expect(() => writer({ needsApproval: 'yes' })).to.throw(
      '"needsApproval" of the tool "write" must be a boolean or a function, but is "yes".',
    );
  });
});
