import { createConversation, createScriptedModel, host } from 'chat-turn-machine/testing';
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import * as vscode from 'vscode';
import { TreeItem, Uri } from 'vscode';
import { activate } from './participant.mjs';

const it = globalThis.it ?? (await import('node:test')).it;

it('runs a participant that shares its classes and its state with the library', async () => {
  host.setLanguage('de', { 'Hi {0}': 'Hallo {0}' });
  host.answerDialogs(() => 'you');
  activate(host.createContext());
  const model = createScriptedModel([{ call: 'greet' }, 'Done.', 'Again.']);
  const chat = createConversation(host.handlerOf('test.greeter'), { model });
  await chat.send('One');
  await chat.send('Two');
  assert.equal(model.requests[1].lines.at(-1), 'user: [result] Hallo you');
  assert.equal(host.readOutput('Greeter'), '[info] 0\n[info] 1\n');
});

it('gives import and require the same members, and explains one that it lacks', () => {
  const required = createRequire(import.meta.url)('vscode');
  assert.equal(vscode.window, required.window);
  assert.equal(Uri, required.Uri);
  assert.throws(() => new TreeItem('a'), /stand-in has no TreeItem/);
});
