// Makes `require('vscode')` return the stand-in. Load it before anything that imports `vscode`.
import Module from 'node:module';
import * as standIn from './vscode';
import { explainMissing } from './vscode/missing';

const loader = Module as unknown as { _load(request: string, ...rest: unknown[]): unknown };
const load = loader._load;

// A plain object, so that a test can replace a part of the API on `require('vscode')`. With
// `__esModule`, an `import * as` that tsc compiled sees that object itself, and not a copy.
const vscode = Object.defineProperty({ ...standIn }, '__esModule', { value: true });
explainMissing(vscode);

loader._load = function (request, ...rest) {
  return request === 'vscode' ? vscode : load.call(this, request, ...rest);
};
