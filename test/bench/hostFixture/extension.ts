// Times a piece of work in a real extension host.
import { serveCommands } from '../../e2e/vscode/commandPort';
import { runOnce } from '../runOnce';
import { WORK } from '../work';

const LOADERS = {
  original: () => require('@vscode/chat-extension-utils'),
  ours: () => require('../../../dist/src'),
};

export function activate() {
  let library;
  serveCommands({
    ready() {},
    load: (side) => void (library = LOADERS[side]()),
    measure: (name) => runOnce({ library }, WORK[name]),
  });
}
