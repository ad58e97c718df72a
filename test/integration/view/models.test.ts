import { expect } from 'chai';
import vscode = require('vscode');
import { MANAGE_MODELS } from '../../../src/providers/selectModel';
import { host } from '../../../src/testing';
import { countCalls, scripted } from '../../support/chat';
import { handlerWith } from '../../support/hosts';
import { contextWithSettings, openView } from '../../support/view';

const handler = ({ model }, _context, stream) => stream.markdown(model.id);
const named = (id, script = []) => scripted(script, { id });

async function plainHandler({ prompt, model }, _context, stream) {
  const response = await model.sendRequest([vscode.LanguageModelChatMessage.User(prompt)]);
  for await (const text of response.text) stream.markdown(text);
}

/** A model that refuses until the user has entered a key, as one from `fromAiSdk` does. */
function withKey(id, isSet = false) {
  const key = {
    isSet: async () => isSet,
    enter: async () => (isSet = (await vscode.window.showInputBox()) !== undefined || isSet),
    remove: async () => void (isSet = false),
  };
  const refusal = vscode.LanguageModelError.NoPermissions('It needs a key.');
  return Object.assign(
    named(id, () => (isSet ? 'Hello.' : refusal)),
    { key },
  );
}

/** Opens the picker, picks the item with that text, and returns all that it had. */
async function pick(shown, text?) {
  let offered;
  host.answerDialogs(({ items }) => {
    if (!items.length) return 'secret';
    offered = items.map((label) => label.replace(/^\$\(\w+\) /, ''));
    return items[offered.indexOf(text)];
  });
  await shown.page.post({ type: 'pickModel' });
  return offered;
}

describe("the view's model", () => {
  it('is none with models: false, and the handler is still called', async () => {
    const shown = await openView({
      handler: (_r, _c, stream) => stream.markdown('Mine.'),
      models: false,
    });
    await shown.send('Hi');
    expect([shown.last.text, shown.notice]).to.deep.equal(['Mine.', undefined]);
    expect(shown.page.input.hidesModel).to.equal(true);
  });

  it("is one of the author's, beside the installed ones or in their place", async () => {
    host.addModel(named('installed'));
    const both = await openView({ handler, models: (installed) => [named('own'), ...installed] });
    await both.send('Hi');
    expect([both.last.text, await pick(both)]).to.deep.equal(['own', ['own', 'installed']]);
    expect(await pick(await openView({ handler, models: [named('own')] }))).to.deep.equal(['own']);
  });

  it('is the picked one, and the view says when another stands in for it', async () => {
    host.addModel(named('local'));
    const first = await openView({ handler, model: named('usual') });
    await pick(first, 'local');
    const second = await first.reload();
    await second.send('Hi');
    expect(second.last.text).to.equal('local');
    host.reset();
    expect((await second.reload()).notice).to.equal('local is not available, so usual answers.');
  });

  it('keeps its token counts from turn to turn', async () => {
    const model = scripted(['One.', 'Two.']);
    const counted = countCalls(model);
    const shown = await openView({ handler: handlerWith({ prompt: 'Be brief.' }), model });
    for (const question of ['Hi', 'Again']) await shown.send(question);
    expect(counted.filter((text) => text === 'Be brief.').length).to.be.below(2);
  });

  describe('with a key', () => {
    it('comes after one that is ready', async () => {
      const shown = await openView({ handler, models: [withKey('paid'), named('local')] });
      await shown.send('Hi');
      expect(shown.last.text).to.equal('local');
    });

    it('has it entered, changed and removed in the picker', async () => {
      const shown = await openView({ handler, models: [withKey('paid')] });
      const without = ['paid', 'Enter the API Key for paid'];
      expect(await pick(shown, without[1])).to.deep.equal(without);
      expect(await pick(shown, 'Remove the API Key for paid')).to.deep.equal([
        'paid',
        'Change the API Key for paid',
        'Remove the API Key for paid',
      ]);
      expect(await pick(shown)).to.deep.equal(without);
    });
  });

  for (const [kind, handler] of [
    ['this library', handlerWith()],
    ['a loop of its own', plainHandler],
  ]) {
    describe(`that fails in a handler with ${kind}`, () => {
      it('has a button that asks for the key, and then retries', async () => {
        const shown = await openView({ handler, models: [withKey('paid')] });
        await shown.send('Hi');
        await shown.click('Enter API Key');
        expect(shown.last.error, 'the prompt was cancelled').to.be.a('string');
        host.answerDialogs(() => 'secret');
        await shown.click('Enter API Key');
        expect(shown.turns.map(({ text, error }) => error ?? text)).to.deep.equal(['Hello.']);
      });

      it('says what to do, also after a reload, with a button that picks another and retries', async () => {
        const gone = named('gone', () => vscode.LanguageModelError.NotFound('No such model.'));
        const first = await openView({ handler, models: [gone, named('other', ['Hello.'])] });
        await first.send('Hi');
        const shown = await first.reload();
        for (const { last } of [first, shown]) {
          expect(last.error).to.match(/Choose another model.*No such model/);
        }
        host.answerDialogs(({ items }) => items[1]);
        await shown.click('Pick Another Model');
        expect(shown.turns.map(({ text, error }) => error ?? text)).to.deep.equal(['Hello.']);
      });
    });
  }

  describe('that the settings may name', () => {
    const gone = () => named('gone', () => vscode.LanguageModelError.NotFound('No such model.'));

    it('has a button that opens them, if it fails or is missing', async () => {
      const searches = [];
      vscode.commands.registerCommand('workbench.action.openSettings', (to) => searches.push(to));
      for (const models of [[gone()], []]) {
        const shown = await openView({ handler: handlerWith(), models }, contextWithSettings());
        await shown.send('Hi');
        await shown.click('Open Settings');
      }
      expect(searches).to.deep.equal(['guide', 'guide']);
    });

    it("has no such button if it is the editor's, or there are no settings", async () => {
      host.addModel(gone());
      for (const [models, context] of [
        [(installed) => installed, contextWithSettings()],
        [[named('own', () => new Error('Server error: 404'))], host.createContext()],
      ]) {
        const shown = await openView({ handler: handlerWith(), models }, context);
        await shown.send('Hi');
        expect(shown.last.error).to.include('not available');
        expect(shown.buttons).not.to.include('Open Settings');
      }
    });
  });

  it("gets no blame for the handler's own error", async () => {
    const handler = () => Promise.reject(new Error('connect ECONNREFUSED, to the database'));
    const shown = await openView({ handler, models: [named('one'), named('other')] });
    await shown.send('Hi');
    expect(shown.last.error).to.equal('connect ECONNREFUSED, to the database');
    expect(shown.buttons).to.deep.equal(['New Chat', 'Retry']);
  });

  describe('that is missing', () => {
    const openWithNone = (models?) => openView({ handler, models, commands: [{ name: 'fix' }] });

    it('is explained, and the question goes back into the input box', async () => {
      const shown = await openWithNone();
      await shown.send('/fix it');
      expect(shown.notice).to.include('No language model is available').and.not.include('Copilot');
      expect([shown.turns, shown.draft, shown.buttons]).to.deep.equal([[], '/fix it', []]);
    });

    it('has a button that adds one where the editor can, and names Copilot only if it is there', async () => {
      let runs = 0;
      vscode.commands.registerCommand(MANAGE_MODELS, () => void runs++);
      const shown = await openWithNone();
      expect(shown.notice).not.to.include('Copilot');
      await shown.click('Add a Model');
      await pick(shown, 'Manage Models…');
      expect(runs).to.equal(2);
      expect((await openWithNone([])).buttons, 'it could not be picked').to.deep.equal([]);
      host.contribute({ publisher: 'GitHub', name: 'copilot-chat' });
      expect((await openWithNone()).notice).to.include('Sign in to GitHub Copilot');
    });

    it('is found as soon as one is added', async () => {
      const shown = await openWithNone();
      host.addModel(named('new'));
      await shown.send('Hi');
      expect([shown.last.text, shown.notice]).to.deep.equal(['new', undefined]);
    });

    it("shows the error of the author's function", async () => {
      const shown = await openWithNone(() => Promise.reject(new Error('Set the server first.')));
      expect(shown.notice).to.equal('Set the server first.');
    });
  });

  it('says what to do without consent', async () => {
    const access = { canSendRequest: () => false, onDidChange() {} };
    const context = { ...host.createContext(), languageModelAccessInformation: access };
    expect((await openView({ handler }, context)).notice).to.include(
      'Manage Language Model Access',
    );
  });
});
