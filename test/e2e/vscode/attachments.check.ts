import { expect } from 'chai';
import { writeFileSync } from 'node:fs';
import { NOTEBOOK, NOTEBOOK_TEXT, PDF } from '../../support/documents';
import { LEGACY } from '../../support/encodings';
import { useVSCode } from './session';

const sample = (name) => LEGACY.find(({ encoding }) => encoding === name);
const fenced = (text) => `\`\`\`\n${text}\n\`\`\``;

describe('attachments in real VS Code', () => {
  const code = useVSCode({
    files: {
      ...Object.fromEntries(LEGACY.map(({ encoding, bytes }) => [`${encoding}.txt`, bytes])),
      'legacy.txt': sample('windows1251').bytes,
      'wide.txt': Buffer.from('\ufeffПривет', 'utf16le'),
      'data.bin': Buffer.from([1, 0, 0, 2, 255]),
      'changing.txt': 'Before',
      'guessed.txt': sample('shiftjis').bytes,
      'run.bat': sample('cp850').bytes,
      'large.txt': Buffer.concat(Array(90_000).fill(Buffer.from([...sample('gbk').bytes, 13, 10]))),
      'sales.ipynb': NOTEBOOK,
      'page.pdf': PDF,
    },
  });

  /** What the model is sent for these files. */
  async function sent(...files) {
    await code.call('run', 'workbench.action.chat.newChat');
    await code.call('script', ['Ok']);
    await code.call('ask', '@fixture Look', files);
    const { requests, problems } = await code.call('seen');
    expect(problems).to.deep.equal([]);
    return requests[0].filter((line) => line.includes('<attachment>')).join('\n');
  }
  afterEach(() => code.call('configure', 'files.encoding', 'utf8'));

  it('are read as the editor shows them, and are a note where it refuses to', async () => {
    expect(await sent('wide.txt', 'legacy.txt', 'data.bin'))
      .to.include(fenced('Привет'))
      .and.include(fenced(new TextDecoder().decode(sample('windows1251').bytes)))
      .and.include('data.bin is not shown: it is a binary file.]');
    expect(await code.page.locator('.tabs-container .tab').count()).to.equal(0);
  });

  it('have the new text just after a change on disk', async () => {
    expect(await sent('changing.txt')).to.include(fenced('Before'));
    writeFileSync(code.inWorkspace('changing.txt'), 'After');
    expect(await sent('changing.txt')).to.include(fenced('After'));
  });

  it('are read as files.encoding says', async () => {
    for (const { encoding, text } of LEGACY) {
      await code.call('configure', 'files.encoding', encoding);
      expect(await sent(`${encoding}.txt`)).to.include(`${encoding}.txt\n${fenced(text)}`);
    }
  });

  it("are read as their language's files.encoding says", async () => {
    await code.call('configure', 'files.encoding', 'cp850', 'bat');
    expect(await sent('run.bat')).to.include(`run.bat\n${fenced(sample('cp850').text)}`);
  });

  it('have their lines counted exactly when they are large', async () => {
    await code.call('configure', 'files.encoding', 'gbk');
    const text = await sent('large.txt');
    const shown = text.split(sample('gbk').text).length - 1;
    expect(text).to.include(`[… ${90_000 - shown} lines omitted`);
  });

  it("are read by VS Code's guess if files.autoGuessEncoding is on", async () => {
    await code.call('configure', 'files.autoGuessEncoding', true);
    const text = await sent('guessed.txt');
    await code.call('configure', 'files.autoGuessEncoding', false);
    expect(text).to.include(fenced(sample('shiftjis').text));
  });

  it("show a notebook's cells, also with unsaved edits", async () => {
    expect(await sent('sales.ipynb')).to.include(NOTEBOOK_TEXT);
    await code.call('editNotebook', 'sales.ipynb', 2, 'total = 42\n');
    expect(await sent('sales.ipynb')).to.include(
      NOTEBOOK_TEXT.replace('print(total)', 'total = 42\nprint(total)'),
    );
  });

  it('say so if a PDF cannot go to the model', async () => {
    expect(await sent('page.pdf')).to.include('it is a PDF, which cannot be sent to this model');
  });
});
