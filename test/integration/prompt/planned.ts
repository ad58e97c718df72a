import { expect } from 'chai';
import * as vscode from 'vscode';
import { CallIds } from '../../../src/prompt/CallIds';
import { measureRepeatedPrefix } from '../../support/repeats';
import { TurnPrompt } from '../../../src/prompt/TurnPrompt';
import { checkRequest, countRequestTokens } from '../../../src/testing/checkRequest';
import { prose, scripted } from '../../support/chat';
import { answered, asked } from '../../support/history';

export const quarter = (text) => Math.ceil(text.length / 4);

export const TOOLS = [
  { name: 'read', description: 'Reads.', inputSchema: { type: 'object', properties: {} } },
];

/** The prompt of one turn, driven as the turn drives it. Each request is checked, and described. */
export function promptOf(window, { references = [], countTokens = quarter, ...source } = {}) {
  const model = scripted(() => 'Ok', { maxInputTokens: window, countTokens });
  const turn = new TurnPrompt({
    request: { prompt: 'Now', references },
    history: [],
    ids: new CallIds(),
    token: new vscode.CancellationTokenSource().token,
    createTracer: () => undefined,
    ...source,
  });
  async function build(more = {}) {
    const plan = {
      model,
      window,
      tools: TOOLS,
      rounds: [],
      toolName: (n) => n,
      ...more,
    };
    const { tools } = plan;
    let isCut = false;
    const getTools = async () => ((isCut = true), tools);
    const prompt = await turn.fit({
      ...plan,
      readMore: plan.readMore && { name: plan.readMore, getTools },
    });
    const messages = prompt.messages();
    expect(
      checkRequest(messages, { tools }, { maxInputTokens: window, countTokens }),
    ).to.deep.equal([]);
    await model.sendRequest(messages, { tools });
    const { lines, text } = model.requests.pop();
    const tokens = countRequestTokens(messages, tools, countTokens);
    return { prompt, isCut, messages, tools, lines, text, tokens };
  }
  return { turn, model, build };
}

export const round = (n, size, id = `call_${n}`) => ({
  text: '',
  calls: [{ id, name: 'read', input: JSON.stringify({ n }), result: prose(size, `round${n}`) }],
});

export const roundsOf = (count, size) => Array.from({ length: count }, (_, n) => round(n, size));

/** An earlier turn with a record of these rounds. */
export function recorded(question, rounds, references) {
  const turnRecord = {
    version: 1,
    outcome: 'answered',
    transitions: [],
    rounds: [...rounds, { text: 'Done.', calls: [] }].map(({ text, calls }, step) => ({
      step,
      text,
      calls: calls.map((call) => ({ ...call, status: 'ok' })),
    })),
  };
  return [asked(question, references), answered('Done.', { turnRecord })];
}

/** Over some requests: the share that repeats the start of the one before, and of the window used. */
export function sharesOf(requests, window) {
  const pairs = requests.slice(1).map((request, i) => measureRepeatedPrefix(requests[i], request));
  const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
  return {
    repeats: sum(pairs, 'same') / sum(pairs, 'of'),
    used: sum(requests, 'tokens') / requests.length / window,
  };
}
