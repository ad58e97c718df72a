import { expect } from 'chai';
import * as vscode from 'vscode';
import * as z from 'zod';
import { defineAgentTool, defineTool, registerTools } from '../../../src';
import { createManifestEntry } from '../../../src/hosts/manifest';
import { host } from '../../../src/testing';
import { logged, patched, rejection, scripted } from '../../support/chat';
import { answerWith, declareAndRegister, invoke } from '../../support/hosts';

describe('registerTools', () => {
  let runs;
  beforeEach(() => (runs = []));
  const defineWrite = (more = {}) =>
    defineTool({
      name: 'write',
      description: 'Writes.',
      inputSchema: z.object({ sql: z.string(), rows: z.number().optional() }),
      invoke: ({ input, report }) => (runs.push(input), report('Half done'), 'Written.'),
      ...more,
    });
  const declare = (...languageModelTools) =>
    host.contribute({ contributes: { languageModelTools } });

  /** What VS Code is given, to call as a host that skips a step would. */
  async function capture(tool) {
    let registered;
    const registerTool = (_name, given) => ((registered = given), { dispose() {} });
    await patched(vscode.lm, { registerTool }, () => declareAndRegister(tool));
    return registered;
  }

  it('checks and repairs input, shows reports, and can be undone', async () => {
    const registration = declareAndRegister(defineWrite());
    expect(await invoke('write', { sql: 'a', rows: '2' })).to.equal('Written.');
    expect((await rejection(invoke('write', { rows: 2 }))).message).to.match(/not valid:\n- sql/);
    expect([runs, host.readProgress()]).to.deep.equal([[{ sql: 'a', rows: 2 }], ['Half done']]);
    registration.dispose();
    expect((await rejection(invoke('write', { sql: 'a' }))).message).to.include('implementation');
  });

  it("asks once, by VS Code's confirmation, for just the calls that need it", async () => {
    const needsApproval = ({ sql }) => sql !== 'SELECT';
    const describe = ({ sql }) => ({ language: 'sql', code: sql });
    declareAndRegister(defineWrite({ title: 'Write Rows', needsApproval, describe }));
    const shown = answerWith('Skip', 'Allow');
    for (const sql of ['SELECT', 'DROP', 'DELETE']) await invoke('write', { sql });
    expect(runs.map(({ sql }) => sql)).to.deep.equal(['SELECT', 'DELETE']);
    expect(shown.map(({ detail }) => detail)).to.eql(['```sql\nDROP\n```', '```sql\nDELETE\n```']);
    expect(shown[0].message).to.include('Write Rows');
  });

  it('asks again if the description has changed by the time of Allow', async () => {
    let exists = false;
    const describe = () => (exists ? 'Overwrites the table.' : 'Creates a table.');
    declareAndRegister(defineWrite({ needsApproval: true, describe }));
    const shown = [];
    host.answerDialogs(({ detail }) => {
      exists = true;
      return shown.push(detail) === 1 ? 'Allow' : undefined;
    });
    await rejection(invoke('write', { sql: 'a' }));
    expect(runs).to.deep.equal([]);
    expect(shown[1]).to.include('Overwrites the table.');
  });

  it('still confirms when "describe" throws', async () => {
    declareAndRegister(defineWrite({ needsApproval: true, describe: () => JSON.parse('{') }));
    const shown = answerWith('Skip');
    await logged('warn', () => invoke('write', { sql: 'DROP' }));
    expect([runs, shown[0].detail]).to.deep.equal([[], '- `"sql": "DROP"`']);
  });

  it('asks in a dialog about a call that VS Code did not confirm', async () => {
    const registered = await capture(
      defineWrite({ needsApproval: true, progress: () => 'Writing' }),
    );
    const shown = answerWith();
    const prepared = await registered.prepareInvocation({ input: { sql: 'a' } });
    expect(prepared.invocationMessage).to.equal('Writing');
    await rejection(registered.invoke({ input: { sql: 'other' } }));
    await registered.invoke({ input: { sql: 'a' } });
    await rejection(registered.invoke({ input: { sql: 'a' } }));
    expect([runs, shown.length]).to.deep.equal([[{ sql: 'a' }], 2]);
  });

  it("registers an agent, whose inner tool's approval holds", async () => {
    const call = { call: 'write', input: { sql: 'DROP' } };
    host.addModel(scripted([call, 'Refused.', call, 'Done.']));
    const tools = [defineWrite({ needsApproval: true })];
    declareAndRegister(defineAgentTool({ name: 'agent', description: 'Works.', tools }));
    answerWith(undefined, 'Allow');
    expect([await invoke('agent', { task: 'Go' }), runs.length]).to.deep.equal(['Refused.', 0]);
    expect([await invoke('agent', { task: 'Go' }), runs.length]).to.deep.equal(['Done.', 1]);
  });

  it('registers none if the manifest lacks one, and names the command to run', async () => {
    const write = defineWrite();
    declare(createManifestEntry(write));
    expect(() => registerTools([write, { ...write, name: 'other' }])).to.throw(
      /lacks "other".*npx chat-turn-machine manifest/,
    );
    await rejection(invoke('write', { sql: 'a' }));
  });

  it('finds a declaration that lm.tools does not list yet', () => {
    const tools = Object.getOwnPropertyDescriptor(vscode.lm, 'tools');
    Object.defineProperty(vscode.lm, 'tools', { get: () => [], configurable: true });
    try {
      expect(() => declareAndRegister(defineWrite())).not.to.throw();
    } finally {
      Object.defineProperty(vscode.lm, 'tools', tools);
    }
  });

  it('warns of a declaration that differs, but not of the order of its keys', async () => {
    const write = defineWrite();
    const entry = createManifestEntry(write);
    const warnings = await logged('warn', () => {
      const inputSchema = Object.fromEntries(Object.entries(entry.inputSchema).reverse());
      declare({ ...entry, inputSchema, displayName: '%write%' });
      registerTools([write]).dispose();
      declare({ ...entry, inputSchema: { type: 'object' } });
      registerTools([write]);
    });
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.match(/"write" has another inputSchema.*chat-turn-machine manifest/);
  });

  it('refuses what VS Code could not register', () => {
    const write = defineWrite();
    expect(() => registerTools(write)).to.throw('must be an array');
    expect(() => registerTools([{ name: 'listed' }])).to.throw('from defineTool');
    expect(() => registerTools([write, write])).to.throw('two tools are named "write"');
    expect(() => registerTools([{ ...write, name: 'my.write' }])).to.throw('only letters');
  });

  it('declares a tool with all that the harness needs', () => {
    const tool = defineTool({ name: 'now', title: 'Clock', description: 'Tells.', invoke() {} });
    expect(createManifestEntry(tool)).to.deep.equal({
      name: 'now',
      displayName: 'Clock',
      toolReferenceName: 'now',
      canBeReferencedInPrompt: true,
      modelDescription: 'Tells.',
      inputSchema: { type: 'object', properties: {} },
    });
  });
});
