import { expect } from 'chai';
import { picture } from './picture';
import { chatWith, inHost, PROTOCOLS, writeFiles } from './wire';

const withLook = ({ tool }) => ({ tools: [tool('look')] });
const all = ({ lines }) => lines.join('\n');
const BIG = { 'big.txt': 'A line of ordinary text.\n'.repeat(10_000) };

describe('what VS Code puts in a request', () => {
  // Only Copilot's own models offer this choice, and they need a sign-in. So the test makes it.
  it("caps the window by the user's context size", async () => {
    const chat = await chatWith({ replies: ['Ok.'] });
    const request = () => ({ modelConfiguration: { contextSize: 6000 } });
    const { arrived } = await chat.ask('Hi', { files: BIG, request });
    expect(arrived[0].tokens).to.be.within(4000, 6000);
  });

  it("caps the window by the author's maxInputTokens", async () => {
    const chat = await chatWith({ replies: ['Ok.'], options: () => ({ maxInputTokens: 6000 }) });
    const { arrived } = await chat.ask('Hi', { files: BIG });
    expect(arrived[0].tokens).to.be.within(4000, 6000);
  });

  it('offers the tools of #search and names them, and forces none', async () => {
    const chat = await chatWith({ replies: ['Ok.'], options: withLook });
    const { request, arrived } = await chat.type('Use #search for this');
    const names = request.toolReferences.map(({ name }) => name);
    expect(names).to.have.length(5);
    expect(arrived.map(({ forced }) => forced)).to.deep.equal([undefined]);
    expect(arrived[0].tools.map(({ name }) => name)).to.include.members(['look', ...names]);
    for (const name of names) expect(all(arrived[0])).to.include(name);
  });

  it('forces the one tool that the user names, once', async () => {
    const chat = await chatWith({
      replies: [{ call: 'guide_list_folder' }, 'Ok.'],
      options: withLook,
    });
    const { arrived } = await chat.type('Use #guideList for this');
    expect(arrived.map(({ forced }) => forced)).to.deep.equal(['guide_list_folder', undefined]);
  });

  it("sends AGENTS.md once, as instructions, and nothing of Copilot's skills", async () => {
    writeFiles({
      'AGENTS.md': 'Indent with tabs.',
      '.github/copilot-instructions.md': 'Be brief.',
    });
    const chat = await chatWith({ replies: ['One.', 'Two.'], options: withLook });
    await chat.type('First');
    const { request, arrived } = await chat.type('Second');
    const ids = request.references.map(({ id }) => id);
    expect(ids).to.include('vscode.customizations.index');
    expect(ids.filter((id) => id.startsWith('vscode.instructions.'))).to.have.length(2);
    const text = all(arrived[0]);
    expect(text.match(/Indent with tabs\.|Be brief\./g)).to.have.length(2);
    expect(text)
      .to.include('Indent with tabs.')
      .and.not.match(/<attachment|<skills>/);
  });
});

describe('a model whose capabilities deny tools', () => {
  it('gets no tools or guidance, is told earlier calls as text, and the record notes it', async () => {
    const able = await chatWith({ replies: [{ call: 'look' }, 'Seen.'], options: withLook });
    await able.ask('Look');
    const chat = await chatWith({
      replies: ['Ok.'],
      options: withLook,
      declares: { toolCalling: false },
    });
    chat.turns.push(...able.turns);
    const { sent, arrived, record } = await chat.ask('And?');
    expect(sent[0].options.tools ?? []).to.deep.equal([]);
    expect(arrived[0].items.filter((item) => !('text' in item))).to.deep.equal([]);
    expect(all(arrived[0])).to.include('look result').and.not.include('You have tools');
    expect(record.notes.join()).to.match(/tools/);
  });
});

describe('a result', () => {
  it('leaves out a part that is for the user alone', async () => {
    const chat = await chatWith({
      replies: [{ call: 'look' }, 'Ok.'],
      options: ({ tool, vscode }) => {
        const { User, Assistant } = vscode.LanguageModelPartAudience;
        // The constructor of a text part takes an audience too, but in 1.139 it drops it.
        const text = (value, audience) =>
          Object.assign(new vscode.LanguageModelTextPart(value), { audience });
        const parts = [
          text('For the user.', [User]),
          new vscode.LanguageModelDataPart(Buffer.from('For the user.'), 'text/plain', [User]),
          text('For both.', [User, Assistant]),
        ];
        return { tools: [tool('look', () => parts)] };
      },
    });
    const { arrived } = await chat.ask('Look');
    expect(all(arrived[1])).to.include('For both.').and.not.include('For the user.');
  });
});

const AWKWARD = {
  choice: {
    oneOf: [
      { type: 'object', properties: { a: { type: 'string' } }, required: ['a'] },
      { type: 'object', properties: { b: { type: 'number' } }, required: ['b'] },
    ],
  },
  tuple: {
    type: 'object',
    properties: { at: { type: 'array', items: [{ type: 'number' }, { type: 'string' }] } },
  },
  list: { type: 'object', properties: { any: { type: 'array' } } },
  upper: { type: 'OBJECT', properties: { s: { type: 'STRING' } } },
  rooted: {
    $ref: '#/definitions/input',
    definitions: { input: { type: 'object', properties: { n: { type: 'number' } } } },
  },
};

for (const protocol of PROTOCOLS) {
  describe(`a request on ${protocol}`, () => {
    it('ends on the results', async () => {
      const chat = await chatWith({
        protocol,
        replies: [{ call: 'look' }, 'Ok.'],
        options: withLook,
      });
      const { arrived } = await chat.ask('Look');
      expect(arrived[1].lines.at(-1)).to.equal('user: [result] look result');
    });

    it('gives signed reasoning back with its call, and the record has none of it', async () => {
      const chat = await chatWith({
        protocol,
        rules: ['signedCalls'],
        replies: [
          [{ thinking: 'First I had better take a look.' }, 'Looking.', { call: 'look' }],
          [{ thinking: 'Once more, to be sure of it.' }, { call: 'look' }, { call: 'look' }],
          'Ok.',
        ],
        options: withLook,
      });
      const { sent, arrived, result } = await chat.ask('Look');
      const signatures = [...chat.model.signed.keys()];
      const signaturesOf = ({ items }) =>
        items.filter((item) => 'thinking' in item).map(({ signature }) => signature);
      expect(arrived.map(({ status }) => status)).to.deep.equal([200, 200, 200]);
      expect(signaturesOf(sent[2])).to.deep.equal(signatures);
      expect(signaturesOf(arrived[2])).to.deep.equal(signatures);
      for (const secret of [...signatures, 'had better']) {
        expect(JSON.stringify(result)).not.to.include(secret);
      }
    });

    it("has schemas that the provider takes, and input is checked by the author's own", async () => {
      const chat = await chatWith({
        protocol,
        replies: [
          [
            { call: 'choice', input: { a: 'x' } },
            { call: 'choice', input: { a: 'x', b: 1 } },
            { call: 'tuple', input: { at: [1, 'x'] } },
            { call: 'tuple', input: { at: ['x', 1] } },
          ],
          'Ok.',
        ],
        given: AWKWARD,
        options: ({ tool, given }) => ({
          tools: Object.entries(given).map(([name, inputSchema]) =>
            tool(name, undefined, { inputSchema }),
          ),
        }),
      });
      const { arrived, record } = await chat.ask('Go');
      expect(arrived[0].tools.map(({ schema }) => Object.keys(schema.properties))).to.deep.equal([
        ['a', 'b'],
        ['at'],
        ['any'],
        ['s'],
        ['n'],
      ]);
      expect(record.rounds[0].calls.map(({ status }) => status)).to.deep.equal([
        'ok',
        'invalid',
        'ok',
        'invalid',
      ]);
    });

    it("may offer all of VS Code's and Copilot's own tools", async () => {
      const chat = await chatWith({
        protocol,
        window: 128_000,
        replies: ['Ok.'],
        options: ({ vscode }) => ({ tools: vscode.lm.tools }),
      });
      const { arrived } = await chat.ask('Hi');
      const offered = await inHost(({ vscode }) => vscode.lm.tools.map(({ name }) => name));
      // On `responses`, Copilot keeps that one name for a feature of the protocol.
      expect(arrived[0].tools.map(({ name }) => name)).to.include.members(
        offered.filter((name) => name !== 'tool_search'),
      );
    });

    it('gives each JPEG the type that its bytes have on arrival', async () => {
      const [small, large] = [await picture(400, 300, 'jpeg'), await picture(3000, 2000, 'jpeg')];
      const chat = await chatWith({
        protocol,
        replies: [{ call: 'photo' }, 'Ok.'],
        given: large.toString('base64'),
        options: ({ tool, vscode, given }) => ({
          tools: [
            tool('photo', () => [
              'A photo.',
              new vscode.LanguageModelDataPart(Buffer.from(given, 'base64'), 'image/jpeg'),
            ]),
          ],
        }),
      });
      const { arrived } = await chat.ask('Look', { files: { 's.jpg': small, 'l.jpg': large } });
      const images = arrived[1].items.filter(({ data }) => data);
      expect(images.map(({ data }) => data)).to.deep.equal(images.map(({ is }) => is));
      expect(images.map(({ is }) => is)).to.deep.equal(['image/jpeg', 'image/png', 'image/jpeg']);
    });
  });
}
