// `npm run bench:copilot`: the wait for the first request, with Copilot's own tokenizer.
import { addModel, inHost } from '../e2e/copilot/wire';
import { writer } from './writer';

const [WARM_UPS, RUNS] = [10, 15];

/** Runs in the extension host. The clock stops where Copilot would be handed the request. */
async function firstRequest({ vscode, lib, modelOf, given }) {
  const real = modelOf(given.model);
  const history = given.turns.flatMap(([question, answer]) => [
    new vscode.ChatRequestTurn(question, undefined, [], 'bench', []),
    new vscode.ChatResponseTurn([new vscode.ChatResponseMarkdownPart(answer)], {}, 'bench'),
  ]);
  let [calls, counting, ms, text] = [0, 0, 0, ''];
  const model = {
    ...real,
    async countTokens(value) {
      const asked = performance.now();
      const tokens = await real.countTokens(value);
      [calls, counting] = [calls + 1, counting + performance.now() - asked];
      return tokens;
    },
    async sendRequest(messages) {
      ms = performance.now() - start;
      text = messages.map(({ content }) => content[0].value).join('\n');
      return { stream: [new vscode.LanguageModelTextPart('Ok')] };
    },
  };
  const request = { prompt: 'And now?', references: [], toolReferences: [], model };
  const { token } = new vscode.CancellationTokenSource();
  const start = performance.now();
  await lib.sendChatParticipantRequest(request, { history }, { prompt: 'Be brief.' }, token).result;

  const floorStart = performance.now();
  const tokens = await real.countTokens(text);
  const floor = performance.now() - floorStart;
  return { ms, floor, ratio: ms / floor, calls, counting, tokens };
}

it('measures the first request after 1,000 turns, cold, through Copilot', async () => {
  const { id } = await addModel({ window: 128_000 });
  const samples = [];
  for (let seed = 1; seed <= WARM_UPS + RUNS; seed++) {
    const write = writer(seed);
    const turns = Array.from({ length: 1000 }, () => [write.text(100), write.text(1300)]);
    samples.push(await inHost(firstRequest, { model: id, turns }));
  }
  const columns = {
    ms: 'Time, ms',
    counting: 'Of that in `countTokens`, ms',
    floor: 'Floor, ms',
    ratio: 'Times the floor',
    calls: '`countTokens` calls',
    tokens: 'Tokens sent',
  };
  const median = (key) =>
    samples
      .slice(WARM_UPS)
      .map((sample) => sample[key])
      .sort((a, b) => a - b)[RUNS >> 1];
  const keys = Object.keys(columns);
  const format = (n) => n.toLocaleString('en-US', { maximumFractionDigits: n < 10 ? 2 : 0 });
  for (const cells of [
    Object.values(columns),
    keys.map(() => '---'),
    keys.map(median).map(format),
  ]) {
    console.log(`| ${cells.join(' | ')} |`);
  }
});
