import vscode = require('vscode');
import type { Turn } from './Turn';
import { didYouMean, warnOnce } from '../util/warnings';
import { listToolNames } from '../tools/innerTools';

/** A slip in the name of a tool that needs approval would let the real one run unasked. */
export function checkApprovedNames(turn: Turn): void {
  const { states = [] } = turn.options;
  const own = states.filter(
    (state) => Array.isArray(state.approves) && !turn.input.parent?.states.has(state.name),
  );
  if (!own.length) return;
  const names = listToolNames(turn.tools.current.tools);
  const known = new Set([...names, ...vscode.lm.tools.map(({ name }) => name)]);
  for (const { name: state, approves } of own) {
    for (const name of approves as string[]) {
      if (known.has(name)) continue;
      const note = `The state "${state}" approves "${name}", but no tool has that name.${didYouMean(String(name), names)}`;
      turn.store.note(note);
      warnOnce(note);
    }
  }
}
