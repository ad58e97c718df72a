import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { CHAT_ONLY_TOOLS } from '../../../src/view/chatOnlyTools';
import { until } from '../../support/browser';
import { addModel, code, inHost, writeFiles } from './wire';

/** Copilot's tools that the view offers. Only some are tried here, as others need a sign-in. */
const OFFERED = `
  copilot_createDirectory copilot_createNewWorkspace copilot_fetchWebPage copilot_findFiles
  copilot_findTestFiles copilot_findTextInFiles copilot_getChangedFiles copilot_getErrors
  copilot_getNotebookSummary copilot_getVSCodeAPI copilot_githubRepo copilot_githubTextSearch
  copilot_installExtension copilot_listDirectory copilot_memory copilot_readFile
  copilot_readNotebookCellOutput copilot_readProjectStructure copilot_resolveMemoryFileUri
  copilot_runNotebookCell copilot_runVscodeCommand copilot_searchCodebase
  copilot_searchWorkspaceSymbols copilot_sessionStoreSql copilot_viewImage skill`.split(/\s+/);

/** Calls a tool as the view would, presses Yes if it asks, and gives its result or its error. */
async function invoke(name, input) {
  const yes = code.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Yes' });
  let outcome;
  const call = inHost(
    ({ vscode, given: { name, input } }) =>
      vscode.lm.invokeTool(name, { input }).then(
        ({ content }) => JSON.stringify(content.map(({ value }) => value)),
        ({ message }) => `Error: ${message}`,
      ),
    { name, input },
  ).then((text) => (outcome = text));
  await until(name, async () => outcome ?? ((await yes.count()) && void (await yes.click())));
  return call;
}

describe("VS Code's and Copilot's tools, outside VS Code's chat", () => {
  let file;
  const read = () => invoke('copilot_readFile', { filePath: file, startLine: 1, endLine: 1 });

  // Signed out, Copilot registers its tools once it has a model.
  before(() => addModel({ window: 32_000 }));
  beforeEach(async () => {
    [file] = writeFiles({ 'bird.txt': 'heron\n' });
    await until("Copilot's tools", async () => (await read()).includes('heron'));
  });

  it("are each known to the view as one to offer or to leave out, if they are Copilot's", async () => {
    const names = await inHost(({ vscode }) => {
      const { contributes } = vscode.extensions.getExtension('GitHub.copilot-chat').packageJSON;
      return contributes.languageModelTools.map(({ name }) => name);
    });
    const others = names.filter((name) => !OFFERED.includes(name));
    expect([...CHAT_ONLY_TOOLS]).to.include.members(others);
    expect(others).to.include('copilot_applyPatch');
  });

  it('can read the workspace', async () => {
    expect(await invoke('copilot_findFiles', { query: '*.txt' })).to.include('bird.txt');
    const folder = { path: code.inWorkspace('.') };
    expect(await invoke('copilot_listDirectory', folder)).to.include('bird.txt');
    const search = { query: 'heron', isRegexp: false };
    expect(await invoke('copilot_findTextInFiles', search)).to.include('bird.txt');
  });

  it('cannot edit a file', async () => {
    const replacement = { filePath: file, oldString: 'heron', newString: 'stork' };
    const patch = `*** Begin Patch\n*** Update File: ${file}\n@@\n-heron\n+stork\n*** End Patch`;
    for (const [name, input] of Object.entries({
      copilot_applyPatch: { input: patch },
      copilot_createFile: { filePath: code.inWorkspace('new.txt'), content: 'stork' },
      copilot_insertEdit: { filePath: file, code: 'stork' },
      copilot_multiReplaceString: { replacements: [replacement] },
      copilot_replaceString: replacement,
    })) {
      expect(await invoke(name, { explanation: 'A stork.', ...input }), name).to.match(/^Error: /);
      expect(CHAT_ONLY_TOOLS).to.include(name);
    }
    expect(readFileSync(file, 'utf8')).to.equal('heron\n');
  });

  const task = { query: 'Find the heron', prompt: 'Find it', description: 'Find', details: 'Here' };
  for (const [name, input, outcome] of [
    [
      'run_in_terminal',
      { command: 'echo hi', explanation: 'Hi', goal: 'Hi', mode: 'sync' },
      /^Error: Invocation context/,
    ],
    [
      'vscode_askQuestions',
      { questions: [{ header: 'Bird', question: 'Which?' }] },
      /skipped\\":true/,
    ],
    [
      'manage_todo_list',
      { todoList: [{ id: 1, title: 'Count', status: 'not-started' }] },
      /No session/,
    ],
    ['runSubagent', task, /^Error: /],
    ['search_subagent', task, /^Error: /],
  ]) {
    it(`cannot use ${name}`, async () => {
      expect(await invoke(name, input)).to.match(outcome);
      expect(CHAT_ONLY_TOOLS).to.include(name);
    });
  }
});
