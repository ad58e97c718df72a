import { expect } from 'chai';
import * as vscode from 'vscode';
import { host } from '../../../src/testing';
import { patched, rejection } from '../../support/chat';
import { declaredApi, declaredEnums } from '../../support/declaredApi';

describe('the stand-in', () => {
  it('has, or explains, every value that VS Code 1.100 declares', () => {
    const unexplained = declaredApi().filter((path) => {
      try {
        return path.split('.').reduce((owner, key) => owner[key], vscode) === undefined;
      } catch (error) {
        return !error.message.includes(`require('vscode').${path} =`);
      }
    });
    expect(unexplained).to.deep.equal([]);
  }).timeout(20_000);

  it('has every enum, with the values that VS Code declares', () => {
    for (const [name, members] of Object.entries(declaredEnums())) {
      expect(vscode[name], name).to.include(members);
    }
  });

  it('says how to add a function, a class, a constant or a namespace that it lacks', () => {
    const uses = {
      'window.createTerminal': () => vscode.window.createTerminal('Log'),
      'window.state.focused': () => vscode.window.state.focused,
      'env.shell': () => `${vscode.env.shell}`,
      'workspace.fs.isWritableFileSystem': () => vscode.workspace.fs.isWritableFileSystem(),
      'Range.prototype.contains': () => new vscode.Range(0, 0, 0, 0).contains(),
      TreeItem: () => new (class extends vscode.TreeItem {})(),
      'CodeActionKind.QuickFix': () => vscode.CodeActionKind.QuickFix,
      'languages.getDiagnostics': () => vscode.languages.getDiagnostics(),
    };
    for (const [path, use] of Object.entries(uses)) {
      expect(use).to.throw(`Add it before your code loads: require('vscode').${path} =`);
    }
  });

  it('takes what a test adds, and leaves what is optional or newer undefined', async () => {
    const showQuickPick = async () => 'Picked';
    const picked = await patched(vscode.window, { showQuickPick }, () =>
      vscode.window.showQuickPick(),
    );
    expect([
      picked,
      vscode.window.activeTextEditor,
      vscode.lm.registerMcpServerDefinitionProvider,
    ]).to.deep.equal(['Picked', undefined, undefined]);
  });

  it('gives a session once the user has signed in', async () => {
    const { getSession } = vscode.authentication;
    expect(await getSession('github', ['repo'])).to.equal(undefined);
    const refusal = await rejection(getSession('github', ['repo'], { createIfNone: true }));
    expect(refusal.message).to.include("host.signIn('github')");
    host.signIn('github', { accessToken: 'abc' });
    expect(await getSession('github', ['repo'])).to.deep.include({
      accessToken: 'abc',
      scopes: ['repo'],
    });
  });
});
