import { CASES } from '../../integration/conformance/cases';
import { useVSCode } from './session';

describe('in real VS Code', () => {
  const code = useVSCode({ files: { 'a.txt': '' } });
  for (const name of Object.keys(CASES)) it(name, () => code.call('conform', name));
});
