// Measures one piece of work in new extension hosts of real VS Code, and prints JSON: a pair of
// results, the original's and ours, for each of so many tries.
import { join } from 'node:path';
import { launchVSCode } from '../e2e/vscode/launch';

/** The window is busy for a while after it has loaded. */
const SETTLE_MS = 8000;

async function measure(name, tries) {
  const code = await launchVSCode({ fixture: join(__dirname, 'hostFixture'), example: false });
  const inNewHost = async (side) => {
    await code.reload();
    await code.call('load', side);
    await code.page.waitForTimeout(SETTLE_MS);
    return code.call('measure', name);
  };
  try {
    const pairs = [];
    while (pairs.length < tries) pairs.push([await inNewHost('original'), await inNewHost('ours')]);
    return pairs;
  } finally {
    await code.close();
  }
}

const [name, tries] = process.argv.slice(2);
measure(name, Number(tries)).then((pairs) => console.log(JSON.stringify(pairs)));
