import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, defineAgentTool, defineState, fallBackTo } from '../../../src';
import { reviewAnswer, summarizeHistory } from '../../../src';
import { disposeTraceServer } from '../../../src/inspector';
import { host } from '../../../src/testing';
import { chatWith, prose, scripted, tool } from '../../support/chat';
import { earlierTurns } from '../../support/history';
import { choose, count, detail, errors, extensionMode, gate, HOSTILE, marks } from './tracePage';
import { openFile, openLink, page, PAGES, readAll, screenshot, textOf, textsOf } from './tracePage';
import { usePage } from './tracePage';

const agent = (name, script, options = {}) =>
  defineAgentTool({ name, description: 'Looks.', model: scripted(script), ...options });
const ask = (name, task = HOSTILE) => ({ call: name, input: { task } });
const follow = async (text, heading) => {
  await page.getByRole('link', { name: text }).click();
  await page.locator('h1', { hasText: heading }).waitFor();
  await page.locator('#detail h2').waitFor();
};

const SECRET = 'sk-secret';
const redacting = (wait) =>
  defineState({
    name: 'redact',
    before: 'rerender',
    rewritesResults: true,
    async run({ turn }) {
      await wait;
      const clean = ({ id, result }) => [id, result.replaceAll(SECRET, '[redacted]')];
      return { rewrite: Object.fromEntries(turn.results.map(clean)) };
    },
  });

function pausing() {
  const options = {
    extensionMode,
    tools: [tool('write', () => 'Written.')],
    states: [approveTools({ ask: 'chat' })],
  };
  const write = { call: 'write', input: { text: HOSTILE } };
  return chatWith([write, write, 'All done.'], options);
}

describe('the machine in the trace page', () => {
  usePage();

  for (const [kind, open] of Object.entries(PAGES)) {
    describe(kind, () => {
      it('marks calls that failed, were refused and were allowed', async () => {
        const tools = [
          tool('fine'),
          tool('no'),
          tool('bad', () => Promise.reject(new Error(HOSTILE))),
        ];
        const approve = ({ name }) => name === 'fine' || HOSTILE;
        const states = [approveTools({ tools: ['fine', 'no'], ask: approve })];
        const script = [{ call: 'bad' }, { call: 'no' }, { call: 'fine' }, 'Ok'];
        await open(await chatWith(script, { extensionMode, tools, states }).send('Hi'));
        expect(await marks()).to.deep.equal(
          ['error', 'rejected', 'allowed'].map((mark) => `invokeTools: ${mark}`),
        );
        await choose('approveTools', 1);
        expect(await textsOf('.call .badge')).to.deep.equal(['ok', 'allowed']);
        expect(await readAll()).to.include(HOSTILE);
      });

      it('shows a fault, and the text before and after the break at its own step', async () => {
        const script = [['Before it. ', new Error(`Server error: 500 ${HOSTILE}`)], 'And after.'];
        await open(await chatWith(script, { extensionMode }).send('Hi'));
        expect(await marks()).to.deep.equal(['stream: outage']);
        expect(await choose('stream'))
          .to.include(HOSTILE)
          .and.include('Broke off after 11 characters · Retried')
          .and.include('Before it.')
          .and.not.include('And after.');
        expect(await choose('stream', 1))
          .to.include('And after.')
          .and.not.include('Before it.');
        await readAll();
      });

      it('shows a repair, and what it changed', async () => {
        const model = { rules: { window: 3000 }, history: earlierTurns(9, 2400) };
        await open(await chatWith([HOSTILE], { extensionMode }, model).send('Hi'));
        expect(await marks()).to.deep.equal(['stream: tooLong', '$rebuild: repair']);
        expect(await choose('$rebuild')).to.match(
          /Repair: requests are fitted to a smaller window of [\d,]+ tokens/,
        );
        expect(await textsOf('#chart .edge.selected text')).to.deep.equal(['repair']);
        await readAll();
      });

      it('shows a fallback, and which model got each request', async () => {
        const states = [fallBackTo(scripted(['Ok'], { id: HOSTILE }))];
        const chat = chatWith([{ fault: 'quota' }], { extensionMode, states }, { id: 'first' });
        await open(await chat.send('Hi'));
        expect(await marks()).to.deep.equal(['stream: quota', 'fallBackTo: fallback']);
        expect(await textsOf('#timeline [data-to=request] .gist')).to.deep.equal([
          'first',
          HOSTILE,
        ]);
        expect(await choose('fallBackTo'))
          .to.include('Quota exceeded')
          .and.include(HOSTILE);
        expect(await count('.edge[data-from=fallBackTo][data-to=failed]')).to.equal(1);
        await readAll();
      });

      it('shows a pause, and then the turn that goes on as one', async () => {
        const chat = pausing();
        const turns = [await chat.send('Write it')];
        await open(...turns);
        expect(await textsOf('#summary .badge')).to.deep.equal(['paused']);
        expect(await textOf('#detail'))
          .to.include('Allow this tool call?')
          .and.include('Allow, Skip');
        await choose('approveTools');
        expect(await textsOf('.call .badge')).to.deep.equal(['waiting']);
        await readAll();

        turns.push(await chat.send('Allow'), await chat.send('Skip'));
        await open(...turns);
        expect(await count('#turns li')).to.equal(kind === 'live' ? 3 : 1);
        expect(await marks()).to.deep.equal([
          '$paused: asked a person',
          '$resume: resumed',
          'invokeTools: allowed',
          '$paused: asked a person',
          '$resume: resumed',
          'invokeTools: rejected',
        ]);
        expect(await choose('$paused')).to.include('Allow this tool call?');
        expect(await choose('$resume')).to.match(/with the choice\s+Allow/);
        expect(await choose('$resume', 1)).to.match(/with the choice\s+Skip/);
        expect(await textsOf('.edge[data-from="$paused"] text')).to.deep.equal(['×2']);
        await readAll();
        await screenshot(`resumed-${kind}`);
      });

      it('shows a summary, and opens the turn that wrote it', async () => {
        const model = scripted(() => `Summary ${HOSTILE}`);
        const options = { extensionMode, states: [summarizeHistory({ model })] };
        const setup = { maxInputTokens: 4000, history: earlierTurns(9, 2400) };
        await open(await chatWith(['Ok'], options, setup).send('Hi'));
        expect(await marks()).to.deep.equal(['summarizeHistory: summary']);
        if (kind === 'live') {
          expect(await choose('request')).to.include('a summary stands for them');
        }
        await readAll();
        expect(await choose('summarizeHistory')).to.include(`Summary ${HOSTILE}`);
        await follow('Open the turn that this step ran', 'Started by summarizeHistory');
        expect(await readAll()).to.include(`Summary ${HOSTILE}`);
      });

      it('lists the tools that were found', async () => {
        const tools = Array.from({ length: 200 }, (_, n) => tool(`tool_${n}`));
        tools.push(tool(`zebra ${HOSTILE}`));
        const script = [{ call: 'find_tools', input: { query: 'zebra' } }, 'Ok'];
        await open(await chatWith(script, { extensionMode, tools }).send('Hi'));
        expect(await textOf('#detail')).to.include(`Tools found in this chat\nzebra ${HOSTILE}`);
        await readAll();
      });

      it("opens a sub-agent's turn from its call, at any depth, and leads back", async () => {
        const deep = agent('deep', [{ call: 'read' }, `Deep ${HOSTILE}`], {
          tools: [tool('read')],
        });
        const middle = agent('middle', [ask('deep'), 'Middle answer'], { tools: [deep] });
        const chat = chatWith([ask('middle'), 'Ok'], { extensionMode, tools: [middle] });
        await open(await chat.send('Hi'));
        expect(await marks()).to.deep.equal(['invokeTools: sub-agent']);
        for (const name of ['middle', 'deep']) {
          await choose('invokeTools');
          await follow("Open the sub-agent's turn", name);
          await readAll();
        }
        await page.reload();
        await detail(`Deep ${HOSTILE}`);
        expect(await choose('invokeTools')).to.include('read result');
        await follow('Inside: middle', 'middle');
        await detail('Step 4,');
      });

      it('shows the usage of each response, and the sum', async () => {
        const script = [
          [{ call: 'read' }, { usage: { input: 1200, output: 30 } }],
          [HOSTILE, { usage: { input: 1500, output: 7, cached: 1100 } }],
        ];
        const chat = chatWith(script, { extensionMode, tools: [tool('read')] }, { id: HOSTILE });
        await open(await chat.send('Hi'));
        expect(await textOf('#summary')).to.include('2,700 tokens in (1,100 cached), 37 out');
        expect(await choose('request')).to.include('1,200 tokens in, 30 out');
        expect(await choose('stream', 1)).to.include('1,500 tokens in (1,100 cached), 7 out');
        await readAll();
      });

      it('shows nothing that transformText removed', async () => {
        async function* transformText(text) {
          for await (const piece of text) yield piece.replaceAll(SECRET, '[removed]');
        }
        const thought = new vscode.LanguageModelThinkingPart(`I know ${SECRET}`, 'thought');
        const script = [[thought, `It is ${SECRET}`, { call: 'read' }], `Yes, ${SECRET}`];
        const options = { extensionMode, transformText, tools: [tool('read')] };
        await open(await chatWith(script, options).send('Hi'));
        expect(await readAll())
          .to.include('It is [removed]')
          .and.not.include(SECRET);
      });

      it('draws seven custom states by their anchors, with none on top of another', async () => {
        const passing = (name, before) => defineState({ name, before, run() {} });
        let reviews = 0;
        const states = [
          passing('loadContext', 'render'),
          passing('pickModel', 'request'),
          approveTools({ ask: () => true }),
          passing('auditCalls', 'invokeTools'),
          redacting(),
          reviewAnswer({ review: () => (reviews++ ? undefined : 'Again.') }),
          fallBackTo(scripted([{ call: 'read' }, 'Draft', 'Ok'], { rules: { shortIds: true } })),
        ];
        const script = [['Half', { fault: 'rateLimit', waitMs: 1 }], { fault: 'quota' }];
        const options = { extensionMode, states, tools: [tool('read')] };
        await open(await chatWith(script, options).send('Hi'));
        const boxes = await page
          .locator('.state')
          .evaluateAll((all) =>
            all.map((g) => [
              g.dataset.state,
              g.querySelector('rect').getBoundingClientRect().toJSON(),
            ]),
          );
        expect(boxes.map(([state]) => state).join(' ')).to.equal(
          'loadContext render pickModel request stream approveTools auditCalls invokeTools redact ' +
            'rerender $rebuild backoff reviewAnswer done fallBackTo failed cancelled',
        );
        for (const [state, a] of boxes) {
          const meets = (b) =>
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
          expect(
            boxes.filter(([, b]) => meets(b)),
            state,
          ).to.have.length(1);
        }
        expect(await count('.edge:not(.taken) path')).to.be.below(9);
        expect(await textOf('#key')).to.include('drawn only once taken');
        await screenshot(`many-states-${kind}`);
      });
    });
  }

  it('links a paused turn with the one that continues it, which keeps its requests', async () => {
    const chat = pausing();
    await chat.send('Write it');
    await openLink(await chat.send('Allow'));
    expect(await textOf('#turn-2')).to.include('continues #1 · after "Allow"');
    expect(await choose('request')).to.include('Messages as sent');
    await page.getByRole('link', { name: 'Continues turn 1' }).click();
    await page.locator('#summary').getByText('continued').waitFor();
    await page.getByRole('link', { name: 'Goes on in turn 2' }).click();
    await page.locator('#turn-2[aria-selected]').waitFor();
  });

  it('shows a turn that waits for a dialog after a sub-agent, and follows it on', async () => {
    const [answer, linked] = [gate(), gate()];
    host.answerDialogs(() => answer);
    const tools = [agent('research', ['It costs 5.']), tool('pay')];
    const script = [
      ask('research', 'Find the price'),
      { call: 'pay', input: { amount: 5 } },
      'Paid.',
    ];
    const states = [approveTools({ tools: ['pay'] })];
    const chat = chatWith(script, { extensionMode, tools, states });
    const sending = chat.send('Buy it', { onText: linked.open });
    await openLink({ text: await linked });
    await page.locator('.live[data-state="$ask"]').waitFor();
    expect(await marks()).to.deep.equal(['invokeTools: sub-agent', '$ask: waits for a person']);
    expect(await textOf('.call')).to.match(/^pay\s+waiting[^]*"amount": 5/);
    await screenshot('waiting');
    answer.open('Allow');
    await sending;
    await detail('Paid.');
  });

  it('shows what a turn continues after a reload, and a stored piece alone', async () => {
    const chat = pausing();
    await chat.send('Write it');
    disposeTraceServer();
    const resumed = await chat.send('Allow');
    await openLink(resumed);
    expect(await textOf('h1')).to.equal('Write it');
    expect(await choose('$paused')).to.include('Allow this tool call?');
    await readAll();

    await openFile(resumed.record);
    expect(await textOf('#summary')).to.include('whose earlier steps are not here');
    expect(await choose('$resume')).to.match(/with the choice\s+Allow/);
    expect(await choose('invokeTools')).to.include('Written.');
    await readAll();
  });

  it("shows no result before a redacting state has seen it, nor a sub-agent's", async () => {
    const [seen, linked] = [gate(), gate()];
    const tools = [tool('read', () => SECRET), agent('helper', [SECRET], { extensionMode })];
    const options = { extensionMode, tools, states: [redacting(seen)] };
    const chat = chatWith([[{ call: 'read' }, ask('helper')], 'Ok'], options);
    const sending = chat.send('Hi', { onText: linked.open });
    await openLink({ text: await linked });
    await page.locator('.live[data-state=redact]').waitFor();
    async function readBoth() {
      const outer = await readAll();
      await choose('invokeTools');
      await follow("Open the sub-agent's turn", 'helper');
      const inner = await readAll();
      await follow('Inside: Hi', /^Hi$/);
      return outer + inner;
    }
    expect(await readBoth())
      .to.include('withheld')
      .and.not.include(SECRET);
    expect(await count('#turns li')).to.equal(1);
    seen.open();
    await sending;
    await page.locator('#summary').getByText('answered').waitFor();
    expect(await readBoth())
      .to.include('[redacted]')
      .and.not.include(SECRET);
  });

  it('opens records that make no sense', async () => {
    const to = (state) => ({ from: HOSTILE, to: state, event: HOSTILE, guard: HOSTILE, at: 1e300 });
    const empty = { version: 1, outcome: 'failed', transitions: [], rounds: [] };
    const images = [{ mimeType: HOSTILE, data: HOSTILE }];
    const call = { id: '', name: '', status: 'ok', input: '{', result: '', images, record: empty };
    const odd = {
      ...empty,
      transitions: [HOSTILE, '__proto__', '__proto__', 'invokeTools', '', 'done'].map(to),
      rounds: [{ step: -1.5, text: '', calls: [call] }],
      decisions: [{ state: '', step: 0, [HOSTILE]: { toString: 1 } }],
      faults: [{ step: 99, kind: HOSTILE, message: '', model: HOSTILE, repair: 'constructor' }],
      resumed: { choice: HOSTILE },
    };
    await openFile([{ ...empty, outcome: 'answered' }, odd]);
    expect(await readAll()).to.include('Repair: constructor');
    await page.locator('#turn-1').click();
    await detail('No steps to show.');
    // The browser reports the image that is none.
    await page.goto('data:,');
    expect(errors.splice(0).filter((error) => !/ERR_INVALID_URL/.test(error))).to.deep.equal([]);
  });

  it('follows the light and the dark theme, wide and narrow', async () => {
    const slow = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
    const found = 'src/retry.ts:14: const delay = 500 * 2 ** attempt;';
    const research = agent(
      'research',
      [{ call: 'search', input: { text: 'delay' } }, 'The delay is set in src/retry.ts, line 14.'],
      { tools: [tool('search', () => slow(120, found))] },
    );
    const replies = [
      [{ call: 'read_file', input: { path: 'src/retry.ts' } }, { call: 'run_tests' }],
      'The delay doubles with each attempt, from 500 ms: see src/retry.ts, line 14.',
    ];
    const spare = scripted((_, n) => slow(150, replies[n]), { id: 'spare', maxInputTokens: 6000 });
    const first = [
      'Hello.',
      ['Let me look.', ask('research', 'Find the delay.')],
      { fault: 'quota' },
    ];
    const options = {
      extensionMode,
      tools: [
        research,
        tool('read_file', () => slow(40, prose(30_000, '// step'))),
        tool('run_tests'),
      ],
      states: [
        approveTools({ tools: ['run_tests'], ask: () => slow(200, false) }),
        fallBackTo(spare),
      ],
    };
    const setup = { id: 'scripted', maxInputTokens: 6000, history: earlierTurns(6, 2400) };
    const chat = chatWith((_, n) => slow(150, first[n]), options, setup);
    await chat.send('Hello');
    await openLink(await chat.send('Why do retries get slower?'));

    const colours = new Set();
    for (const [name, width, ...step] of [
      ['', 1280, 'request', 3],
      ['fallback-', 1280, 'fallBackTo'],
      ['narrow-', 500, 'invokeTools'],
    ]) {
      await page.setViewportSize({ width, height: 860 });
      await page.reload();
      await choose(...step);
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        colours.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
        await screenshot(name + colorScheme);
      }
    }
    expect([...colours]).to.deep.equal(['rgb(255, 255, 255)', 'rgb(27, 29, 34)']);
    await follow("Open the sub-agent's turn", 'research');
    await page.locator('#fold summary').click();
    await screenshot('narrow-sub-agent');
  });
});
