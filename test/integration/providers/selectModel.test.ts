import { expect } from 'chai';
import * as vscode from 'vscode';
import { selectModel } from '../../../src';
import { host } from '../../../src/testing';
import { rejection, scripted } from '../../support/chat';

function add(id, maxInputTokens, [supportsToolCalling, supportsImageToText] = [], vendor = 'v') {
  const capabilities = { supportsToolCalling, supportsImageToText };
  host.addModel(scripted([], { id, vendor, family: `${id}-family`, maxInputTokens, capabilities }));
}
const choose = async (options) => (await selectModel(options)).id;

describe('selectModel', () => {
  beforeEach(() => {
    add('huge', 900_000, [false, false]);
    add('unknown', 500_000);
    add('seeing', 8000, [true, true]);
    add('large', 100_000, [true, false]);
  });

  it('takes the largest model that is known to call tools, or Auto before it', async () => {
    expect(await choose()).to.equal('large');
    add('auto', 50_000, [true, true], 'copilot');
    expect(await choose()).to.equal('auto');
  });

  it('takes a model of unknown abilities only if no other fits', async () => {
    expect(await choose({ needs: ['images'] })).to.equal('seeing');
    expect(await choose({ needs: ['images'], minInputTokens: 9000 })).to.equal('unknown');
  });

  it('takes the first preference that fits', async () => {
    const prefer = [{ vendor: 'none' }, { id: 'huge' }, { family: 'seeing-family' }];
    expect(await choose({ prefer })).to.equal('huge');
    expect(await choose({ prefer, needs: ['tools'] })).to.equal('seeing');
  });

  it("puts the user's setting first, however it names the model", async () => {
    for (const value of ['seeing', 'v/seeing', ' Seeing-Family ']) {
      host.configure({ 'my.model': value });
      expect(await choose({ setting: 'my.model', prefer: { id: 'huge' } })).to.equal('seeing');
    }
  });

  it('passes over a setting that does not fit, and tells the user once', async () => {
    const shown = [];
    host.answerDialogs(({ message }) => void shown.push(message));
    host.configure({ 'other.model': 'huge' });
    const options = { setting: 'other.model', needs: ['tools'] };
    expect([await choose(options), await choose(options)]).to.deep.equal(['large', 'large']);
    expect(shown).to.have.length(1);
    expect(shown[0]).to.include('other.model');
  });

  it('says what the user can do when none fits, or there is none', async () => {
    const error = await rejection(selectModel({ needs: ['tools'], minInputTokens: 600_000 }));
    expect(error.code).to.equal('NotFound');
    expect(error.message).to.match(/tool calling, room for 600000 tokens.*try again/);
    host.reset();
    expect((await rejection(selectModel())).message).to.include('No language model is available');
  });

  it("keeps the order of `models`, whose function is given the editor's, best first", async () => {
    const own = scripted([], { id: 'own', capabilities: { supportsImageToText: false } });
    expect(await choose({ models: [own] })).to.equal('own');
    expect(await choose({ models: async (installed) => [...installed, own] })).to.equal('large');
    const models = (installed) => [own, ...installed];
    expect(await choose({ models })).to.equal('own');
    expect(await choose({ models, needs: ['images'] })).to.equal('seeing');
    host.reset();
    expect(await choose({ models: (installed) => [...installed, own] })).to.equal('own');
  });

  it('says what is wrong with what `models` gives', async () => {
    const problem = async (models) => (await rejection(selectModel({ models }))).message;
    expect(await problem(() => undefined)).to.include('must be an array of models');
    expect(await problem(['gpt-5'])).to.match(/must be a LanguageModelChat.*"gpt-5"/);
  });

  it('names Copilot, and the command that adds a model, only where they exist', async () => {
    const advice = async (options?) => (await rejection(selectModel(options))).message;
    host.reset();
    expect(await advice())
      .to.match(/this extension's settings/)
      .and.not.match(/Copilot|Manage/);
    vscode.commands.registerCommand('workbench.action.chat.manage', () => {});
    expect(await advice())
      .to.include('Manage Language Models')
      .and.not.include('Copilot');
    host.contribute({ publisher: 'GitHub', name: 'copilot-chat' });
    expect(await advice()).to.include('Sign in to GitHub Copilot');
    expect(await advice({ models: [] })).not.to.match(/Copilot|Manage/);
  });

  it('names a wrong option', async () => {
    const wrong = { needs: ['tool'], minInputTokens: '1', prefer: 'gpt', setting: 1, models: 'a' };
    for (const [name, value] of Object.entries(wrong)) {
      expect((await rejection(selectModel({ [name]: value }))).message).to.include(`"${name}"`);
    }
  });
});
