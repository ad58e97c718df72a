// Prints the rows of `storageWork.ts` as JSON: from the disk in Node, or with `host` from real VS Code.
import '../../src/testing/register';

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { host } from '../../src/testing';
import { launchVSCode } from '../e2e/vscode/launch';
import { measureStorage } from './storageWork';

async function inNode() {
  const folder = mkdtempSync(join(tmpdir(), 'ctm-bench-'));
  const context = { ...host.createContext(), globalStorageUri: vscode.Uri.file(folder) };
  return measureStorage(context).finally(() => rmSync(folder, { recursive: true, maxRetries: 5 }));
}

async function inHost() {
  const fixture = join(__dirname, '../e2e/vscode/storageFixture');
  const code = await launchVSCode({ fixture, example: false });
  return code.call('measure').finally(code.close);
}

(process.argv[2] === 'host' ? inHost() : inNode()).then((rows) =>
  console.log(JSON.stringify(rows)),
);
