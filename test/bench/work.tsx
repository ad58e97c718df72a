import * as vscode from 'vscode';

const WINDOW = 128_000;
const PERSONA = 'You answer questions about the code in this workspace.';

/** An instant model. It does no work for a request, but keeps the last one. */
function modelOf(countTokens, replies, stats, window = WINDOW) {
  let next = 0;
  return {
    id: 'bench',
    vendor: 'bench',
    family: 'bench',
    version: '1',
    maxInputTokens: window,
    async countTokens(text) {
      stats.calls++;
      return countTokens(typeof text === 'string' ? text : textsOf([text]).join(''));
    },
    async sendRequest(messages, { tools }) {
      stats.sent = messages;
      stats.requests?.push({ messages, tools });
      const parts = [replies[next++]].flat();
      return {
        stream: (async function* () {
          yield* parts;
        })(),
      };
    },
  };
}

export const textsOf = (messages) =>
  messages.flatMap(({ content }) =>
    content.flatMap(
      (part) => part.value ?? (part.content ? textsOf([part]) : JSON.stringify(part.input)),
    ),
  );

const newToken = () => new vscode.CancellationTokenSource().token;
const toolResult = (text) =>
  new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);

const exchange = (question, answer, result = {}) => [
  new vscode.ChatRequestTurn(question, undefined, [], 'bench', []),
  new vscode.ChatResponseTurn([new vscode.ChatResponseMarkdownPart(answer)], result, 'bench'),
];

/** Makes one turn ready, and returns the function that runs it. */
function turn({ library, write, countTokens, stats }, rounds, history, more = {}) {
  const {
    window,
    parallel,
    references = [],
    answer = write.line(),
    question = write.line(),
  } = more;
  const results = Array.from({ length: rounds }, () =>
    toolResult(write.text(parallel ? 100 : 2000)),
  );
  const calls = results.map(
    (_, n) =>
      new vscode.LanguageModelToolCallPart(`call_${n}`, 'read', { n, path: `${write.name()}.ts` }),
  );
  const model = modelOf(
    countTokens,
    [...(parallel ? [calls] : calls), new vscode.LanguageModelTextPart(answer)],
    stats,
    window,
  );
  const inputSchema = {
    type: 'object',
    properties: { n: { type: 'number' }, path: { type: 'string' } },
  };
  const tools = rounds
    ? [
        {
          name: 'read',
          description: 'Reads a file.',
          inputSchema,
          invoke: async ({ input }) => results[input.n],
        },
      ]
    : undefined;
  const request = { prompt: question, references, toolReferences: [], model };
  const options = { prompt: PERSONA, tools, maxRounds: rounds + 1 };
  return () => library.sendChatParticipantRequest(request, { history }, options, newToken()).result;
}

const historyOf = (write, turns) =>
  Array.from({ length: turns }, () => exchange(write.text(100), write.text(1300))).flat();

const conversation = (rounds, turns) => (bench) =>
  turn(bench, rounds, historyOf(bench.write, turns));

async function nextTurn(bench) {
  const history = historyOf(bench.write, 1000);
  const [question, answer] = [bench.write.text(100), bench.write.text(1300)];
  const result = await turn(bench, 1, history, { question, answer })();
  // VS Code hands each turn new objects and new strings.
  const copy = history.flatMap((entry, i) =>
    i % 2
      ? []
      : exchange(...structuredClone([entry.prompt, history[i + 1].response[0].value.value])),
  );
  return turn(bench, 1, [...copy, ...exchange(question, answer, throughJson(result))]);
}

const throughJson = (result) => JSON.parse(JSON.stringify(result));

/** One response with this many calls. The window is large enough for them all. */
const parallelCalls = (count) => (bench) =>
  turn(bench, count, [], { parallel: true, window: 4_000_000 });

const attachments = (length) => (bench) => {
  const files = Array.from({ length }, () => Buffer.from(bench.write.text(20_000)));
  const at = ({ path }) => files[path.slice(1)];
  vscode.workspace.registerFileSystemProvider('bench', {
    stat: (uri) => ({ type: 1, size: at(uri).length }),
    readFile: at,
  });
  const references = files.map((_, i) => ({ id: `${i}`, value: vscode.Uri.parse(`bench:/${i}`) }));
  return turn(bench, 0, [], { references });
};

/** An element by itself, in prompt-tsx's own `renderPrompt`. */
function element({ tsx, countTokens, stats }, piece) {
  class Prompt extends tsx.PromptElement {
    render = () => <tsx.UserMessage>{piece}</tsx.UserMessage>;
  }
  const model = modelOf(countTokens, [], stats);
  return async () =>
    (stats.sent = (
      await tsx.renderPrompt(Prompt, {}, { modelMaxPromptTokens: WINDOW }, model)
    ).messages);
}

function filesContext(bench) {
  const bytes = Buffer.from(Array.from({ length: 100_000 }, bench.write.line).join('\n'));
  vscode.workspace.registerFileSystemProvider('bench', {
    stat: () => ({ type: 1, size: bytes.length }),
    readFile: () => bytes,
  });
  const files = {
    value: vscode.Uri.parse('bench:/big.ts'),
    range: new vscode.Range(50_000, 0, 50_000, 0),
  };
  return element(bench, <bench.library.FilesContext files={files} />);
}

/** 100 folders of 10 folders of 99 files. */
function fileTree(bench) {
  const listings = new Map();
  const fill = (path, [count, ...deeper]) => {
    const names = Array.from(
      { length: count },
      () => bench.write.name() + (deeper.length ? '' : '.ts'),
    ).sort();
    listings.set(
      path,
      names.map((name) => [name, deeper.length ? 2 : 1]),
    );
    if (deeper.length) for (const name of names) fill(`${path}/${name}`, deeper);
  };
  fill('/root', [100, 10, 99]);
  vscode.workspace.registerFileSystemProvider('bench', {
    readDirectory: ({ path }) => listings.get(path),
  });
  return element(bench, <bench.library.FileTree root={vscode.Uri.parse('bench:/root')} />);
}

/** Each piece of work gets ready outside the clock, and returns what is timed. */
export const WORK = {
  '100 rounds': { prepare: conversation(100, 0) },
  '25 rounds after 100 turns': { prepare: conversation(25, 100) },
  'First request after 1,000 turns, no count cached': { prepare: conversation(0, 1000) },
  '1 round after 1,000 turns, no count cached': { prepare: conversation(1, 1000) },
  'The next turn of that conversation': { prepare: nextTurn },
  'FilesContext on 100,000 lines': { prepare: filesContext },
  'FileTree on 100,000 entries': { prepare: fileTree },
  'One short question, no tools': { prepare: conversation(0, 0) },
  '1,000 rounds': { prepare: conversation(1000, 0), oursOnly: true },
  '1 round after 10,000 turns, no count cached': {
    prepare: conversation(1, 10_000),
    oursOnly: true,
  },
  '500 parallel calls': { prepare: parallelCalls(500), oursOnly: true },
  '5,000 parallel calls': { prepare: parallelCalls(5000), oursOnly: true },
  '1,000 parallel calls, past the window': {
    prepare: (bench) => turn(bench, 1000, [], { parallel: true, window: 64_000 }),
    oursOnly: true,
  },
  '30 attachments of 20 KB': { prepare: attachments(30), oursOnly: true },
  '500 attachments of 20 KB': { prepare: attachments(500), oursOnly: true },
};

/** Turns after a full window. Each is stored as its library stored it, or as text alone. */
const laterTurns = (count, keepsMetadata) => async (bench, window) => {
  const history = historyOf(bench.write, Math.ceil(window / 270));
  for (let n = 0; n <= count; n++) {
    const [question, answer] = [bench.write.text(100), bench.write.text(1300)];
    const result = await turn(bench, 0, [...history], { question, answer, window })();
    history.push(...exchange(question, answer, keepsMetadata ? throughJson(result) : {}));
  }
};

/** Each makes many requests, of which the `last` are past a full window. */
export const LONG_CHATS = {
  '100 turns, in 32,000 tokens': { play: laterTurns(100, true), window: 32_000, last: 100 },
  '100 turns with no metadata': { play: laterTurns(100, false), window: 32_000, last: 100 },
  '100 rounds': {
    play: (bench, window) => turn(bench, 180, [], { window })(),
    window: 32_000,
    last: 100,
  },
  '20 turns, in 4,096 tokens': { play: laterTurns(20, true), window: 4096, last: 20 },
};

export const ordinaryTurn = conversation(3, 100);
