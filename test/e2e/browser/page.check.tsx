import { PromptElement, TextChunk, UserMessage } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import { writeFileSync } from 'node:fs';
import { approveTools, reviewAnswer } from '../../../src';
import { disposeTraceServer, renderTracePage } from '../../../src/inspector';
import { chatWith, folderWith, prose, tool } from '../../support/chat';
import { earlierTurns } from '../../support/history';
import { detail, extensionMode, HOSTILE, linkIn, page, requested } from './tracePage';
import { screenshot, usePage } from './tracePage';

class Persona extends PromptElement {
  render() {
    return (
      <UserMessage>
        <TextChunk priority={2}>{this.props.text}</TextChunk>
        <TextChunk priority={1}>Name the files that your answer rests on.</TextChunk>
      </UserMessage>
    );
  }
}
const persona = (text) => ({ promptElement: Persona, props: { text } });

describe('the trace page', () => {
  usePage();

  const selectedState = () => page.locator('#chart .state.selected').getAttribute('data-state');

  /** Two turns, with custom states, an attachment, a cut result and dropped history. */
  async function story() {
    const pause = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
    const tools = [
      tool('search', () => pause(120, 'src/retry.ts:14: const delay = 500 * 2 ** attempt;')),
      tool('read_file', () =>
        pause(40, `export function retry(attempt) {\n${prose(5000, '  // step')}}`),
      ),
      tool('run_tests'),
    ];
    const replies = [
      'Hello. Ask me about this workspace.',
      ['Let me look.', { call: 'search', input: { text: 'delay' } }],
      [{ call: 'read_file', input: { path: 'src/retry.ts' } }, { call: 'run_tests' }],
      'The delay doubles with each attempt.',
      'The delay doubles with each attempt, from 500 ms: see src/retry.ts, line 14.',
    ];
    const states = [
      approveTools({ tools: ['run_tests'], ask: () => pause(200, false) }),
      reviewAnswer({
        review: (answer) =>
          answer.includes('delay') && !answer.includes('.ts') ? 'Name the file.' : undefined,
      }),
    ];
    const options = {
      extensionMode,
      tools,
      states,
      prompt: persona("You are a guide to the user's workspace."),
    };
    const chat = chatWith((_request, index) => pause(150, replies[index]), options, {
      id: 'Scripted model',
      maxInputTokens: 4000,
      history: earlierTurns(6, 2400),
    });
    await chat.send('Hello');
    const attachments = [folderWith({ 'notes.md': prose(1200, 'note') })('notes.md')];
    return { ...(await chat.send('Why do retries get slower?', { attachments })), states };
  }

  it('steps through a turn by keyboard', async () => {
    await page.goto(linkIn((await story()).text));
    await detail('see src/retry.ts, line 14');
    expect(
      await page
        .locator('#chart .state.custom')
        .evaluateAll((all) => all.map((g) => g.dataset.state)),
    ).to.have.members(['approveTools', 'reviewAnswer']);
    expect(
      await page.locator('.edge.taken[data-from=reviewAnswer][data-to=rerender] path').count(),
    ).to.equal(1);

    await page.keyboard.press('Home');
    await detail('Messages as sent');
    const visited = [];
    for (let i = 0; i < 8; i++) {
      await page.keyboard.press('ArrowDown');
      visited.push(await selectedState());
    }
    expect(visited.join(' ')).to.equal(
      'request stream invokeTools rerender request stream approveTools invokeTools',
    );
    await page
      .locator('.call', { hasText: 'read_file' })
      .getByText('export function retry')
      .waitFor();
    expect(await page.locator('.call h3').allInnerTexts()).to.satisfy(
      ([read, run]) => /ok.* \d+ ms/s.test(read) && /rejected/.test(run),
    );

    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('ArrowDown');
    await page.locator('#detail h2', { hasText: 'request' }).waitFor();
    await detail('Messages as sent');
    expect(await page.locator('#detail').innerText())
      .to.match(/of 3,\d{3} tokens/)
      .and.match(/of 7 earlier turns left out/)
      .and.match(/attachment \d+ · [\d.]+%/);

    await page.keyboard.press('Shift+Tab');
    await page.keyboard.press('Shift+Tab');
    await page.keyboard.press('ArrowDown');
    await page.getByRole('heading', { name: 'Hello', exact: true }).waitFor();
  });

  it('updates while a turn runs, and lists new turns', async () => {
    let finish, link;
    const slow = tool('slow', () => new Promise((resolve) => (finish = resolve)));
    const chat = chatWith([{ call: 'slow' }, 'Finished at last.', 'Ok'], {
      extensionMode,
      tools: [slow],
    });
    const linked = new Promise((resolve) => (link = resolve));
    const sending = chat.send('First', { onText: link });
    await page.goto(linkIn(await linked));
    await page.locator('.state.live[data-state=invokeTools]').waitFor();
    await detail('running');
    finish('Late result');
    await detail('Finished at last.');
    expect(await page.locator('.state.live').count()).to.equal(0);
    await sending;
    await chat.send('Second');
    await page.locator('#turns').getByText('Second').waitFor();
  });

  async function hostileTurn() {
    const attachments = [folderWith({ 'a.txt': HOSTILE })('a.txt')];
    const options = {
      extensionMode,
      prompt: persona(HOSTILE),
      tools: [tool(HOSTILE, () => HOSTILE)],
    };
    return chatWith(
      [[HOSTILE, { call: HOSTILE, input: { [HOSTILE]: HOSTILE } }], HOSTILE],
      options,
    ).send(HOSTILE, { attachments });
  }

  async function expectOnlyText() {
    await detail('Last text');
    expect(await page.locator('h1').textContent()).to.equal(HOSTILE);
    for (let step = 0; step < 8; step++) {
      await page.locator(`#step-${step}`).click();
      await detail(`Step ${step + 1},`);
      expect(await page.locator('#pwned, img, strong').count()).to.equal(0);
      if (step === 3) {
        expect(await page.locator('.call pre').last().textContent()).to.equal(HOSTILE);
      }
    }
  }

  it("keeps HTML and markdown as text, in prompt-tsx's tracer too, whose slider prunes", async () => {
    await page.goto(linkIn((await hostileTurn()).text));
    await expectOnlyText();
    await page.locator('.tracer summary').click();
    const tracer = page.frameLocator('iframe');
    await tracer.getByText(HOSTILE).first().waitFor();
    expect(await tracer.locator('#pwned, img').count()).to.equal(0);
    await tracer.getByText('Change Token Budget').click();
    await tracer.locator('.tab-content.active input[type=number]').fill('35');
    await tracer.getByText(/Removed [1-9]/).waitFor();
    expect([
      await tracer.getByText('Name the files').count(),
      await tracer.getByText(HOSTILE).count(),
    ]).to.deep.equal([0, 1]);
    await screenshot('tracer');
  });

  it('works as one file, from a stored record alone', async () => {
    const file = folderWith({})('trace.html');
    writeFileSync(
      file.fsPath,
      renderTracePage((await hostileTurn()).record, { titles: [HOSTILE] }),
    );
    disposeTraceServer();
    await page.goto(file.toString());
    await expectOnlyText();
    expect(requested).to.have.length(1);

    writeFileSync(file.fsPath, renderTracePage((await story()).record));
    await page.reload();
    await page.locator('.state.custom[data-state=approveTools]').waitFor();
  });

  it('loads one request at a time of a turn with 100 rounds', async () => {
    const read = tool('read_file', ({ n }) => prose(2000, `file${n}`));
    const chat = chatWith(
      (_request, n) => (n < 100 ? { call: 'read_file', input: { n } } : 'Read them all.'),
      { extensionMode, tools: [read], maxRounds: 200 },
      { maxInputTokens: 32_000 },
    );
    await page.goto(linkIn((await chat.send('Read everything')).text));
    await detail('Read them all.');
    expect(await page.locator('#timeline li').count()).to.equal(404);
    expect(await page.locator('.edge[data-from=invokeTools] text').textContent()).to.include(
      '×100',
    );
    await detail('Messages as sent');
    expect(await page.locator('#detail .warning').allInnerTexts()).to.have.length(1);
    expect(requested.filter((url) => /turns\/1\/\d+$/.test(url))).to.have.length(1);
    await screenshot('100-rounds');
    await page.keyboard.press('PageUp');
    await detail('Step 394,');
  });
});
