import { expect } from 'chai';
import * as vscode from 'vscode';
import { host } from '../../../src/testing';
import { folderWith, never, rejection } from '../../support/chat';

describe("the stand-in's host", () => {
  it('translates with a bundle, and leaves in English what it lacks', () => {
    host.setLanguage('de', { 'Run {0}?': '{0} ausführen?', 'Open/A verb': 'Öffnen' });
    const { t } = vscode.l10n;
    expect([
      t('Run {0}?', 'ls'),
      t({ message: 'Open', comment: ['A verb'] }),
      t('constructor'),
      vscode.env.language,
    ]).to.deep.equal(['ls ausführen?', 'Öffnen', 'constructor', 'de']);
  });

  it('reads output channels and progress', async () => {
    vscode.window.createOutputChannel('Plain').appendLine('One');
    vscode.window.createOutputChannel('Log', { log: true }).warn('Rows', { n: 2 });
    await vscode.window.withProgress({ title: 'Saving' }, (it) => it.report({ message: 'Half' }));
    expect([host.readOutput('Plain'), host.readOutput('Log'), host.readProgress()]).to.deep.equal([
      'One\n',
      '[warning] Rows {"n":2}\n',
      ['Saving', 'Half'],
    ]);
    expect(() => host.readOutput('log')).to.throw('There are: Plain, Log.');
  });

  it('makes mementos whose values go through JSON', async () => {
    const memento = host.createMemento({ gone: 1 });
    await memento.update('at', { date: new Date(0) });
    await memento.update('gone', undefined);
    expect([memento.keys(), memento.get('at'), memento.get('gone', 2)]).to.deep.equal([
      ['at'],
      { date: '1970-01-01T00:00:00.000Z' },
      2,
    ]);
  });

  it('answers pickers, input boxes and messages with the items that were offered', async () => {
    const { showQuickPick, showInputBox, showWarningMessage } = vscode.window;
    const items = [{ label: 'a' }, { label: '', kind: -1 }, { label: 'b' }];
    const answer = (text, show) => (host.answerDialogs(() => text), show());
    const validateInput = (text) => (text.includes(' ') ? 'No spaces' : undefined);
    const button = { title: 'Drop' };
    expect(await answer('b', () => showQuickPick(items))).to.equal(items[2]);
    expect(await answer('a\nb', () => showQuickPick(items, { canPickMany: true }))).to.have.length(
      2,
    );
    expect(await answer(undefined, () => showQuickPick(items))).to.equal(undefined);
    expect(await answer('Drop', () => showWarningMessage('?', { modal: true }, button))).to.equal(
      button,
    );
    expect(await answer('users', () => showInputBox({ validateInput }))).to.equal('users');
    const errors = [
      await rejection(answer('c', () => showQuickPick(items))),
      await rejection(answer('a b', () => showInputBox({ validateInput }))),
    ];
    expect(errors.map(({ message }) => message)).to.deep.equal([
      'The quick pick has no item "c". There are: a, b.',
      'The input box does not accept "a b": No spaces',
    ]);
  });

  it("takes the defaults of settings, and telemetry's prefix, from a manifest", () => {
    const configuration = { properties: { 'db.rows': { default: 50 } } };
    host.contribute({ publisher: 'acme', name: 'db', contributes: { configuration } });
    const events = [];
    const sender = { sendEventData: (...event) => events.push(event), sendErrorData() {} };
    const rows = vscode.workspace.getConfiguration('db').get('rows');
    vscode.env.createTelemetryLogger(sender).logUsage('query', { rows });
    expect(events).to.deep.equal([['acme.db/query', { rows: 50 }]]);
  });

  it('leaves an edit unsaved', async () => {
    const uri = folderWith({ 'a.txt': 'Saved' })('a.txt');
    const edit = new vscode.WorkspaceEdit();
    edit.insert(uri, new vscode.Position(0, 0), 'Not ');
    await vscode.workspace.applyEdit(edit);
    const document = await vscode.workspace.openTextDocument(uri);
    const saved = String(await vscode.workspace.fs.readFile(uri));
    expect([document.isDirty, document.getText(), saved]).to.deep.equal([
      true,
      'Not Saved',
      'Saved',
    ]);
  });

  it('runs no tool on an answer that is not Allow, nor after Stop during its confirmation', async () => {
    const source = new vscode.CancellationTokenSource();
    host.addTool({
      name: 'drop',
      prepareInvocation: () => ({ confirmationMessages: { title: 'Drop?', message: 'All rows' } }),
      invoke: () => expect.fail('It ran'),
    });
    for (const answer of [() => 'No', () => (source.cancel(), never())]) {
      host.answerDialogs(answer);
      const error = await rejection(vscode.lm.invokeTool('drop', { input: {} }, source.token));
      expect(error.name).to.equal('Canceled');
    }
  });
});
