import { expect } from 'chai';
import * as vscode from 'vscode';
import { AttachmentReader } from '../../../src/prompt/attachments/AttachmentReader';
import { readResourceLink } from '../../../src/prompt/attachments/readResourceLink';
import { getAttachments } from '../../../src/prompt/attachments/references';
import { folderWith, never, patched, PNG } from '../../support/chat';
import { PDF } from '../../support/documents';

async function show(references, maxLength = Infinity) {
  const reader = new AttachmentReader();
  const contents = await Promise.all(getAttachments(references).map((one) => reader.read(one)));
  return contents.map((content) => content.show(maxLength)?.text);
}

describe('problems from the Problems view', () => {
  const problem = (line, severity, message, more) => ({
    range: new vscode.Range(line, 4, line, 9),
    severity,
    message,
    ...more,
  });
  const reported = [
    [
      vscode.Uri.file('/a b/x.ts'),
      [
        problem(0, 1, 'Unused', { source: 'eslint', code: { value: 'no-unused' } }),
        problem(6, 0, 'No such name', { source: 'ts', code: 2304 }),
        problem(8, 3, 'Could be async'),
      ],
    ],
    [vscode.Uri.file('/y.ts'), [problem(6, 2, 'Spelling')]],
  ];
  const ERROR = '/a b/x.ts:7:5: error: No such name (ts 2304)';
  const WARNING = '/a b/x.ts:1:5: warning: Unused (eslint no-unused)';
  const INFO = '/y.ts:7:5: info: Spelling';
  const attach = (id, diagnostics = []) =>
    patched(require('vscode'), { languages: { getDiagnostics: () => reported } }, () =>
      show([{ id, value: { diagnostics } }]),
    );
  const listed = (...lines) => [`# Problems\n\`\`\`\n${lines.join('\n')}\n\`\`\`\n`];

  for (const [name, id, lines] of [
    ['one', 'file:///a%20b/x.ts:typescript::7:5', [ERROR]],
    ['one, in a remote window', 'vscode-remote://host:80/a%20b/x.ts:a:b::1:5', [WARNING]],
    ["a file's", 'file:///a%20b/x.ts::4::', [ERROR, WARNING]],
    ['all', '::2::', [ERROR, WARNING, INFO]],
  ]) {
    it(`are found from an id, as a published extension gets no list: ${name}`, async () => {
      expect(await attach(id)).to.deep.equal(listed(...lines));
    });
  }

  it('are taken from the list if the id has another form', async () => {
    expect(await attach('mine', reported.slice(1))).to.deep.equal(listed(INFO));
  });

  it('are a note once they have been fixed', async () => {
    expect(await attach('file:///y.ts:spell::1:1')).to.deep.equal([
      '[Problems is not shown: no such problem is reported now.]',
    ]);
  });
});

describe('the reader of attachments', () => {
  it('gives a note for each of a kind that it does not know', async () => {
    const references = [5, { rows: [] }, null].map((value, i) => ({ id: `x${i}`, value }));
    expect(await show(references)).to.deep.equal(
      references.map(({ id }) => `[${id} is not shown: it is of a kind that cannot be read.]`),
    );
  });

  it("reads a content provider's document", async () => {
    vscode.workspace.registerTextDocumentContentProvider('diff', {
      provideTextDocumentContent: () => '+ one',
    });
    expect(await show([{ id: 'x', value: vscode.Uri.parse('diff:/a') }])).to.deep.equal([
      '# /a\n```\n+ one\n```\n',
    ]);
  });

  it("cuts a folder's tree to its top levels, and says so", async () => {
    const value = folderWith({ 'a/deep/x.ts': '', 'b.md': '' })();
    expect(await show([{ id: 'x', value }], 10)).to.deep.equal([
      `# ${value.fsPath}\n\`\`\`\na/\nb.md\n[… more entries omitted …]\n\`\`\`\n`,
    ]);
  });
});

describe('a resource link', () => {
  const FILES = { '/notes': Buffer.from('Hello'), '/shot': PNG, '/paper': PDF };
  beforeEach(() =>
    vscode.workspace.registerFileSystemProvider('mcp-resource', {
      async stat({ path }) {
        if (path === '/slow') await never();
        if (!FILES[path]) throw vscode.FileSystemError.FileNotFound();
        return { type: vscode.FileType.File, size: FILES[path].length };
      },
      readFile: ({ path }) => FILES[path],
    }),
  );
  const read = (json, options) =>
    readResourceLink(Buffer.from(json), new AttachmentReader(options));
  const link = (path, underlyingMimeType) =>
    JSON.stringify({ uri: vscode.Uri.parse(`mcp-resource://server${path}`), underlyingMimeType });

  it('gives text as an attached file does, whether its URI is an object or a string', async () => {
    for (const json of [link('/notes'), '{"uri":"mcp-resource://server/notes"}']) {
      expect((await read(json)).text).to.equal('# /notes\n```\nHello\n```\n');
    }
  });

  it('gives an image by its declared type', async () => {
    expect((await read(link('/shot', 'image/png'))).image).to.deep.equal({
      mimeType: 'image/png',
      data: Buffer.from(PNG).toString('base64'),
    });
  });

  it('gives a note for what is missing, slow, a PDF or no link', async () => {
    const results = await Promise.all([
      read(link('/gone')),
      read(link('/slow'), { stallTimeoutMs: 1 }),
      read(link('/paper', 'application/pdf')),
      ...['{"uri":"no scheme"}', '{"uri":5}', '{'].map((json) => read(json)),
    ]);
    expect(results.map(({ text }) => text)).to.deep.equal([
      '[/gone is not shown: it does not exist.]',
      '[/slow is not shown: no answer came within 1 ms.]',
      '[/paper is not shown: it is a PDF, which cannot be sent to this model.]',
      ...Array(3).fill('[A linked resource is not shown: the link has no valid URI.]'),
    ]);
  });
});
