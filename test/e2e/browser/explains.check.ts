import { expect } from 'chai';
import {
  approveTools,
  createConversation,
  defineAgentTool,
  defineState,
  fallBackTo,
} from '../../../src';
import { defineParticipantTool, runTurn, sendChatParticipantRequest } from '../../../src';
import { disposeTraceServer } from '../../../src/inspector';
import { chatWith, logged, scripted, tool } from '../../support/chat';
import { earlierTurns } from '../../support/history';
import { choose, count, detail, errors, extensionMode, gate, marks, openLink } from './tracePage';
import { page, PAGES, readAll, screenshot, textOf, textsOf, usePage } from './tracePage';

const research = (script, tools) =>
  defineAgentTool({ name: 'research', description: 'Looks.', model: scripted(script), tools });
const askResearch = { call: 'research', input: { task: 'Look' } };

/** Opens the trace of a turn that is still running, and returns the promise of its end. */
async function openRunning(chat) {
  const linked = gate();
  const sending = chat.send('Hi', { onText: linked.open });
  await openLink({ text: await linked });
  return { sending };
}

async function manyTurns(number) {
  const chat = chatWith(() => 'Ok', { extensionMode });
  const turns = [];
  for (let n = 1; n <= number; n++) turns.push(await chat.send(`Question ${n}`));
  return turns;
}

function isInView(option) {
  const [box, list] = [option, option.parentElement].map((one) => one.getBoundingClientRect());
  return (
    ['top', 'left'].every((side) => box[side] >= list[side] - 1) &&
    ['bottom', 'right'].every((side) => box[side] <= list[side] + 1)
  );
}

describe('the trace page explains itself', () => {
  usePage();

  it("lists the turns of every entry point, and keeps a tool's link from the calling model", async () => {
    const model = scripted(() => 'Ok');
    const handler = (request, context, stream, token) => {
      const options = { extensionMode, responseStreamOptions: { stream, responseText: true } };
      return sendChatParticipantRequest(request, context, options, token).result;
    };
    const ask = defineParticipantTool({ name: 'guide_ask', description: 'Asks.', handler, model });
    let result;
    const lines = await logged('log', async () => {
      result = await ask.invoke({ input: { question: 'As a tool' } });
      await runTurn({ model, question: 'From a command', extensionMode });
    });
    expect(lines.join().match(/the trace of this turn is at http/g)).to.have.length(2);
    expect(result.content[0].value).to.include('Ok').and.not.include('http');
    await openLink(await createConversation(handler, { model }).send('In a view'));
    expect(await textsOf('#turns .title')).to.deep.equal([
      'In a view',
      'From a command',
      'As a tool',
    ]);
  });

  for (const [kind, open] of Object.entries(PAGES)) {
    it(`says why each step was taken, with no internals (${kind})`, async () => {
      const states = [fallBackTo(scripted([{ call: 'read' }, 'Ok']))];
      await open(
        await chatWith([{ fault: 'quota' }], { extensionMode, states, tools: [tool('read')] }).send(
          'Hi',
        ),
      );
      expect(await choose('fallBackTo')).to.include(
        'Step 4, after stream, because the model failed',
      );
      expect(await choose('invokeTools')).to.include('because the model called tools');
      expect(await readAll()).to.not.match(/xstate|isModelFault|hasCalls|isStale|isShaped|rescues/);
    });

    it(`says which call of a round failed, beside a good sub-agent (${kind})`, async () => {
      const tools = [
        research(['Found.']),
        tool('read_file', () => Promise.reject(new Error('Gone'))),
      ];
      await open(
        await chatWith([[askResearch, { call: 'read_file' }], 'Ok'], { extensionMode, tools }).send(
          'Hi',
        ),
      );
      expect(await marks()).to.deep.equal(['invokeTools: research: sub-agent read_file: error']);
      const isWhole = (gist) => gist.scrollWidth <= gist.clientWidth;
      expect(await page.locator('[data-to=invokeTools] .gist').evaluate(isWhole)).to.equal(true);
    });

    it(`shows a pause that was never answered as dropped (${kind})`, async () => {
      const options = {
        extensionMode,
        tools: [tool('write')],
        states: [approveTools({ ask: 'chat' })],
      };
      const chat = chatWith([{ call: 'write' }, 'Ok'], options);
      await open(await chat.send('Write it'), await chat.send('Something else'));
      expect(await textsOf('#turns .badge')).to.deep.equal(['answered', 'dropped']);
      await page.locator('#turn-1').click();
      await page.getByRole('link', { name: 'Not answered: turn 2' }).waitFor();
    });
  }

  it('draws the edges of a flow, and marks those that were taken', async () => {
    let checks = 0;
    const step = (name, redirects, run = () => {}) =>
      defineState({ name, before: 'done', redirects, run });
    const states = [
      step('plan', ['verify']),
      step('apply'),
      step('verify', ['plan'], () => (checks++ ? undefined : { goto: 'plan' })),
    ];
    await openLink(await chatWith(['Ok'], { extensionMode, states }).send('Hi'));
    expect(await count('.edge:not(.taken)[data-from=plan][data-to=verify] path')).to.equal(1);
    expect(await textsOf('.edge.taken[data-from=verify][data-to=plan] text')).to.deep.equal([
      'goto',
    ]);
    expect(await choose('plan', 1)).to.include('after verify, because it asked to go here');
    await screenshot('flow');
  });

  it('names the earlier turn and the call that a message comes from', async () => {
    const options = { extensionMode, tools: [tool('read')] };
    await openLink(
      await chatWith([{ call: 'read' }, 'Ok'], options, { history: earlierTurns(8, 40) }).send(
        'Hi',
      ),
    );
    await choose('request', 1);
    const labels = await page
      .locator('.message summary')
      .evaluateAll((all) => all.map(({ title }) => title).join('\n'));
    expect(labels)
      .to.match(/turn 8.*Question 7/)
      .and.match(/Round 1.*read/)
      .and.not.include('entry');
  });

  it('opens a sub-agent while it runs, with its prompt, and follows it to its end', async () => {
    const found = gate();
    const tools = [research([{ call: 'search' }, 'Found at last.'], [tool('search', () => found)])];
    const { sending } = await openRunning(chatWith([askResearch, 'Ok'], { extensionMode, tools }));
    const link = page.getByRole('link', { name: "Open the sub-agent's turn" });
    await link.waitFor();
    expect(await textOf('.call h3'))
      .to.match(/research\s+running/)
      .and.not.include(' ms');
    await link.click();
    await page
      .locator('.call h3', { hasText: /search\s+running/ })
      .filter({ hasNotText: 'research' })
      .waitFor();
    await screenshot('running-sub-agent');
    found.open('A line.');
    await detail('Found at last.');
    expect(await choose('request')).to.include('Messages as sent');
    await sending;
  });

  it('shows no text of a running sub-agent that the outer turn has yet to redact', async () => {
    const found = gate();
    const redact = defineState({
      name: 'redact',
      before: 'rerender',
      rewritesResults: true,
      run() {},
    });
    const script = [['SECRET', { call: 'search', input: { text: 'SECRET' } }], 'Done.'];
    const tools = [research(script, [tool('search', () => found)])];
    const { sending } = await openRunning(
      chatWith([askResearch, 'Ok'], { extensionMode, tools, states: [redact] }),
    );
    await page.getByRole('link', { name: "Open the sub-agent's turn" }).click();
    await page.locator('h1', { hasText: 'research' }).waitFor();
    await page.locator('.live[data-state=invokeTools]').waitFor();
    expect(await readAll())
      .to.include('search')
      .and.not.include('SECRET');
    found.open('A line.');
    await sending;
  });

  for (const width of [1280, 500]) {
    it(`brings turn 5 of 20 into view when its link is opened, at ${width} px`, async () => {
      await page.setViewportSize({ width, height: 600 });
      await openLink((await manyTurns(20))[4]);
      expect(await page.locator('#turn-5[aria-selected]').evaluate(isInView)).to.equal(true);
    });
  }

  it('moves along the row of turns with Left and Right, at 500 px', async () => {
    await page.setViewportSize({ width: 500, height: 700 });
    await openLink((await manyTurns(5)).at(-1));
    await page.locator('#turns').focus();
    for (const key of ['Right', 'Right', 'Right', 'Right', 'Left']) {
      await page.keyboard.press(`Arrow${key}`);
    }
    await page.locator('h1', { hasText: 'Question 2' }).waitFor();
    expect(await page.locator('#turn-2[aria-selected]').evaluate(isInView)).to.equal(true);
  });

  it('says that traces end with the window: beside the link, on the page, and when it happens', async () => {
    const chat = chatWith(() => 'Ok', { extensionMode });
    const turn = await chat.send('Hi');
    expect(turn.text).to.include('until this window is closed or reloaded');
    await openLink(turn);
    expect(await textOf('nav')).to.include('Traces end when the window is closed or reloaded');
    disposeTraceServer();
    await page.locator('#status', { hasText: 'Traces end when the window' }).waitFor();
    expect(await count('#timeline li')).to.equal(4);
    await page.goto('about:blank');
    errors.length = 0;
  });
});
