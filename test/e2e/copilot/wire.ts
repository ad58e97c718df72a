// What the wire tests are written with. As Mocha's root hooks, it starts VS Code once for them all.
import { expect } from 'chai';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chatView, screenshot } from '../vscode/chatView';
import { launchVSCode } from '../vscode/launch';
import { lost } from './items';
import { startProvider } from './provider/server';

export { PROTOCOLS } from './provider/Endpoint';

/** The running VS Code: its `page`, and its Chat view as `chat`. */
export const code = {};
let provider;
const models = [];
/** Unused models with the default window, by protocol. */
const spares = {};
const written = [];

export const mochaHooks = {
  async beforeAll() {
    // Packing the example is slow, so a run of files that don't use it can set NO_EXAMPLE.
    const example = !process.env.NO_EXAMPLE;
    const fixture = join(__dirname, 'fixture');
    Object.assign(code, await launchVSCode({ fixture, copilot: true, example }));
    code.chat = chatView(code.page);
    provider = await startProvider();
  },
  async afterEach() {
    if (this.currentTest.state === 'failed') await screenshot(code.page, this.currentTest.title);
    for (const path of written.splice(0)) rmSync(path, { force: true });
  },
  async afterAll() {
    provider?.close();
    await code.close?.();
  },
};

/** Puts files into the workspace until the test ends, and returns their paths. */
export const writeFiles = (files = {}) =>
  Object.entries(files).map(([name, content]) => {
    const path = code.inWorkspace(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    written.push(path);
    return path;
  });

/**
 * Runs a function in the extension host, and returns its result through JSON. Only its source goes
 * there, so all that it has is its argument: `{ vscode, lib, tool, uri, modelOf, given }`.
 */
export const inHost = (run, given) => code.call('evaluate', String(run), given);

/**
 * A new model, of which the library remembers nothing. `Endpoint` explains the `replies`, and
 * `RULES` the `rules`. `window` is what Copilot is told, `realWindow` what the provider holds it
 * to, and `cutsAt` what it silently reads at most. `declares` adds to what Copilot is told. In the host, it is `modelOf(id)`.
 */
export async function addModel(settings = {}) {
  const { protocol = 'chat-completions', window, declares } = settings;
  if (window || declares) return (await addModels([settings]))[0];
  if (!spares[protocol]?.length) spares[protocol] = await addModels(Array(16).fill({ protocol }));
  return spares[protocol].shift().configure(settings);
}

/** Each addition makes VS Code list all models again, so many are best added at once. */
export async function addModels(list) {
  const added = list.map((settings) =>
    provider.add({ protocol: 'chat-completions', window: 32_000, ...settings }),
  );
  models.push(...added);
  const descriptions = added.map(({ id, url, protocol, window }, i) => ({
    id,
    name: id,
    url,
    apiType: protocol,
    toolCalling: true,
    vision: true,
    thinking: true,
    maxInputTokens: window,
    maxOutputTokens: 4000,
    ...list[i]?.declares,
  }));
  await code.call('addModels', descriptions);
  return added;
}

/**
 * A chat with a participant that is one call to the library, on `model` or else on a new one with
 * the other settings. `options` gives the library's options, and runs as `inHost` does, with `given`
 * and the request's `model`.
 *
 * A turn reports `{ text, progress, result, record, error, runs, request, sent, arrived }`. It fails
 * the test if a provider refused what it was not told to, or unless `lossy`, if Copilot lost anything.
 */
export async function chatWith({ model, options, given, lossy, ...settings } = {}) {
  model ??= await addModel(settings);
  if (settings.replies) model.replies = settings.replies;
  const setup = { model: model.id, options: options && String(options), given };
  const turns = [];
  let inView = false;

  async function checked(run) {
    const before = new Map(models.map((each) => [each, each.requests.length]));
    const turn = await run();
    const news = new Map(models.map((each) => [each.id, each.requests.slice(before.get(each))]));
    expect(
      models.flatMap(({ problems }) => problems.splice(0)),
      'refused',
    ).to.deep.equal([]);
    const pairs = turn.sent.map((sent) => [sent, news.get(sent.model).shift()]);
    turn.arrived = pairs.flatMap(([, arrived]) => arrived ?? []);
    turn.lost = pairs.flatMap(([sent, arrived]) => lost(sent, arrived ?? { items: [] }));
    if (!lossy) expect(turn.lost, 'sent, but did not arrive').to.deep.equal([]);
    expect([...news.values()].flat(), 'arrived, but was not sent').to.have.length(0);
    return turn;
  }

  return {
    model,
    /** The history that `ask` sends: `{ prompt, text, result }` for each turn. Tests may add to it. */
    turns,

    /** A turn with no Chat view. `files` are attached, and `request` returns more of the request. */
    async ask(prompt, { files, request } = {}) {
      const question = { prompt, files: writeFiles(files), request: request && String(request) };
      const turn = await checked(() => code.call('ask', setup, question, turns));
      turns.push({ ...question, text: turn.text, result: turn.result });
      return turn;
    },

    /** A turn typed into the Chat view, where VS Code makes the request and keeps the history. */
    async type(prompt, { files, before } = {}) {
      if (!inView) await code.call('newChat', model.id);
      inView = true;
      if (files) await code.call('attach', writeFiles(files));
      await before?.();
      return checked(async () => {
        const [turn] = await Promise.all([
          code.call('nextTurn', setup),
          code.chat.type(`@wire ${prompt}`),
        ]);
        await code.chat.shows('');
        return turn;
      });
    },
  };
}
