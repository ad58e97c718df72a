import { expect } from 'chai';
import * as vscode from 'vscode';
import { never, patched, withoutWaiting } from '../../support/chat';

/** A copy of the module as a web extension has it, with no async context. */
async function loadForWeb() {
  const id = require.resolve('../../../src/turn/findParent');
  const loaded = require.cache[id];
  delete require.cache[id];
  try {
    return await patched(process, { getBuiltinModule: undefined }, () => require(id));
  } finally {
    if (loaded) require.cache[id] = loaded;
    else delete require.cache[id];
  }
}

describe('a guarded tool in a web extension', () => {
  it('is the parent of no later turn if it was stopped and never ends', async () => {
    const { presumeParent, runAsParent } = await loadForWeb();
    const source = new vscode.CancellationTokenSource();
    const parent = { turn: {}, token: source.token, isGuarded: true };
    void runAsParent([parent], source.token, never);
    await withoutWaiting(async () => {
      source.cancel();
      expect(presumeParent()).to.equal(parent);
      await new Promise((resolve) => setTimeout(resolve));
    });
    expect(presumeParent()).to.equal(undefined);
  });
});
