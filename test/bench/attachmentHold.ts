// The longest time for which a turn with one attachment near the size limit holds the thread.
import '../../dist/src/testing/register';

import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { execFileSync } from 'node:child_process';
import * as vscode from 'vscode';
import { writer } from './writer';

const SIZE = 15_000_000;
const filled = (unit, encoding = 'utf8') => Buffer.alloc(SIZE, unit, encoding);
const prose = () => writer(1).text(300_000);
const notebook = (cells) => Buffer.from(JSON.stringify({ cells }, undefined, 1));
const cell = (source, outputs = []) => ({ cell_type: 'code', metadata: {}, source, outputs });

const FILES = {
  'Source code': () => filled(prose()),
  'Short CRLF lines': () => filled('x\r\n'),
  'Empty lines': () => filled('\n'),
  'One line': () => filled(prose().replaceAll('\n', ' ')),
  'Code fences': () => filled('```\n'),
  'Russian in UTF-8': () => filled('Привет, это строка текста.\n'),
  'UTF-8 with a stray byte': () => filled(`Größe: 5 €\n${prose()}`).fill(0xa0, 9000, 9001),
  'UTF-16': () => filled('Привет, это строка текста.\r\n', 'utf16le'),
  'UTF-32': () =>
    filled(Buffer.from(Uint32Array.from('Привет, мир\n', (c) => c.codePointAt(0)).buffer)),
  'Shift-JIS': () => filled('82b182f182c982bf82cd814190a28a450d0a', 'hex'),
  'Windows-1252': () => filled('Café costs five\n', 'latin1'),
  'A notebook of plots': () => {
    const plot = { output_type: 'display_data', data: { 'image/png': 'iVBO'.repeat(160_000) } };
    return notebook(Array(23).fill(cell(['plot()'], [plot])));
  },
  'A notebook of small cells': () =>
    notebook(Array.from({ length: 110_000 }, (_, n) => cell([`x = ${n}\n`, `print(x + ${n})`]))),
  'A notebook of one long log': () => {
    const text = Array.from({ length: 350_000 }, (_, n) => `\x1b[32mstep ${n}\x1b[0m ok\n`);
    return notebook([cell(['train()'], [{ output_type: 'stream', text }])]);
  },
  'A PNG of 3.7 MB': () =>
    Buffer.concat(
      ['\x89PNG\r\n......IHDR', '\x01'.repeat(3.7e6), 'IEND'].map((s) => Buffer.from(s, 'latin1')),
    ),
  'A PDF of 3.7 MB': () => Buffer.from(`%PDF-1.4 /Type /Page ${'x'.repeat(3.7e6)}`),
};

/** Wall time counts other processes, and CPU time other threads, so the smaller is the nearer. */
export function clocks() {
  const { user, system } = process.cpuUsage();
  return [performance.now(), (user + system) / 1000];
}

async function measure(name) {
  const { sendChatParticipantRequest } = require('../../dist/src');
  const bytes = FILES[name]();
  vscode.workspace.registerFileSystemProvider('bench', {
    stat: () => ({ type: 1, size: bytes.length }),
    readFile: () => bytes,
  });
  // A provider's tokenizer is a call away, and its time is the provider's: it is taken out.
  let theirs = [0, 0];
  const model = {
    id: 'bench',
    vendor: 'anthropic',
    family: 'bench',
    maxInputTokens: 128_000,
    async countTokens(text) {
      const start = clocks();
      // This tokenizer takes quadratic time on a run of line breaks.
      const tokens = /^\s+$/.test(text.slice(-99, -50)) ? text.length >> 4 : countTokens(text);
      theirs = clocks().map((now, i) => theirs[i] + now - start[i]);
      return tokens;
    },
    sendRequest: async () => ({
      stream: (async function* () {
        yield new vscode.LanguageModelTextPart('Ok');
      })(),
    }),
  };
  const value = vscode.Uri.parse(`bench:/file.${name.includes('notebook') ? 'ipynb' : 'txt'}`);
  const request = {
    prompt: 'Look',
    references: [{ id: 'file', value }],
    toolReferences: [],
    model,
  };

  let [hold, last] = [0, clocks()];
  const tick = () => {
    hold = Math.max(hold, Math.min(...clocks().map((now, i) => now - last[i] - theirs[i])));
    [last, theirs] = [clocks(), [0, 0]];
  };
  const [timer, start] = [setInterval(tick, 0), last];
  const { token } = new vscode.CancellationTokenSource();
  await sendChatParticipantRequest(request, { history: [] }, {}, token).result;
  tick();
  clearInterval(timer);
  return { hold, ms: last[0] - start[0], peakMB: process.resourceUsage().maxRSS / 1024 };
}

/** Prints a table. Each run is the first turn of a new process, and the median of three counts. */
export function printAttachmentHolds() {
  console.log('\n| Attachment of 15 MB | Longest hold, ms | Whole turn, ms | Peak memory, MB |');
  console.log('| --- | --- | --- | --- |');
  for (const name of Object.keys(FILES)) {
    const run = () =>
      JSON.parse(
        execFileSync(process.execPath, ['--require', 'tsx/cjs', __filename, name], {
          encoding: 'utf8',
        }),
      );
    const { hold, ms, peakMB } = [run(), run(), run()].sort((a, b) => a.hold - b.hold)[1];
    console.log(`| ${[name, ...[hold, ms, peakMB].map(Math.round)].join(' | ')} |`);
  }
}

if (require.main === module) measure(process.argv[2]).then((r) => console.log(JSON.stringify(r)));
