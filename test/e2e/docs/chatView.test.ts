import { expect } from 'chai';
import vscode = require('vscode');
import { defineTool } from '../../../src';
import { host } from '../../../src/testing';
import { scripted } from '../../support/chat';
import { handlerWith } from '../../support/hosts';
import { sample } from './samples';

describe('the guide to the chat view', () => {
  let model;

  beforeEach(() => {
    const invoke = () => 'Emptied.';
    const empty = defineTool({
      name: 'empty',
      description: 'Empties.',
      needsApproval: true,
      invoke,
    });
    model = scripted([{ call: 'empty' }, 'Done.']);
    host.addModel(model);
    sample('addView')(host.createContext(), handlerWith({ tools: [empty] }));
  });

  it('has a test that its view passes', async () => {
    await sample('testWrite')();
    expect(model.requests[0].text).to.include('birds (name, seen)');
  });

  it('has a command that fills the input box, and sends nothing', async () => {
    const shown = await host.openView('db.chat');
    await vscode.commands.executeCommand('db.explain', vscode.Uri.file('/birds.sql'));
    expect([shown.draft, shown.attachments]).to.deep.equal(['What does this do?', ['birds.sql']]);
    expect(model.requests).to.deep.equal([]);
  });
});
