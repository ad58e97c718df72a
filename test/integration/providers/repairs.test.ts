import { expect } from 'chai';
import * as vscode from 'vscode';
import { defineState, fallBackTo, sendChatParticipantRequest } from '../../../src';
import { createConversation, replayTurn } from '../../../src/testing';
import { chatWith, folderWith, patched, PNG, result, scripted, tool } from '../../support/chat';
import { earlierTurns } from '../../support/history';

const refused = (message, status = 400) =>
  new Error(`Request Failed: ${status} ${JSON.stringify({ error: { message } })}`);
const repairsIn = ({ faults = [] }) => faults.map(({ repair }) => repair);
const partsOf = ({ messages }) => messages.flatMap(({ content }) => content);

/** Another chat with the same model. */
const otherChat = (model, history = []) =>
  createConversation(
    (request, context, _stream, token) =>
      sendChatParticipantRequest(request, context, {}, token).result,
    { model, history },
  );

const later = (minutes, body) => {
  const now = Date.now();
  return patched(Date, { now: () => now + minutes * 60_000 }, body);
};

describe("Copilot's model Auto", () => {
  const auto = { vendor: 'copilot', id: 'auto' };

  it('refuses a request that ends on a result, in the scripted model too', async () => {
    const { User, Assistant } = vscode.LanguageModelChatMessage;
    const model = scripted([], { ...auto, check: false });
    await model.sendRequest([
      User('Hi'),
      Assistant([new vscode.LanguageModelToolCallPart('a', 'ls', {})]),
      User([
        new vscode.LanguageModelToolResultPart('a', [new vscode.LanguageModelTextPart('Text')]),
      ]),
    ]);
    expect(model.requests[0].refusal).to.include('Auto mode needs a prompt');
  });

  it('is sent a message from the user after results, from the start', async () => {
    const chat = chatWith([{ call: 'ls' }, { call: 'ls' }, 'Done.'], { tools: [tool('ls')] }, auto);
    const { text, record } = await chat.send('Go');
    expect([text, record.faults, record.notes]).to.deep.equal(['Done.', undefined, undefined]);
    expect(chat.requests.map(({ lines }) => lines.at(-1).slice(0, 16))).to.deep.equal([
      'user: Go',
      'user: Go on from',
      'user: Go on from',
    ]);
  });

  it('is recognised by its words under another id', async () => {
    const error = new Error('Auto mode needs a prompt or a command to route a request.');
    const script = ({ lines }, index) => {
      if (lines.at(-1).includes('[result]')) return error;
      return index ? 'Done.' : { call: 'ls' };
    };
    const { text, record } = await chatWith(script, { tools: [tool('ls')] }).send('Go');
    expect([text, repairsIn(record)]).to.deep.equal(['Done.', ['closing']]);
  });
});

describe('a window that was learned', () => {
  const refusingOnce = (error, turns = 45) =>
    chatWith((_, i) => (i ? 'Ok' : error), {}, { history: earlierTurns(turns, 1000) });
  const sizeInOtherChat = async (model) => {
    await otherChat(model, earlierTurns(45, 1000)).send('Other');
    return model.requests.at(-1).text.length;
  };
  const isSmaller = ({ record }) => /smaller window/.test(record.notes);

  for (const [what, error] of [
    ['a 413', refused('Request Entity Too Large', 413)],
    ['a size in bytes', refused('Request too large: the limit is 10 MB')],
    ['an overflow with no figure', refused('Input is too long for requested model.')],
  ]) {
    it(`from ${what} holds for no other chat`, async () => {
      const chat = refusingOnce(error, 6);
      expect(repairsIn((await chat.send('Go')).record)).to.deep.equal(['window']);
      expect(await sizeInOtherChat(chat.model)).to.be.above(40_000);
    });
  }

  it('from a 413 does not hold for the next turn either', async () => {
    const chat = refusingOnce(refused('Payload Too Large', 413));
    expect(isSmaller(await chat.send('Go'))).to.equal(true);
    expect(isSmaller(await chat.send('Again'))).to.equal(false);
  });

  it("with no figure holds for the chat's next turns, for an hour", async () => {
    const chat = refusingOnce(new Error('Message exceeds token limit.'));
    await chat.send('Go');
    expect(isSmaller(await chat.send('Again'))).to.equal(true);
    expect(isSmaller(await later(61, () => chat.send('Later')))).to.equal(false);
  });

  it("is the provider's own figure for other chats, and only for an hour", async () => {
    // The provider found many times our count in this chat's content.
    const chat = refusingOnce(refused('prompt is too long: 100000 tokens > 8000 maximum'));
    await chat.send('Go');
    expect(chat.requests[1].text.length).to.be.below(5000);
    expect(await later(59, () => sizeInOtherChat(chat.model))).to.be.within(10_000, 32_000);
    expect(await later(61, () => sizeInOtherChat(chat.model))).to.be.above(40_000);
  });
});

describe('a file that is refused', () => {
  const image = (mark) => Buffer.concat([PNG, Buffer.from(mark)]);
  const marksIn = (request) =>
    partsOf(request)
      .flatMap((part) => part.content ?? part)
      .flatMap(({ data }) => (data ? String.fromCharCode(data.at(-1)) : []))
      .join('');
  const attach = (marks) => ({
    attachments: [...marks].map((mark) => ({
      id: mark,
      value: { mimeType: 'image/png', data: async () => image(mark) },
    })),
  });

  for (const [marks, isBad, message, kept] of [
    ['aXb', /X/, 'Could not process image', 'ab'],
    ['Xab', /X/, 'You uploaded an unsupported image.', 'ab'],
    ['abXY', /[XY]/, 'Could not process image', 'ab'],
    ['abcd', /[ab]/, 'At most 2 image(s) may be provided in one prompt.', 'cd'],
  ]) {
    it(`is the only one left out of ${marks}, also in the next turn: ${message}`, async () => {
      const chat = chatWith((request) => (isBad.test(marksIn(request)) ? refused(message) : 'Ok'));
      const { record } = await chat.send('Look', attach(marks));
      expect(marksIn(chat.requests.at(-1))).to.equal(kept);
      expect(chat.requests.at(-1).text).to.include('An image was left out');
      expect(record.notes.join()).to.include('note in place of an image');
      expect((await chat.send('Again', attach(marks))).record.faults).to.equal(undefined);

      await otherChat(chat.model).send('Other', attach('ef'));
      expect(marksIn(chat.requests.at(-1))).to.equal('ef');
    });
  }

  it('is the largest one after a 413, and the window stays', async () => {
    const large = Buffer.concat([
      PNG.subarray(0, 33),
      Buffer.alloc(300_000),
      image('X').subarray(33),
    ]);
    const shots = tool('shots', () =>
      result(
        ...[large, image('a')].map((data) => new vscode.LanguageModelDataPart(data, 'image/png')),
      ),
    );
    const script = (request, index) => {
      if (!index) return { call: 'shots' };
      return marksIn(request).includes('X') ? refused('Request Entity Too Large', 413) : 'Ok';
    };
    const chat = chatWith(script, { tools: [shots] });
    const { record } = await chat.send('Go');
    expect([repairsIn(record), marksIn(chat.requests.at(-1))]).to.deep.equal([['omitFile'], 'a']);
    expect((await replayTurn(record, { tools: [shots] })).difference).to.equal(undefined);
    expect((await chat.send('Again')).record.faults).to.equal(undefined);
  });

  it('ends the search if no file was at fault, and the next turn has them all', async () => {
    let refusing = true;
    const chat = chatWith(() => (refusing ? refused('Bad image settings') : 'Ok'), {
      errorMode: 'result',
    });
    expect((await chat.send('Look', attach('ab'))).record.outcome).to.equal('failed');
    expect(chat.requests).to.have.length(4);
    refusing = false;
    await chat.send('Again', attach('ab'));
    expect(marksIn(chat.requests.at(-1))).to.include('ab');
  });

  it('can be a PDF, which then spoils no later turn, and the images stay', async () => {
    const file = folderWith({
      'a.pdf': '%PDF-1.4\n1 0 obj<</Type/Page>>endobj\n%%EOF',
      'b.png': PNG,
    });
    const script = ({ text }) =>
      text.includes('[application/pdf]')
        ? refused('The PDF specified is password protected.')
        : 'Ok';
    const chat = chatWith(script, {}, { vendor: 'anthropic' });
    const attachments = [file('a.pdf'), file('b.png')];
    expect(repairsIn((await chat.send('Read', { attachments })).record)).to.deep.equal([
      'omitFile',
    ]);
    expect(chat.requests[1].text).to.include('A PDF was left out').and.include('[image/png]');
    const { record } = await chat.send('Again');
    expect([record.outcome, record.faults]).to.deep.equal(['answered', undefined]);
  });

  it('can be two, with an error for each', async () => {
    const file = folderWith({
      'a.pdf': '%PDF-1.4\n%%EOF',
      'x.png': image('X'),
      'b.png': image('b'),
    });
    const script = (request) => {
      if (marksIn(request).includes('X')) return refused('Could not process image');
      return request.text.includes('[application/pdf]')
        ? refused('The PDF specified was not valid.')
        : 'Ok';
    };
    const chat = chatWith(script, {}, { vendor: 'anthropic' });
    await chat.send('Read', { attachments: ['a.pdf', 'x.png', 'b.png'].map((name) => file(name)) });
    expect(marksIn(chat.requests.at(-1))).to.equal('b');
  });

  it('is any image, in every chat, if the model takes none', async () => {
    const script = (request) =>
      marksIn(request) ? refused('model "gpt-5" not supported for vision') : 'Ok';
    const chat = chatWith(script);
    expect(repairsIn((await chat.send('Look', attach('ab'))).record)).to.deep.equal(['noImages']);
    expect((await otherChat(chat.model).send('Other', attach('c'))).record.faults).to.equal(
      undefined,
    );
  });
});

describe('a server that takes no tools', () => {
  it('is asked without them, and the user is told what to do', async () => {
    const script = ({ options }) =>
      options.tools ? refused('tools param requires --jinja flag') : 'From memory.';
    const { text, record } = await chatWith(script, { tools: [tool('ls')] }).send('Go');
    expect(text).to.match(/takes no tools[^]*--jinja[^]*From memory\.$/);
    expect(record.rounds[0].text).to.equal('From memory.');
  });
});

describe('a 422 that Copilot words as filtered', () => {
  const unprocessable = (message) =>
    new Error(`Filtered by Responsible AI Service\n\n${JSON.stringify({ message })}`);

  it('goes to a fallback if it is about validation, and else does not', async () => {
    const outcomes = [];
    for (const message of ['Extra inputs are not permitted', 'Unprocessable Entity']) {
      const options = { states: [fallBackTo([scripted(['Other.'])])], errorMode: 'result' };
      const { record } = await chatWith([unprocessable(message)], options).send('Go');
      outcomes.push([record.faults[0].kind, record.outcome]);
    }
    expect(outcomes).to.deep.equal([
      ['refused', 'answered'],
      ['filtered', 'failed'],
    ]);
  });
});

describe('reasoning', () => {
  const thinking = (...args) => new vscode.LanguageModelThinkingPart(...args);
  const sentBack = async (parts, modelOptions?) => {
    const chat = chatWith(
      [[...parts, { call: 'ls' }], 'Done.'],
      { tools: [tool('ls')] },
      modelOptions,
    );
    await chat.send('Go');
    return partsOf(chat.requests[1]).filter(
      (part) => part instanceof vscode.LanguageModelThinkingPart,
    );
  };

  it("gets an id if it has none, as Copilot would drop it, but not for Copilot's models", async () => {
    expect((await sentBack([thinking('A'), thinking('B')]))[0]).to.include({
      value: 'AB',
      id: 'reasoning_0',
    });
    expect((await sentBack([thinking('A')], { vendor: 'copilot' }))[0].id).to.equal(undefined);
  });

  it('goes back as two blocks if two were signed', async () => {
    const signed = (text) => [thinking(text), thinking('', undefined, { signature: `of ${text}` })];
    const blocks = await sentBack([...signed('A'), ...signed('B')], { vendor: 'anthropic' });
    expect(blocks.map(({ value, metadata }) => [value, metadata.signature])).to.deep.equal([
      ['A', 'of A'],
      ['B', 'of B'],
    ]);
  });

  it('is kept from a server that refuses to take it back', async () => {
    const script = ({ text }, index) => {
      if (text.includes('[thinking]')) return refused("property 'cot_id' is unsupported");
      return index ? 'Done.' : [thinking('Hm'), { call: 'ls' }];
    };
    const { text, record } = await chatWith(script, { tools: [tool('ls')] }).send('Go');
    expect([text, repairsIn(record)]).to.deep.equal(['Done.', ['noThinking']]);
  });
});

describe('a property whose name Anthropic refuses', () => {
  it('is renamed in the schema and in earlier calls, and mapped back for the tool', async () => {
    const string = { type: 'string' };
    const properties = { $filter: string, filter: string, 'ids[]': string };
    const query = tool('query', undefined, {
      inputSchema: { type: 'object', properties, required: ['$filter'] },
    });
    const input = { filter_2: 'a', filter: 'b', ids: 'c' };
    const chat = chatWith(
      [{ call: 'query', input }, 'Done.'],
      { tools: [query] },
      { checkSchemas: true },
    );
    await chat.send('Go');
    const sent = chat.requests[0].options.tools[0].inputSchema;
    expect([Object.keys(sent.properties), sent.required]).to.deep.equal([
      Object.keys(input),
      ['filter_2'],
    ]);
    expect(query.runs).to.deep.equal([{ $filter: 'a', filter: 'b', 'ids[]': 'c' }]);
    expect(chat.requests[1].text).to.include(JSON.stringify(input));
  });
});

describe('a repaired request', () => {
  const twoTurns = async (rules) => {
    const script = [{ call: 'ls' }, 'One.', { call: 'ls' }, 'Two.'];
    const chat = chatWith(script, { tools: [tool('ls')] }, { rules });
    await chat.send('One');
    await chat.send('Two');
    return chat.requests.at(-1);
  };

  it('whose roles alternate has one text in each message, and the assistant speak after results', async () => {
    const nudge = defineState({
      name: 'nudge',
      before: 'rerender',
      run: () => ({ feedback: 'More' }),
    });
    const options = { tools: [tool('ls')], prompt: 'Persona', states: [nudge] };
    const chat = chatWith([{ call: 'ls' }, 'Done.'], options, { rules: { alternates: true } });
    await chat.send('Go');
    const { messages, lines } = chat.requests.at(-1);
    expect(messages.map(({ role, content }) => [role, content.length])).to.deep.equal(
      [1, 2, 1, 2, 1].map((role) => [role, 1]),
    );
    expect(lines[0]).to.match(/Persona\n\nGo$/);
    expect(lines.slice(-2)).to.deep.equal(['assistant: OK.', 'user: More']);
  });

  it('has short ids in history too, each its own', async () => {
    const ids = partsOf(await twoTurns({ shortIds: true })).flatMap(({ callId }) => callId ?? []);
    for (const id of ids) expect(id).to.match(/^[a-z\d]{9}$/i);
    expect([ids.length, new Set(ids).size]).to.deep.equal([4, 2]);
  });

  it('gives as text only the calls that the model did not sign', async () => {
    const { text } = await twoTurns({ unsignedAsText: true });
    expect(text).to.match(/I called the tool ls with \{\}[^]*ls result[^]*\[thinking\] \[call ls/);
  });

  for (const rules of [
    { alternates: true, closing: true },
    { shortIds: true },
    { unsignedAsText: true },
  ]) {
    it(`still fits a full window that has no margin: ${Object.keys(rules)}`, async () => {
      const script = (_, index) =>
        index % 4 === 3 ? 'Done.' : [{ call: 'ls' }, { call: 'ls', input: { a: 1 } }];
      const countTokens = (text) => Buffer.byteLength(text);
      const options = {
        tools: [tool('ls', () => 'x'.repeat(150))],
        instructions: false,
        builtInTools: false,
      };
      const chat = chatWith(script, options, { rules, countTokens, maxInputTokens: 1000 });
      for (let i = 0; i < 4; i++) expect((await chat.send('Go')).text).to.equal('Done.');
    });
  }
});
