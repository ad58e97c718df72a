import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { sendChatParticipantRequest } from '../../src';
import { createConversation, createScriptedModel } from '../../src/testing';
import { DEFAULT_STALL_MS } from '../../src/turn/Turn';

/** Every model of the running test, for the hook that checks their requests. */
export const models = [];

/** A scripted model with an id of its own, so that tests share no cached counts. */
let made = 0;
export function scripted(script, options = {}) {
  const model = createScriptedModel(script, { id: `model-${++made}`, ...options });
  models.push(model);
  return model;
}

/** A chat with a participant that is one call to the library. `options` can change between turns. */
export function chatWith(script, options = {}, { history, ...modelOptions } = {}) {
  const model = scripted(script, modelOptions);
  const parts = [];
  const chat = createConversation(
    async (request, context, stream, token) => {
      const responseStreamOptions = { stream, references: true, responseText: true };
      const all = { responseStreamOptions, ...options };
      const turn = sendChatParticipantRequest(request, context, all, token);
      for await (const part of turn.stream) parts.push(part);
      return turn.result;
    },
    { model, history },
  );
  return { ...chat, model, requests: model.requests, parts };
}

/** Calls the library directly, with a plain request. */
export function start(model, options = {}, token = new vscode.CancellationTokenSource().token) {
  return sendChatParticipantRequest({ prompt: 'Hi', model }, { history: [] }, options, token);
}

export const result = (...parts) =>
  new vscode.LanguageModelToolResult(
    parts.map((part) => (typeof part === 'string' ? new vscode.LanguageModelTextPart(part) : part)),
  );

/** An ad hoc tool that remembers its inputs. `run` may return a string. */
export function tool(name, run = () => `${name} result`, more = {}) {
  const runs = [];
  return {
    name,
    description: `The ${name} tool.`,
    runs,
    async invoke(options, token) {
      runs.push(options.input);
      const returned = await run(options.input, token, options);
      return typeof returned === 'string' ? result(returned) : returned;
    },
    ...more,
  };
}

export const path = (record) => record.transitions.map(({ to }) => to).join(' ');
export const callsOf = (record) => record.rounds.flatMap(({ calls }) => calls);
export const statuses = (record) => callsOf(record).map(({ status }) => status);
export const never = () => new Promise(() => {});
export const tick = () => new Promise(setImmediate);

export async function rejection(promise) {
  let value;
  try {
    value = await promise;
  } catch (error) {
    return error;
  }
  throw new Error(`Expected a rejection, but got ${JSON.stringify(value)}`);
}

/** Text of about this length in which no two lines are the same. */
export function prose(length, tag = 'line') {
  let text = '';
  for (let i = 0; text.length < length; i++) text += `${tag} ${i} of some ordinary text\n`;
  return text;
}

/** The texts that a model is asked to count from now on. */
export function countCalls(model) {
  const texts = [];
  const { countTokens } = model;
  model.countTokens = (text) => (texts.push(text), countTokens(text));
  return texts;
}

/** Runs `body` with some properties of an object replaced. */
export async function patched(object, replacements, body) {
  const before = Object.fromEntries(Object.keys(replacements).map((key) => [key, object[key]]));
  Object.assign(object, replacements);
  try {
    return await body();
  } finally {
    Object.assign(object, before);
  }
}

/** Runs `body` with timers that fire at once, but for stall timeouts, and returns their delays. */
export async function withoutWaiting(body) {
  const delays = [];
  const real = setTimeout;
  const atOnce = (run, ms) =>
    ms === DEFAULT_STALL_MS ? real(run, ms) : (delays.push(ms), real(run, 0));
  await patched(globalThis, { setTimeout: atOnce }, body);
  return delays;
}

export async function logged(method, body) {
  const lines = [];
  await patched(console, { [method]: (line) => lines.push(line) }, body);
  return lines;
}

const folders = [];

/** A temporary folder with these files. A name that ends in a slash is a folder. */
export function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), 'ctm-test-'));
  folders.push(root);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name, name.endsWith('/') ? 'x' : '')), { recursive: true });
    if (!name.endsWith('/')) writeFileSync(join(root, name), content);
  }
  return (name = '') => vscode.Uri.file(join(root, name));
}

export function removeFolders() {
  for (const root of folders.splice(0)) rmSync(root, { recursive: true, force: true });
}

/** A whole PNG of one pixel. */
export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);
