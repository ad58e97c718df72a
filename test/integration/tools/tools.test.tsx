import { Image, PromptElement, renderElementJSON, TextChunk } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import * as vscode from 'vscode';
import { z } from 'zod';
import { defineTool } from '../../../src';
import { host } from '../../../src/testing';
import {
  callsOf,
  chatWith,
  countCalls,
  logged,
  never,
  patched,
  PNG,
  prose,
  result,
  statuses,
  tick,
  tool,
  withoutWaiting,
} from '../../support/chat';

/** What the model is told when it calls one tool. */
async function told(one, input = {}, modelOptions = {}) {
  const chat = chatWith([{ call: one.name, input }, 'Done.'], { tools: [one] }, modelOptions);
  const [call] = callsOf((await chat.send('Go')).record);
  return { ...call, line: chat.requests[1].lines.at(-1).replace('user: [result] ', '') };
}

const tsxPart = async (render) =>
  new vscode.LanguageModelPromptTsxPart(
    await renderElementJSON(
      class extends PromptElement {
        render = render;
      },
      {},
      undefined,
    ),
  );

describe('a tool that goes wrong', () => {
  it('becomes a result, beside the results of the others, and the turn goes on', async () => {
    let token;
    const confirmationMessages = { title: 'Sure?', message: '' };
    const tools = [
      tool('throws', () => Promise.reject(new Error('Disk full'))),
      tool('throwsText', () => Promise.reject('Plain')),
      tool('slow', (_input, given) => ((token = given), never())),
      tool('nothing', () => undefined),
      host.addTool({ name: 'alsoNothing', invoke: () => undefined }),
      host.addTool({
        name: 'asks',
        prepareInvocation: () => ({ confirmationMessages }),
        invoke: never,
      }),
      { name: 'gone', description: 'Not registered any more.' },
      tool('fine'),
    ];
    const chat = chatWith([tools.map(({ name }) => ({ call: name })), 'Done.'], {
      tools,
      toolTimeoutMs: 5,
    });
    const { record } = await chat.send('Go');
    expect(callsOf(record).map(({ status, result }) => `${status}: ${result}`)).to.deep.equal([
      'error: The tool failed: Disk full',
      'error: The tool failed: Plain',
      'timeout: The tool timed out: it gave no result within 5 ms. It may have run, in whole or in part.',
      'ok: The tool returned no content.',
      'declined: The user declined this call, or the tool returned nothing.',
      'declined: The user declined this call, or the tool returned nothing.',
      'error: The tool failed: Tool gone was not contributed',
      'ok: fine result',
    ]);
    for (const { result } of callsOf(record)) expect(chat.requests[1].text).to.include(result);
    expect([record.outcome, token.isCancellationRequested]).to.deep.equal(['answered', true]);
  });
});

describe("a tool's input", () => {
  const withSchema = (properties, more) =>
    tool('t', undefined, { inputSchema: { type: 'object', properties, ...more } });

  it('is checked, and the model is told which fields are wrong', async () => {
    const one = withSchema(
      { name: {}, count: { type: 'number' }, list: { items: { enum: ['a'] } } },
      { required: ['name'] },
    );
    const { status, line } = await told(one, { count: 'many', list: ['b'] });
    expect([status, one.runs]).to.deep.equal(['invalid', []]);
    expect(line)
      .to.match(/count: .*"number"/)
      .and.include('list.0')
      .and.include('"name"');
  });

  it('may be null where the schema is nullable, and may have fields named like keywords', async () => {
    const one = withSchema({
      a: { type: 'string', nullable: true },
      b: { enum: [{ format: 'x' }] },
      format: { type: 'number' },
      enum: { format: 'uri' },
    });
    expect(
      (await told(one, { a: null, b: { format: 'x' }, format: 1, enum: 'a/b' })).status,
    ).to.equal('ok');
    expect((await told(one, { format: 'one' })).status).to.equal('invalid');
  });

  it('must be an object', async () => {
    expect((await told(tool('t'), ['a'])).status).to.equal('invalid');
  });

  for (const [what, property] of [
    ['a bad $ref', { $ref: '#/nowhere' }],
    ['a bad pattern', { pattern: '(' }],
    ['a format', { format: 'uri' }],
    ['an undefined', { type: undefined }],
    ['an unknown type', { type: 'STRING' }],
  ]) {
    it(`is not blocked by ${what} in a frozen schema`, async () => {
      const one = withSchema(Object.freeze({ path: Object.freeze(property) }));
      expect((await told(one, { path: 'src/a.ts' })).status).to.equal('ok');
    });
  }
});

describe('the tools on offer', () => {
  it('are the only ones that run, even if others are registered', async () => {
    const secret = tool('secret');
    host.addTool(secret);
    const { record } = await chatWith([{ call: 'secret' }, 'Done.'], { tools: [tool('ls')] }).send(
      'Go',
    );
    expect(callsOf(record)[0]).to.include({
      status: 'unavailable',
      result: 'The tool secret is not available. Available tools: ls.',
    });
    expect(secret.runs).to.deep.equal([]);
  });

  it('are cut to 128 without the built-in ones, referenced ones first, with one warning and a note', async () => {
    const tools = Array.from({ length: 200 }, (_, i) => tool(`t${i}`));
    const chat = chatWith([{ call: 't199' }, 'Done.', 'Again.'], {
      tools: [...tools, tool('t0')],
      builtInTools: false,
    });
    let record;
    const warnings = await logged('warn', async () => {
      ({ record } = await chat.send('Go', { toolReferences: ['t199'] }));
      await chat.send('Go', { toolReferences: ['t199'] });
    });
    const names = chat.requests[1].options.tools.map(({ name }) => name);
    expect(names).to.deep.equal([...tools.slice(0, 127).map(({ name }) => name), 't199']);
    expect(record.notes[0]).to.equal('Tools left out, as an earlier tool has the same name: t0.');
    expect(record.notes[1]).to.match(/at most 128: t127, .* t198\.$/);
    expect(warnings).to.deep.equal(record.notes.map((note) => `chat-turn-machine: ${note}`));
  });

  it('get legal names and schemas, and no other properties', async () => {
    const [dotted, plain] = [tool('fs.read', undefined, { inputSchema: {} }), tool('fs_read')];
    const chat = chatWith([{ call: 'fs_read_2' }, 'Done.'], { tools: [dotted, plain] });
    const { record } = await chat.send('Go');
    const inputSchema = { type: 'object', properties: {} };
    expect(chat.requests[0].options.tools).to.deep.equal([
      { name: 'fs_read_2', description: 'The fs.read tool.', inputSchema },
      { name: 'fs_read', description: 'The fs_read tool.', inputSchema },
    ]);
    expect(callsOf(record)[0]).to.include({ name: 'fs.read', result: 'fs.read result' });
    expect(chat.requests[1].text).to.include('[call fs_read_2 {}]');
  });

  it('are forced one request each by references, in order, and one that is gone is noted', async () => {
    host.addTool(tool('registered'));
    const chat = chatWith([{ call: 'adHoc' }, { call: 'registered' }, 'Done.'], {
      tools: [tool('ls'), tool('adHoc')],
    });
    const { record } = await chat.send('Go', { toolReferences: ['adHoc', 'gone', 'registered'] });
    const { Required } = vscode.LanguageModelChatToolMode;
    expect(
      chat.requests.map(({ options }) => [
        options.toolMode,
        options.tools.map((t) => t.name).join(),
      ]),
    ).to.deep.equal([
      [Required, 'adHoc'],
      [Required, 'registered'],
      [undefined, 'ls,adHoc,registered'],
    ]);
    expect(statuses(record)).to.deep.equal(['ok', 'ok']);
    expect(record.notes).to.deep.equal([
      'The reference to the tool gone was ignored: it is not available.',
    ]);
  });
});

describe('calls', () => {
  it('each run once and keep their own result, whatever their ids', async () => {
    const ids = [
      ['call_0', 'call_0'],
      ['call_0', '__proto__', 'functions.ls:0'],
      ['x'.repeat(60), 'x'.repeat(61), ''],
    ];
    let n = 0;
    const script = ids.map((round) => round.map((id) => ({ call: 'echo', id, input: { n: ++n } })));
    const echo = tool('echo', ({ n }) => `echo ${n}`);
    const chat = chatWith([...script, 'Done.', ...script, 'Done.'], { tools: [echo] });
    await chat.send('Go');
    const { record } = await chat.send('Again');
    expect(echo.runs).to.have.length(16);
    expect(new Set(callsOf(record).map(({ id }) => id)).size).to.equal(8);
    const parts = chat.requests.at(-1).messages.flatMap(({ content }) => content);
    const calls = parts.filter((part) => part.input);
    expect(calls).to.have.length(16);
    for (const { callId, input } of calls) {
      expect(parts.find((p) => p.callId === callId && p.content).content[0].value).to.equal(
        `echo ${input.n}`,
      );
    }
  });

  it('run no more at once than toolConcurrency', async () => {
    let [running, most] = [0, 0];
    const slow = tool('slow', async () => {
      most = Math.max(most, ++running);
      await tick();
      return String(running--);
    });
    await chatWith([Array(5).fill({ call: 'slow' }), 'Done.'], {
      tools: [slow],
      toolConcurrency: 2,
    }).send('Go');
    expect([most, slow.runs.length]).to.deep.equal([2, 5]);
  });

  it('of ad hoc tools show a progress line, in which the name stays text', async () => {
    const tools = [tool('[a](b)'), host.addTool(tool('registered'))];
    const chat = chatWith([[{ call: '[a](b)' }, { call: 'registered' }], 'Done.'], { tools });
    expect((await chat.send('Go')).progress).to.deep.equal(['Running \\[a\\](b)…']);
  });

  it('end at maxRounds with one last request, and the user is told', async () => {
    const ls = tool('ls');
    const chat = chatWith(() => ({ call: 'ls' }), { tools: [ls], maxRounds: 2 });
    const { record, text } = await chat.send('Go');
    expect(statuses(record)).to.deep.equal(['ok', 'ok', 'skipped']);
    expect(record.outcome).to.equal('roundLimit');
    expect(record.transitions.at(-1)).to.include({ to: 'done', guard: 'atRoundLimit' });
    expect(chat.requests.at(-1).lines.at(-1)).to.include('no more tools');
    expect(text).to.include('limit of 2 rounds');
    expect([ls.runs.length, chat.requests.length]).to.deep.equal([2, 3]);
  });

  it('that did not run leave a paragraph break between the texts around them', async () => {
    const chat = chatWith([['Let me look.', { call: 'unknown' }], '## Result'], {
      tools: [tool('ls')],
    });
    expect((await chat.send('Go')).text).to.equal('Let me look.\n\n## Result');
  });

  it('end after 25 rounds by default', async () => {
    const ls = tool('ls');
    await chatWith(() => ({ call: 'ls' }), { tools: [ls] }).send('Go');
    expect(ls.runs).to.have.length(25);
  });
});

describe('a result', () => {
  const data = (bytes, mimeType) => new vscode.LanguageModelDataPart(bytes, mimeType);
  const pieces = () => (
    <>
      <TextChunk>First</TextChunk>
      <TextChunk>Second</TextChunk>
      <Image src={PNG.toString('base64')} />
    </>
  );

  for (const [what, make, line] of [
    ['empty', () => result(), 'The tool returned no content.'],
    ['blank', () => result(' \n'), 'The tool returned no content.'],
    ['indented', () => result('    a\n\tb\n'), '    a\n\tb\n'],
    ['several parts', () => result('a', 'b'), 'a\nb'],
    ['prompt-tsx', async () => result(await tsxPart(pieces)), 'First\nSecond [image/png]'],
    ['an image', () => result(data(PNG, 'image/jpeg')), '[image/png]'],
    ['JSON data', () => result(data(Buffer.from('{"a":1}'), 'application/json')), '{"a":1}'],
    ['some other object', () => result({ rows: [1n] }), '{"rows":["1"]}'],
    [
      'binary',
      () => result(data(new Uint8Array(3), 'application/zip')),
      '[Binary data was left out: application/zip, 3 bytes.]',
    ],
    [
      'half an image',
      () => result(data(PNG.subarray(0, 30), 'image/png')),
      '[An image was left out: it is not a whole PNG, JPEG, GIF or WebP file.]',
    ],
    [
      'a huge image',
      () => result(data(Buffer.concat([PNG, Buffer.alloc(4e6)]), 'image/png')),
      '[An image was left out: it has 4000070 bytes, and the limit is 3750000.]',
    ],
  ]) {
    it(`that is ${what} reaches the model, in this turn and the next`, async () => {
      const chat = chatWith([{ call: 't' }, 'Done.', 'Next.'], { tools: [tool('t', make)] });
      await chat.send('Go');
      await chat.send('More');
      expect([chat.requests[1].lines[3], chat.requests[2].lines[3]]).to.deep.equal(
        Array(2).fill(`user: [result] ${line}`),
      );
    });
  }

  it('that is an image becomes a note on a host with no data parts', async () => {
    const picture = result(data(PNG, 'image/png'));
    const { line } = await patched(require('vscode'), { LanguageModelDataPart: undefined }, () =>
      told(tool('t', () => picture)),
    );
    expect(line).to.include('cannot send images');
  });

  it('that is an image which the host cannot decode becomes a note, in later turns too', async () => {
    const script = ({ text }, index) => {
      if (text.includes('[image/png]')) throw { isTrusted: true };
      return index ? 'Done.' : { call: 't' };
    };
    const chat = chatWith(script, {
      tools: [tool('t', () => result(data(PNG, 'image/png')))],
      retries: 0,
    });
    let record;
    await withoutWaiting(async () => ({ record } = await chat.send('Go')));
    expect(record.outcome).to.equal('answered');
    expect(chat.requests[2].text).to.include('An image was left out');
    expect((await chat.send('Again')).record).not.to.have.property('faults');
    expect(chat.requests[3].text).to.include('An image was left out');
  });

  it('larger than the window keeps its head and tail, and the question and persona stay', async () => {
    const big = `HEAD ${prose(200_000)} TAIL`;
    const chat = chatWith(
      [{ call: 't' }, 'Done.'],
      { prompt: 'Persona', tools: [tool('t', () => big)], builtInTools: false },
      { maxInputTokens: 2000 },
    );
    await chat.send('Question');
    const { lines } = chat.requests[1];
    expect(lines.slice(1, 3)).to.deep.equal(['user: Persona', 'user: Question']);
    const [, head, missing, tail] =
      /^user: \[result\] (HEAD[^]*)\n\[… (\d+) characters omitted …\]\n([^]*TAIL)$/.exec(lines[4]);
    expect(head.length + Number(missing) + tail.length).to.equal(big.length);
    expect(head.length + tail.length).to.be.above(5000);
  });

  it('of very many prompt-tsx nodes is cut in the middle, with few counts', async () => {
    const chunks = () => (
      <>
        {Array.from({ length: 5000 }, (_, i) => (
          <TextChunk priority={i}>{`match ${i}`}</TextChunk>
        ))}
      </>
    );
    const chat = chatWith(
      [{ call: 't' }, 'Done.'],
      { tools: [tool('t', async () => result(await tsxPart(chunks)))] },
      { maxInputTokens: 2000 },
    );
    const counted = countCalls(chat.model);
    await chat.send('Go');
    expect(chat.requests[1].text).to.match(/match 0\n[^]*characters omitted[^]*match 4999/);
    expect(counted.length).to.be.below(100);
  });

  it('of prompt-tsx that is too large loses its lowest priorities first', async () => {
    const chunks = () => (
      <>
        {Array.from({ length: 100 }, (_, i) => (
          <TextChunk priority={i === 50 ? 1000 : i}>{`chunk ${i} ${'x'.repeat(200)}`}</TextChunk>
        ))}
      </>
    );
    const { line } = await told(
      tool('t', async () => result(await tsxPart(chunks))),
      {},
      { maxInputTokens: 2000 },
    );
    expect(line).to.include('chunk 50 ').and.include('chunk 99 ').and.not.include('chunk 0 ');
  });
});

describe("a tool's token budget", () => {
  it('is its share of what is left, in round 10 as in round 1, and what fills it is not cut', async () => {
    const budgets = [];
    const fill = tool('fill', (_input, _token, { tokenizationOptions: { tokenBudget } }) => {
      budgets.push(tokenBudget);
      return 'abc '.repeat(tokenBudget);
    });
    const script = [...Array(10).fill([{ call: 'fill' }, { call: 'fill' }]), 'Done.'];
    const chat = chatWith(script, { tools: [fill] }, { maxInputTokens: 20_000 });
    await chat.send('Go');
    expect(budgets[0]).to.be.within(9000, 10_000);
    expect(budgets.at(-1)).to.be.within(4500, 10_000);
    for (const { lines } of chat.requests.slice(1)) {
      expect(lines.slice(-3).join()).not.to.include('omitted');
    }
  });

  it('allows for all the tools of the next request when this one forced a single tool', async () => {
    const fill = tool('fill', (_input, _token, { tokenizationOptions }) =>
      'abc '.repeat(tokenizationOptions.tokenBudget),
    );
    const tools = [fill, tool('other', undefined, { description: prose(12_000) })];
    const chat = chatWith([{ call: 'fill' }, 'Done.'], { tools }, { maxInputTokens: 8000 });
    await chat.send('Go', { toolReferences: ['fill'] });
    expect(chat.requests[1].text).not.to.include('omitted');
  });

  it('hardly shrinks when earlier results are small', async () => {
    const budgets = [];
    const peek = tool('peek', async (_input, _token, { tokenizationOptions }) => {
      budgets.push(tokenizationOptions.tokenBudget);
      return String(await tokenizationOptions.countTokens('12345678'));
    });
    const { record } = await chatWith([...Array(10).fill({ call: 'peek' }), 'Done.'], {
      tools: [peek],
    }).send('Go');
    expect(budgets[9] / budgets[0]).to.be.above(0.99);
    expect(callsOf(record)[0].result).to.equal('2');
  });
});

describe('defineTool', () => {
  const add = defineTool({
    name: 'add',
    description: 'Adds.',
    inputSchema: z.object({
      a: z.number().refine((a) => a !== 13, 'Unlucky'),
      b: z.number().default(1),
    }),
    invoke: ({ input }) => String(input.a + input.b),
  });

  it('describes a Standard Schema to the model, and runs with what it parses', async () => {
    expect(add.inputSchema).to.deep.include({ type: 'object', required: ['a'] });
    expect(await told(add, { a: 2 })).to.include({ status: 'ok', line: '3' });
  });

  it('tells the model what only the Standard Schema can find', async () => {
    const { status, line } = await told(add, { a: 13 });
    expect([status, line.split('\n')[1]]).to.deep.equal(['invalid', '- a: Unlucky']);
  });

  it('takes plain JSON Schema', async () => {
    const inputSchema = { type: 'object', properties: { a: { type: 'string' } } };
    const echo = defineTool({
      name: 'echo',
      description: '',
      inputSchema,
      invoke: ({ input }) => result(input.a),
    });
    expect((await told(echo, { a: 'x' })).line).to.equal('x');
    expect((await told(echo, { a: 1 })).status).to.equal('invalid');
  });

  it('asks for JSON Schema beside a schema that cannot give any', () => {
    const definition = {
      name: 'old',
      inputSchema: { '~standard': { validate() {} } },
      invoke() {},
    };
    expect(() => defineTool(definition)).to.throw(/"old".*Pass "jsonSchema"/);
    expect(defineTool({ ...definition, jsonSchema: { type: 'object' } }).inputSchema).to.deep.equal(
      { type: 'object' },
    );
  });
});
