import { ANSWERS, CASES } from '../../integration/conformance/cases';
import { useVSCode } from './session';

describe('in real VS Code', () => {
  const code = useVSCode({ files: { 'a.txt': '' } });

  async function answerDialogs(answers = []) {
    for (const accepts of answers) {
      const name = accepts ? 'Yes' : 'Cancel';
      await code.page.locator('.monaco-dialog-box').getByRole('button', { name }).click();
    }
  }

  for (const name of Object.keys(CASES)) {
    it(name, () => Promise.all([code.call('conform', name), answerDialogs(ANSWERS[name])]));
  }
});
