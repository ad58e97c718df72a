import { expect } from 'chai';
import * as vscode from 'vscode';
import { defineTool } from '../../../src';
import { callsOf, chatWith, folderWith, PNG, result, tool } from '../../support/chat';

const LINK = 'application/vnd.code.resource-link';
const linkTo = (uri) =>
  new vscode.LanguageModelDataPart(Buffer.from(JSON.stringify({ uri })), LINK);

async function run(one) {
  const chat = chatWith([{ call: one.name }, 'Done.'], { tools: [one] });
  const { record } = await chat.send('Go');
  return { ...callsOf(record)[0], sent: chat.requests[1].text };
}

for (const [kind, returning] of Object.entries({
  'an ad hoc tool': (value) => tool('mcp', () => value),
  defineTool: (value) => defineTool({ name: 'mcp', description: '', invoke: () => value }),
})) {
  describe(`an MCP client's result, from ${kind}`, () => {
    const text = { type: 'text', text: 'A red pixel.' };
    const image = { type: 'image', data: PNG.toString('base64'), mimeType: 'image/png' };

    it('is text and an image', async () => {
      const call = await run(returning({ content: [text, image] }));
      expect(call).to.include({ status: 'ok', result: 'A red pixel.' });
      expect(call.sent).to.include('[image/png]').and.not.include(image.data);
    });

    it('is an error if it says so, and keeps its content', async () => {
      const call = await run(returning({ content: [text, image], isError: true }));
      expect(call).to.include({ status: 'error', result: 'The tool failed: A red pixel.' });
      expect(call.images).to.have.length(1);
    });

    it('gives embedded resources and structured content, but not what is for the user', async () => {
      const resource = { type: 'resource', resource: { uri: 'db://a', text: 'Row 1' } };
      const hidden = { ...image, annotations: { audience: ['user'] } };
      const call = await run(
        returning({ content: [resource, hidden], structuredContent: { n: 1 } }),
      );
      expect(call).to.include({ result: 'Row 1\n{"n":1}' }).and.not.have.property('images');
    });

    it('cannot make us read a local file', async () => {
      const uri = folderWith({ 'private.txt': 'Private words' })('private.txt');
      const blob = Buffer.from(JSON.stringify({ uri })).toString('base64');
      const content = [
        { type: 'resource_link', uri: uri.toString(), name: 'Notes' },
        { type: 'resource', resource: { uri: 'db://a', mimeType: LINK, blob } },
      ];
      expect((await run(returning({ content }))).sent)
        .to.include('Notes')
        .and.not.include('Private words');
    });

    it('is told apart from other data with a content list', async () => {
      const call = await run(returning({ content: [{ type: 'paragraph', text: 'Hi' }] }));
      expect(call.result).to.include('{"type":"paragraph","text":"Hi"}');
    });
  });
}

describe("a result in VS Code's form", () => {
  it('with hasError has the status error', async () => {
    const call = await run(
      tool('t', () => Object.assign(result('No such row.'), { hasError: true })),
    );
    expect(call).to.include({ status: 'error', result: 'The tool failed: No such row.' });
  });

  it('has its resource links read, in their places', async () => {
    const at = folderWith({ 'a.txt': 'First file', 'b.png': PNG });
    const links = ['a.txt', 'b.png', 'gone.txt'].map((name) => linkTo(at(name)));
    const call = await run(tool('t', () => result('Before', ...links, 'After')));
    expect(call.result).to.match(/^Before\n[^]*First file[^]*does not exist[^]*After$/);
    expect(call.images).to.deep.equal([{ mimeType: 'image/png', data: PNG.toString('base64') }]);
  });
});
