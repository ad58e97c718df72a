import { expect } from 'chai';
import { chartEdges } from '../../machines/transitions';

/** Asserts that a record's transitions are a path of the chart, from its start to a final state. */
export function expectPathOf(machine, { transitions }) {
  const edges = new Set(chartEdges(machine).map(({ from, to, event }) => `${from} ${to} ${event}`));
  expect(transitions[0]).to.include({ from: null, to: machine.config.initial });
  transitions.slice(1).forEach(({ from, to, event, at }, index) => {
    expect(from).to.equal(transitions[index].to);
    expect(at).to.be.at.least(transitions[index].at);
    expect(edges.has(`${from} ${to} ${event}`), `${from} → ${to} on ${event}`).to.equal(true);
  });
  expect(machine.states[transitions.at(-1).to].type).to.equal('final');
}
