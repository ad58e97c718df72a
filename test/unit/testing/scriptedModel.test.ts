import { expect } from 'chai';
import * as vscode from 'vscode';
import { diagnose } from '../../../src/providers/faults';
import { createScriptedModel } from '../../../src/testing';
import { PNG, tick } from '../../support/chat';

const { User, Assistant } = vscode.LanguageModelChatMessage;
const tools = [{ name: 't', description: '', inputSchema: { type: 'object', properties: {} } }];
const round = (id, ...before) => [
  Assistant([...before, new vscode.LanguageModelToolCallPart(id, 't', {})]),
  User([new vscode.LanguageModelToolResultPart(id, [new vscode.LanguageModelTextPart('Result')])]),
];

async function ask(model, messages = [User('Hi')], options = {}, token?) {
  const parts = [];
  try {
    for await (const part of (await model.sendRequest(messages, { tools, ...options }, token))
      .stream) {
      parts.push(part);
    }
    return { parts };
  } catch (error) {
    return { parts, error };
  }
}

describe("a scripted model's fault", () => {
  for (const fault of [
    'quota',
    'rateLimit',
    'permission',
    'unavailable',
    'filtered',
    'tooLong',
    'refused',
    'outage',
    'other',
  ]) {
    it(`is diagnosed as its kind, also from its message alone: ${fault}`, async () => {
      const { parts, error } = await ask(createScriptedModel([['Half', { fault }]]));
      expect([parts[0].value, diagnose(error).kind, diagnose(error.message).kind]).to.deep.equal([
        'Half',
        fault,
        fault,
      ]);
    });
  }

  it('can name a wait, or be an empty response', async () => {
    const model = createScriptedModel([
      { fault: 'rateLimit', waitMs: 1500 },
      { fault: 'empty' },
      { fault: 'typo' },
    ]);
    expect(diagnose((await ask(model)).error).waitMs).to.equal(1500);
    expect(await ask(model)).to.deep.equal({ parts: [] });
    expect((await ask(model)).error.message).to.include('unknown fault "typo"');
  });

  it('can be a silence that lasts until the request is cancelled', async () => {
    const source = new vscode.CancellationTokenSource();
    const asking = ask(createScriptedModel([{ fault: 'stalled' }]), undefined, {}, source.token);
    expect(await Promise.race([asking, tick().then(() => 'silent')])).to.equal('silent');
    source.cancel();
    expect((await asking).error.name).to.equal('Canceled');
  });
});

describe("a stricter provider's rule", () => {
  const hi = User('Hi');
  for (const [rule, refused, taken, options] of [
    ['window', [User('word '.repeat(100))], [hi]],
    ['noImages', [User([new vscode.LanguageModelDataPart(PNG, 'image/png')])], [hi]],
    ['alternates', [hi, hi], [hi, ...round('a'), ...round('b'), Assistant('So.'), hi]],
    ['alternates', [hi, ...round('a'), hi], [hi, ...round('a')]],
    ['closing', [hi, ...round('a')], [hi, ...round('a'), hi]],
    ['shortIds', [hi, ...round('call_1234')], [hi, ...round('abcDEF123')]],
    ['asksInWords', [hi], [hi], { toolMode: vscode.LanguageModelChatToolMode.Required }],
    [
      'unsignedAsText',
      [hi, ...round('a', new vscode.LanguageModelThinkingPart('Hm', 'other'))],
      [hi],
    ],
  ]) {
    it(`refuses in words that lead to its repair, and takes no reply: ${rule}`, async () => {
      const model = createScriptedModel(['First'], {
        rules: { [rule]: rule === 'window' ? 100 : true },
      });
      expect(diagnose((await ask(model, refused, options)).error).repairs[0]).to.equal(rule);
      expect((await ask(model, taken)).parts[0].value).to.equal('First');
      expect(model.requests.map(({ refusal }) => !!refusal)).to.deep.equal([true, false]);
      expect(model.problems).to.deep.equal([]);
    });
  }

  it('takes the calls that the model signed itself', async () => {
    const model = createScriptedModel([{ call: 't' }, 'Done.'], {
      rules: { unsignedAsText: true },
    });
    const [thinking, { callId }] = (await ask(model)).parts;
    expect((await ask(model, [hi, ...round(callId, thinking)])).parts[0].value).to.equal('Done.');
  });
});

describe('a scripted model', () => {
  it("leaves room for Copilot's system message only if told to", async () => {
    const problems = async (options) => {
      const model = createScriptedModel(['Yes'], { maxInputTokens: 1000, ...options });
      await ask(model, [User('word'.repeat(800))]);
      return model.problems.join();
    };
    expect(await problems({})).to.equal('');
    expect(await problems({ systemMessage: 'Be brief.' })).to.equal('');
    expect(await problems({ systemMessage: true })).to.include('with the system message');
  });

  it('applies the rules for schemas only if told to', async () => {
    const properties = {
      a: { type: 'STRING' },
      b: { type: 'array' },
      c: { items: [{}] },
      d: { $ref: '#/no' },
    };
    const inputSchema = { type: 'object', properties, oneOf: [{}], required: ['e'] };
    for (const checkSchemas of [undefined, true]) {
      const model = createScriptedModel(['Yes'], { checkSchemas });
      await ask(model, undefined, { tools: [{ ...tools[0], inputSchema }] });
      expect(model.problems).to.have.length(checkSchemas ? 6 : 0);
    }
  });

  it('reports usage as Copilot does, and capabilities if it is given any', async () => {
    const capabilities = { supportsToolCalling: false };
    const model = createScriptedModel([{ usage: { input: 9, output: 2, cached: 4 } }], {
      capabilities,
    });
    const [{ mimeType, data }] = (await ask(model)).parts;
    expect([mimeType, model.capabilities]).to.deep.equal(['usage', capabilities]);
    expect(JSON.parse(Buffer.from(data).toString())).to.deep.include({
      prompt_tokens: 9,
      completion_tokens: 2,
      prompt_tokens_details: { cached_tokens: 4 },
    });
    expect(createScriptedModel([])).not.to.have.property('capabilities');
  });
});
