import { expect } from 'chai';
import { addModel, chatWith, code, inHost, writeFiles } from './wire';

const textOf = (turn) => turn.arrived[0].lines.join('\n');

describe('attachments through Copilot', () => {
  describe('from the Problems view', () => {
    after(() => inHost(() => globalThis.problems.dispose()));

    async function attachProblem(label) {
      writeFiles({ 'a b.txt': 'one\ntwo\nthree' });
      await inHost(({ vscode, uri }) => {
        const at = (line, ...rest) =>
          new vscode.Diagnostic(new vscode.Range(line, 1, line, 2), ...rest);
        globalThis.problems ??= vscode.languages.createDiagnosticCollection('lint');
        globalThis.problems.set(uri('a b.txt'), [at(0, 'Too short', 1), at(2, 'No such word', 0)]);
        void vscode.commands.executeCommand('workbench.action.chat.attachContext');
      });
      for (const text of ['Problems', label]) {
        await code.page.locator('.quick-input-widget input').first().fill(text);
        await code.page
          .locator('.quick-input-list .monaco-list-row', { hasText: text })
          .first()
          .click();
      }
    }

    for (const [label, expected] of [
      ['Too short', ['1:2: warning: Too short']],
      ['All Problems', ['3:2: error: No such word', '1:2: warning: Too short']],
    ]) {
      it(`arrive as text: ${label}`, async () => {
        const chat = await chatWith({ replies: ['Ok'] });
        const turn = await chat.type('Fix it', { before: () => attachProblem(label) });
        const lines = expected.map((line) => `${code.inWorkspace('a b.txt')}:${line}`);
        expect(textOf(turn)).to.include(`# Problems\n\`\`\`\n${lines.join('\n')}\n\`\`\``);
        // Here every extension may use proposed APIs. A published one gets this id and no list.
        const { id } = turn.request.references.find(({ value }) => value.diagnostics);
        const published = await chatWith({ replies: ['Ok'], given: id });
        const request = ({ given }) => ({
          references: [{ id: given, value: { diagnostics: [] } }],
        });
        expect(textOf(await published.ask('Fix it', { request }))).to.include(lines.join('\n'));
      });
    }
  });

  it('of an unknown kind, or whose data never comes, are notes, and the turn goes on', async () => {
    const chat = await chatWith({ replies: ['Ok'], options: () => ({ stallTimeoutMs: 10_000 }) });
    const turn = await chat.ask('Look', {
      request: () => ({
        references: [
          { id: 'rows', value: { rows: [1] } },
          { id: 'pasted', value: { mimeType: 'image/png', data: () => new Promise(() => {}) } },
        ],
      }),
    });
    expect(textOf(turn))
      .to.include('[rows is not shown: it is of a kind that cannot be read.]')
      .and.include('[pasted is not shown: no answer came within 10000 ms.]');
    expect(turn.text).to.equal('Ok');
  });

  it('are read up to 64 MB in all, and each of the rest is a note', async () => {
    const content = `${'some ordinary words '.repeat(49)}and the end of line\n`.repeat(10_000);
    const files = Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`${i}.log`, content]));
    const text = textOf(await (await chatWith({ replies: ['Ok'] })).ask('Look', { files }));
    expect(text.match(/```\nsome ordinary words/g)).to.have.length(6);
    expect(text.match(/together would have over 67108864 bytes/g)).to.have.length(44);
  });

  it('are not read after Stop', async () => {
    const model = await addModel({ replies: [] });
    const [outcome, reads] = await inHost(async ({ vscode, lib, modelOf, given }) => {
      const source = new vscode.CancellationTokenSource();
      let reads = 0;
      const provider = vscode.workspace.registerTextDocumentContentProvider('slow', {
        provideTextDocumentContent: () => (reads++, source.cancel(), 'Text'),
      });
      const references = Array.from({ length: 100 }, (_, i) => ({
        id: `slow ${i}`,
        value: vscode.Uri.parse(`slow:/${i}`),
      }));
      const request = { prompt: 'Look', model: modelOf(given), references, toolReferences: [] };
      const turn = lib.sendChatParticipantRequest(request, { history: [] }, {}, source.token);
      const { outcome } = lib.getTurnRecord(await turn.result);
      await new Promise((resolve) => setTimeout(resolve, 2000));
      provider.dispose();
      return [outcome, reads];
    }, model.id);
    expect([outcome, model.requests.length]).to.deep.equal(['cancelled', 0]);
    expect(reads).to.be.within(1, 8);
  });
});
