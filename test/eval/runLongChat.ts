import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { host } from '../../src/testing';
import { startLlamaServer } from '../e2e/model/llamaServer';
import { startChat } from './participant';

const WINDOW = 1280;
const SERVER = { contextSize: 2560, maxOutputTokens: 1 };
/** These more than fill the window, and don't reach the server. */
const EARLIER_TURNS = 24;
const MEASURED_TURNS = 20;

const getPort = (n) => 3000 + ((n * 7919) % 5000);
const getQuestion = (n) => `Which port does service${n}.ini set?`;
const createFile = (n) => [
  `service${n}.ini`,
  `name = service${n}\nport = ${getPort(n)}\nworkers = ${(n % 7) + 1}\nrestart = always\nlog = warnings, rotated daily\n`,
];

const getReplies = (n) => [
  { call: 'read_file', input: { path: `service${n}.ini` }, id: `call_${n}` },
  `It sets the port ${getPort(n)}.`,
];

async function runTurn(chat, n) {
  const turn = await chat.ask(getQuestion(n), { replies: getReplies(n) });
  if (turn.error) throw new Error(`A turn failed:\n${turn.transcript}`);
  return turn;
}

/**
 * What 20 turns cost once the window is full. Each library has a server, and so a cache, of its
 * own. They take turns, so that whatever else the machine does slows both alike.
 *
 * The server reads every request, but the replies are a script's: one call, then one sentence. Left
 * to itself, a small model makes more calls with one library than the other, and the chats differ.
 */
export async function runLongChat({ model, libraries, output }) {
  host.reset();
  const last = EARLIER_TURNS + MEASURED_TURNS;
  const files = Object.fromEntries(Array.from({ length: last + 1 }, (_, n) => createFile(n)));
  const sides = [];
  try {
    for (const library of libraries) {
      const server = await startLlamaServer(model, SERVER);
      const chat = startChat(library, server, { files }, WINDOW);
      const side = { library, server, chat, turns: [] };
      sides.push(side);
      for (let n = 0; n < EARLIER_TURNS; n++) await chat.play(getQuestion(n), ...getReplies(n));
      // Not measured: it fills the server's cache, as the turns before it would have.
      await runTurn(chat, EARLIER_TURNS);
    }
    for (let n = EARLIER_TURNS + 1; n <= last; n++) {
      for (const { library, server, chat, turns } of sides) {
        const [before, start] = [await server.measure(), performance.now()];
        const turn = await runTurn(chat, n);
        const [seconds, after] = [(performance.now() - start) / 1000, await server.measure()];
        const [evaluated, cpuSeconds] = ['evaluated', 'cpuSeconds'].map(
          (figure) => after[figure] - before[figure],
        );
        turns.push({ ...turn, seconds, evaluated, cpuSeconds });
        console.log(
          `turn ${turns.length}  ${library}  ${evaluated} tokens, ${seconds.toFixed(1)} s`,
        );
      }
    }
  } finally {
    await Promise.all(sides.map(({ server }) => server.close()));
  }

  mkdirSync(join(output, model), { recursive: true });
  for (const { library, turns } of sides) {
    const transcripts = turns.map(({ transcript }) => transcript).join('\n\n-----\n\n');
    writeFileSync(join(output, model, `long-chat.${library}.txt`), transcripts);
  }
  const sum = (field) => {
    const add = (turns) => turns.reduce((total, turn) => total + Number(turn[field]), 0);
    const row = Object.fromEntries(sides.map(({ library, turns }) => [library, add(turns)]));
    const ratio = row.original && row.ours && { ratio: +(row.ours / row.original).toFixed(2) };
    for (const library of libraries) row[library] = Math.round(row[library]);
    return { ...row, ...ratio };
  };
  return {
    'prompt tokens evaluated': sum('evaluated'),
    requests: sum('requests'),
    'wall time, s': sum('seconds'),
    "server's CPU time, s": sum('cpuSeconds'),
  };
}
