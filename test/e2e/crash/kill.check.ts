import { expect } from 'chai';
import { buildSync } from 'esbuild';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as vscode from 'vscode';
import { getTurnRecord } from '../../../src';
import { Chat } from '../../../src/hosts/Chat';
import { ChatList } from '../../../src/hosts/storage/ChatList';
import { host } from '../../../src/testing';
import { Dice } from '../../properties/Dice';
import { ROOT } from '../../support/bundle';

const CHATS = 24;
const KILLS_OF_A_CHAT = 10;
const CHATS_AT_ONCE = 4;
const TICK_MS = 50;
/** Text is saved every second. What is older than this must be there. */
const TEXT_TICKS = 1500 / TICK_MS;
/** A result is saved at once. */
const RESULT_TICKS = 500 / TICK_MS;

const valuesOf = (events, ...types) =>
  events.flatMap(({ type, value }) => (types.includes(type) ? value : []));

/** The events that lie at least so many ticks before the kill. */
function before(events, ticks) {
  const end = events.filter(({ type }) => type === 'tick').at(-ticks);
  return end ? events.slice(0, events.indexOf(end)) : [];
}

const listCalls = (record, isInner = false) =>
  (record?.rounds ?? []).flatMap(({ calls }) =>
    calls.flatMap((one) => [{ ...one, isInner }, ...listCalls(one.record, true)]),
  );

describe('a process that is killed at random points of random turns', () => {
  const scratch = mkdtempSync(join(tmpdir(), 'ctm-crash-'));
  const program = join(scratch, 'program.cjs');
  const seen = {
    kills: 0,
    calls: 0,
    results: 0,
    mayHaveRun: 0,
    payments: 0,
    words: 0,
    interrupted: 0,
  };
  after(() => rmSync(scratch, { recursive: true, force: true }));

  /** Runs the program, and kills it just after one of its steps, or else at some time. */
  async function runAndKill(setup) {
    const dice = new Dice(-setup.seed);
    const child = spawn(process.execPath, [program, JSON.stringify(setup)], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const counted = dice.pick(['tick'], ['started', 'returned'], ['asked', 'sent', 'shown']);
    let left = dice.int(1, counted.includes('started') ? 10 : 70);
    const events = [];
    createInterface(child.stdout).on('line', (line) => {
      events.push(JSON.parse(line));
      if (!counted.includes(events.at(-1).type) || --left) return;
      if (dice.oneIn(2)) child.kill('SIGKILL');
      else setTimeout(() => child.kill('SIGKILL'), dice.int(0, 20));
    });
    const [, signal] = await once(child, 'close');
    expect(signal, 'what ended the process').to.equal('SIGKILL');
    return events;
  }

  async function reopen({ folder, inView }) {
    const store = { ...host.createContext(), globalStorageUri: vscode.Uri.file(folder) };
    if (!inView) {
      const chat = new Chat(() => {}, { store, id: 'chat' });
      await chat.ready;
      return chat.exchanges;
    }
    const list = new ChatList(store, { view: 'chat' });
    return (await Promise.all((await list.list()).map(({ id }) => list.read(id)))).flat();
  }

  /** @param runs The events of each process that has had this chat. */
  async function check(setup, runs) {
    const at = `seed ${setup.seed}`;
    const exchanges = await reopen(setup);
    const all = runs.flat();
    expect(valuesOf(all, 'problem'), at).to.deep.equal([]);
    expect(
      exchanges.map(({ request }) => request.prompt),
      at,
    ).to.include.members(valuesOf(all, 'asked').filter((prompt) => prompt.startsWith('question')));

    const records = exchanges.map(({ response }) => getTurnRecord(response.result));
    const calls = new Map(records.flatMap((one) => listCalls(one)).map((call) => [call.id, call]));
    const started = valuesOf(all, 'started');
    expect(started, `${at}: no call runs twice`).to.deep.equal([...new Set(started)]);
    for (const id of started) {
      expect(calls.get(id)?.status, `${at}: ${id}`).to.be.oneOf(['ok', 'error', 'unknown']);
    }
    const settled = runs.flatMap((events) => before(events, RESULT_TICKS));
    const returned = valuesOf(settled, 'returned');
    for (const id of returned) expect(calls.get(id).status, `${at}: ${id}`).to.not.equal('unknown');
    // A state that redacts holds a result back until its round has ended and the model is sent it,
    // and those of a sub-agent until that has ended too.
    const ended = new Set(
      setup.redacts
        ? valuesOf(settled, 'sent').filter((id) => !calls.get(id).isInner)
        : [...valuesOf(all, 'sent'), ...returned],
    );
    for (const id of ended) expect(calls.get(id).result, at).to.include(`result of ${id}`);

    const shown = runs.map((events) => valuesOf(before(events, TEXT_TICKS), 'shown').join(''));
    const words = shown.join(' ').match(/word\d+x\d+z/g) ?? [];
    const parts = exchanges.flatMap(({ response }) => response.response);
    const text = parts.map(({ value }) => value.value).join('');
    expect(
      words.filter((word) => !text.includes(word)),
      `${at}: lost text`,
    ).to.deep.equal([]);

    const files = readdirSync(setup.folder, { recursive: true, withFileTypes: true });
    for (const file of files.filter((one) => one.isFile())) {
      const content = readFileSync(join(file.parentPath, file.name), 'utf8');
      expect(/.{0,200}(\bsk-|secret\d).{0,50}/.exec(content)?.[0], at).to.equal(undefined);
    }
    return {
      calls: started.length,
      results: ended.size,
      mayHaveRun: started.filter((id) => calls.get(id).status === 'unknown').length,
      payments: started.filter((id) => calls.get(id).name === 'pay').length,
      words: words.length,
      interrupted: records.filter((record) => record?.outcome === 'interrupted').length,
    };
  }

  async function killAgainAndAgain(chat) {
    const folder = mkdtempSync(join(scratch, 'chat-'));
    const runs = [];
    let counts;
    while (runs.length < KILLS_OF_A_CHAT) {
      const seed = 1 + chat * KILLS_OF_A_CHAT + runs.length;
      const setup = { folder, seed, inView: !!(chat & 1), redacts: !!(chat & 2), tickMs: TICK_MS };
      runs.push(await runAndKill(setup));
      counts = await check(setup, runs);
    }
    for (const [name, count] of Object.entries({ ...counts, kills: runs.length })) {
      seen[name] += count;
    }
  }

  it('leaves every call and all but the last second of text, and no secret', async () => {
    buildSync({
      entryPoints: [join(__dirname, 'chatUntilKilled.ts')],
      outfile: program,
      bundle: true,
      platform: 'node',
      alias: { vscode: join(ROOT, 'src/testing/register.ts') },
      logLevel: 'error',
    });
    const problems = [];
    host.answerDialogs(({ message }) => void problems.push(message));
    const chats = Array.from({ length: CHATS }, (_, index) => index);
    const lanes = await Promise.allSettled(
      Array.from({ length: CHATS_AT_ONCE }, async () => {
        while (chats.length) await killAgainAndAgain(chats.shift());
      }),
    );
    for (const { reason } of lanes) if (reason) throw reason;
    expect(problems).to.deep.equal([]);
    console.log(seen);
    expect(seen.kills).to.be.at.least(200);
    for (const [name, count] of Object.entries(seen)) expect(count, name).to.be.at.least(10);
  });
});
