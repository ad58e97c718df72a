import { expect } from 'chai';
import { NOTEBOOK, NOTEBOOK_TEXT, PDF } from '../../support/documents';
import { LEGACY, SELF_EVIDENT } from '../../support/encodings';
import { useVSCode } from './session';

const EVIDENT = ['UTF-8 with one stray byte', 'A log with SOH separators', 'A log with one NUL']
  .concat(['Russian', 'Japanese'].map((script) => `${script} in UTF-16 LE with no mark`))
  .concat('Russian in UTF-32 LE')
  .map((name) => SELF_EVIDENT[name]);
const sample = (name) => LEGACY.find(({ encoding }) => encoding === name);
const fenced = (text) => `\`\`\`\n${text}\n\`\`\``;

describe('attachments in real VS Code', () => {
  const code = useVSCode({
    files: {
      ...Object.fromEntries(LEGACY.map(({ encoding, bytes }) => [`${encoding}.txt`, bytes])),
      ...Object.fromEntries(EVIDENT.map(([bytes], i) => [`evident${i}.txt`, bytes])),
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

  it('are read with no setting where the bytes leave no doubt', async () => {
    const text = await sent(...EVIDENT.map((_, i) => `evident${i}.txt`));
    for (const [, expected] of EVIDENT) expect(text).to.include(fenced(expected));
    expect(text).not.to.include('is a guess');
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

  it('are read in slices when they are large, and their lines counted exactly', async () => {
    await code.call('configure', 'files.encoding', 'gbk');
    const text = await sent('large.txt');
    const shown = text.split(sample('gbk').text).length - 1;
    expect(text)
      .to.include(`[… ${90_000 - shown} lines omitted`)
      .and.not.include('is a guess');
  });

  it('with no setting are read by a guess, and the model is told', async () => {
    for (const encoding of ['shiftjis', 'windows1251']) {
      expect(await sent(`${encoding}.txt`))
        .to.include(fenced(sample(encoding).text))
        .and.include('is a guess');
    }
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
