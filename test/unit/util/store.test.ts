import { expect } from 'chai';
import * as vscode from 'vscode';
import { host } from '../../../src/testing';
import { openStore } from '../../../src/util/store/Store';
import { folderWith } from '../../support/chat';

const onDisk = () => ({ ...host.createContext(), globalStorageUri: folderWith({})() });

for (const [name, createSource] of Object.entries({
  'files on a disk': onDisk,
  'files in memory': () => host.createContext(),
  'a Memento': () => host.createMemento(),
})) {
  describe(`a store on ${name}`, () => {
    it('keeps, replaces, lists and deletes values under any key', async () => {
      const store = openStore(createSource());
      const keys = ['a', 'a/b', 'a/B', 'a/../c', 'a/x.txt', 'a/_41_', 'a/d/é:😀', 'ab'];
      for (const key of keys) await store.set(key, 'first');
      await Promise.all(keys.flatMap((key) => [store.set(key, 'second'), store.set(key, key)]));
      expect(await Promise.all(keys.map((key) => store.get(key)))).to.deep.equal(keys);
      expect(await store.list('a')).to.have.members(keys);
      expect(await store.list('a/d')).to.deep.equal(['a/d/é:😀']);

      await store.delete('a/');
      await store.delete('ab');
      await store.delete('missing');
      expect(await store.list('')).to.deep.equal(['a']);
      expect(await store.get('ab')).to.equal(undefined);
    });

    it('gives a claim to exactly one of many windows', async () => {
      const source = createSource();
      const claim = () => openStore({ ...source }).claim('calls/1');
      const won = await Promise.all(Array.from({ length: 20 }, claim));
      expect(won.filter(Boolean)).to.have.length(1);
      expect(await claim()).to.equal(false);
      expect(await openStore(source).list('')).to.deep.equal([]);
    });
  });
}

describe('a store on files', () => {
  it('keeps workspaces apart', async () => {
    const context = host.createContext();
    await openStore({ ...context }).set('key', 'with no folder');
    host.openFolder('.');
    expect(await openStore({ ...context }).get('key')).to.equal(undefined);
    host.reset();
    expect(await openStore({ ...context }).get('key')).to.equal('with no folder');
  });

  it('reads its folders side by side', async () => {
    const store = openStore(host.createContext());
    const keys = ['turns/1/a', 'turns/2/a', 'turns/3/a'];
    for (const key of keys) await store.set(key, '');
    const { fs } = vscode.workspace;
    const { readDirectory } = fs;
    const readsAtOnce = [];
    let reads = 0;
    fs.readDirectory = (uri) => {
      readsAtOnce.push(++reads);
      return readDirectory(uri).finally(() => reads--);
    };
    const listed = await store.list('turns/').finally(() => (fs.readDirectory = readDirectory));
    expect(listed).to.have.members(keys);
    expect(readsAtOnce).to.deep.equal([1, 1, 2, 3]);
  });

  it('still has the old value if the window closes while it is replaced', async () => {
    const { fs } = vscode.workspace;
    const { rename } = fs;
    for (const lastRename of [1, 2, 3]) {
      const context = host.createContext();
      await openStore(context).set('key', 'old');
      let renames = 0;
      await new Promise((closed) => {
        fs.rename = (...args) => (++renames < lastRename ? rename(...args) : new Promise(closed));
        void openStore(context).set('key', 'new');
      });
      fs.rename = rename;
      expect(await openStore({ ...context }).get('key')).to.equal('old');
      expect(await openStore({ ...context }).list('')).to.deep.equal(['key']);
    }
  });
});
