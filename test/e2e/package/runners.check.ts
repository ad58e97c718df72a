import { expect } from 'chai';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { devDependencies } from '../../../package.json';
import { pack, run } from './run';

const REGISTER = 'chat-turn-machine/testing/register';
const SPEC = 'participant.spec.mjs';
const VITEST = 'node_modules/vitest/vitest.mjs run --reporter tap-flat';

describe("an author's ES modules, tested with the packed stand-in", () => {
  let project;

  before(() => {
    project = mkdtempSync(join(tmpdir(), 'ctm-runners-'));
    const { mocha, vitest } = devDependencies;
    const dependencies = { 'chat-turn-machine': `file:${pack().tarball}`, mocha, vitest };
    writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, dependencies }));
    run(project, 'npm', 'install', '--prefer-offline', '--no-audit');
    cpSync(join(__dirname, 'runners'), project, { recursive: true });
  });
  after(() => rmSync(project, { recursive: true, force: true }));

  for (const [runner, words] of Object.entries({
    vitest: VITEST,
    'vitest in threads': `${VITEST} --pool threads`,
    mocha: `node_modules/mocha/bin/mocha.js --reporter tap --require ${REGISTER} ${SPEC}`,
    'node --import': `--import ${REGISTER} --test --test-reporter tap ${SPEC}`,
    'node --require': `--require ${REGISTER} --test --test-reporter tap ${SPEC}`,
  })) {
    it(`pass under ${runner}`, () => {
      const report = run(project, process.execPath, ...words.split(' '));
      expect(report.match(/^(not )?ok\b/gm), report).to.deep.equal(['ok', 'ok']);
    });
  }
});
