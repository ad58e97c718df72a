// Approvals have such tests in customStates/everydayApproval.test.ts, and the view's page in a browser.
import { UserMessage, PromptElement } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import vscode = require('vscode');
import {
  createConversation,
  defineParticipantTool,
  defineState,
  defineTool,
  fallBackTo,
  registerTools,
  runTurn,
  selectModel,
  stopOnRepeat,
  summarizeHistory,
} from '../../../src';
import { createManifestEntry } from '../../../src/hosts/manifest';
import { host } from '../../../src/testing';
import { chatWith, scripted, tool } from '../../support/chat';
import { openView } from '../../support/view';

// Each string keeps only its placeholders, and the tests' own texts have no Latin word. So any such
// word is one that the library failed to translate.
const bundle = new Proxy({}, { get: (_, key) => String(key).replace(/[a-z]+/gi, 'ü') });
const NAMES = /model-\d+|scripted/gi;

function expectTranslated(...shown) {
  const text = shown.flat().filter(Boolean).join(' ').replace(NAMES, '');
  expect(text)
    .to.include('ü')
    .and.not.match(/[a-z]{2,}/i);
}

/** All that a turn shows, whether it resolves or rejects. */
const show = (chat, prompt = '?') =>
  chat.send(prompt).then(
    ({ text, progress, followups, result }) => [
      text,
      ...progress,
      ...followups.map(({ prompt }) => prompt),
      result.errorDetails?.message,
    ],
    ({ message }) => [message],
  );

function recordDialogs(answer = () => undefined) {
  const shown = [];
  host.answerDialogs((dialog) => {
    shown.push(dialog.message, dialog.detail, ...dialog.items);
    return answer(dialog);
  });
  return shown;
}

const call = { call: 't' };
const LONG = 'ä '.repeat(4000);

class LongPrompt extends PromptElement {
  render = () => (
    <UserMessage>
      {LONG}
      <cacheBreakpoint />
    </UserMessage>
  );
}

describe('with a translated bundle, a person is shown no English', () => {
  beforeEach(() => host.setLanguage('de', bundle));

  describe('in a turn', () => {
    const tools = () => [tool('t')];
    for (const [what, script, options] of [
      ['a running tool', [call, '.'], {}],
      ['no answer', ['', ''], { retries: 0 }],
      ['the limit of rounds', [call, '.'], { maxRounds: 1 }],
      ['the limit of calls', [call, '.'], { budget: { calls: 1 } }],
      ['the limit of tokens', [call, '.'], { budget: { tokens: 1 } }],
      ['a retry', [{ fault: 'rateLimit', waitMs: 1 }, '.'], {}],
      ['stopOnRepeat', () => call, { states: [stopOnRepeat()] }],
    ]) {
      it(`with ${what}`, async () => {
        expectTranslated(await show(chatWith(script, { tools: tools(), ...options })));
      });
    }

    it('with fallBackTo', async () => {
      const states = [fallBackTo(() => [scripted(['.'])])];
      expectTranslated(await show(chatWith([{ fault: 'quota' }], { states })));
    });

    it('with summarizeHistory', async () => {
      const chat = chatWith(() => '.', { states: [summarizeHistory()] }, { maxInputTokens: 3000 });
      const shown = [];
      for (let turn = 0; turn < 6; turn++) shown.push(...(await show(chat, LONG.slice(5000))));
      expectTranslated(shown);
    });
  });

  for (const errorMode of ['throw', 'result']) {
    describe(`in the library's own errors, with errorMode ${errorMode}`, () => {
      const small = { errorMode, maxInputTokens: 500 };
      const endless = function* () {
        for (let count = 0; count < 5000; count++) yield '我会查看这个文件。';
      };
      for (const [what, script, options, prompt] of [
        ['a question that is too long', [], { ...small, prompt: '.' }, LONG],
        ['instructions that are too long', [], { ...small, prompt: LONG }],
        ['an element that is too long', [], { ...small, prompt: { promptElement: LongPrompt } }],
        ['a model that repeats itself', () => endless(), { errorMode }],
        ['a silent model', [{ fault: 'stalled' }], { errorMode, stallTimeoutMs: 20, retries: 0 }],
      ]) {
        it(`for ${what}`, async () => {
          expectTranslated(await show(chatWith(script, options), prompt));
        });
      }
    });
  }

  it('for a silent model, which is still known for one', async () => {
    const options = { errorMode: 'result', stallTimeoutMs: 20, retries: 0 };
    const { record } = await chatWith([{ fault: 'stalled' }], options).send('?');
    expect(record.faults.map(({ kind }) => kind)).to.deep.equal(['stalled']);
  });

  for (const fault of 'quota rateLimit permission unavailable filtered refused outage'.split(' ')) {
    it(`in the advice for the fault ${fault}, before the provider's own words`, async () => {
      const chat = chatWith(() => ({ fault }), { errorMode: 'result', retries: 0 });
      const { result } = await chat.send('?');
      expectTranslated(result.errorDetails.message.replace(/ \(.*\)$/, ''));
    });
  }

  describe('outside the chat', () => {
    it('when no model fits', async () => {
      const explain = (options) => selectModel(options).catch(({ message }) => message);
      expectTranslated(await explain());
      host.addModel(scripted([], { capabilities: { supportsToolCalling: false } }));
      expectTranslated(await explain({ needs: ['tools', 'images'], minInputTokens: 1e9 }));
    });

    it("in a pause's dialog, and when it is dismissed", async () => {
      const shown = recordDialogs();
      const pause = { message: '?', choices: ['1'], text: true };
      const states = [defineState({ name: 'ask', before: 'render', run: () => ({ pause }) })];
      const { record } = await runTurn({ model: scripted([]), question: '?', states });
      expectTranslated(shown);
      expectTranslated(record.rounds.at(-1).text);
    });

    it("in VS Code's confirmation of a registered tool", async () => {
      const shown = recordDialogs(() => 'Allow');
      const risky = defineTool({ name: 't', description: '.', needsApproval: true, invoke() {} });
      host.contribute({ contributes: { languageModelTools: [createManifestEntry(risky)] } });
      registerTools([risky]);
      await vscode.lm.invokeTool('t', { input: {} });
      // The buttons are VS Code's own.
      expectTranslated(shown.slice(0, 2));
    });

    it('for the files and buttons of a participant behind a tool', async () => {
      const shown = recordDialogs(({ detail, items }) => detail && items.at(-1));
      const handler = (_request, _context, stream) => stream.button({ title: '1', command: 'c' });
      const model = scripted([]);
      const ask = defineParticipantTool({ name: 't', description: '.', handler, model });
      await ask.invoke({ input: { question: '?', files: [__filename] } });
      const texts = shown.filter((text) => !text?.includes(__filename));
      expect(texts).to.include('1');
      expectTranslated(texts);
    });

    it('when a conversation cannot be saved', async () => {
      const shown = recordDialogs();
      const store = { ...host.createMemento(), update: () => Promise.reject(new Error('!')) };
      await createConversation(() => {}, { model: scripted([]), store, id: '1' }).send('?');
      expectTranslated(shown);
    });

    it('in a view with no model', async () => {
      const { page } = await openView({ handler() {}, model: undefined });
      await page.post({ type: 'send', text: '?' });
      expectTranslated(page.input.notice.text);
      expectTranslated(page.input.model, page.setup.title, Object.values(page.setup.strings));
    });
  });
});
