import { expect } from 'chai';
import vscode = require('vscode');
import { defineState, runTurn } from '../../../src';
import { host } from '../../../src/testing';
import { scripted } from '../../support/chat';

describe("a pause's markdown, where no chat can wait,", () => {
  async function show(pause) {
    const shown = [];
    host.answerDialogs(({ message }) => void shown.push(message));
    const states = [defineState({ name: 'ask', before: 'render', run: () => ({ pause }) })];
    await runTurn({ model: scripted([]), question: 'Count', states });
    return shown;
  }
  const escape = (text) => new vscode.MarkdownString().appendText(text).value;

  it('is plain text in a dialog', async () => {
    const message = `**Drop** \`a_*\` and ${escape('my_table (old)')}?`;
    expect(await show({ message, choices: ['Yes'] })).to.deep.equal([
      'Drop a_* and my_table (old)?',
    ]);
  });

  it('makes no link of escaped text in an input box', async () => {
    const message = escape('Which [table](command:drop)?');
    expect(await show({ message, text: true })).to.deep.equal(['Which [table] (command:drop)?']);
  });
});
