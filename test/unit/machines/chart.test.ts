import { expect } from 'chai';
import { getShortestPaths } from 'xstate/graph';
import { createChart } from '../../../machines/chart';
import { approveTools, createTurnMachine, defineState, reviewAnswer } from '../../../src';

/** Every state that can be reached from a snapshot, by every way that an actor can end. */
function reachable(machine, fromState) {
  const events = ({ value }) => [
    { type: 'cancel' },
    { type: 'xstate.after.retryDelay.turn.backoff' },
    ...[{}, { calls: 1 }, { goto: 'rerender' }, { end: true }, { ask: true }, { pause: true }].map(
      (output) => ({
        type: `xstate.done.actor.${value}`,
        output,
      }),
    ),
    ...[{ retryable: true }, { repairable: true }, {}].map((error) => ({
      type: `xstate.error.actor.${value}`,
      error,
    })),
  ];
  const input = { maxRounds: 2, retries: 1 };
  // These events let `$ask` lead to `invokeTools` from anywhere, and so past the limit of rounds.
  const serializeState = ({ value, context }) =>
    JSON.stringify([value, { ...context, rounds: Math.min(context.rounds, input.maxRounds) }]);
  const paths = getShortestPaths(machine, { events, input, fromState, serializeState });
  return paths.map(({ state }) => state);
}

const state = (fields) => ({ name: 'mine', before: 'done', run() {}, ...fields });

describe('the chart', () => {
  for (const [name, states] of [
    ['by itself', []],
    ['with custom states', [approveTools(), reviewAnswer({ review: () => undefined })]],
  ]) {
    it(`reaches every state, and each can end cancelled and failed, ${name}`, () => {
      const machine = createTurnMachine({ states });
      const snapshots = reachable(machine);
      // Only a request that goes on with an earlier turn starts in `$resume`.
      snapshots.push(
        ...reachable(createChart(states, true)).filter(({ value }) => value[0] === '$'),
      );
      expect([...new Set(snapshots.map(({ value }) => value))]).to.have.members(
        Object.keys(machine.states),
      );
      for (const snapshot of snapshots.filter(({ status }) => status === 'active')) {
        const ends = reachable(machine, snapshot).map(({ value }) => value);
        expect(ends, snapshot.value).to.include.members(['cancelled', 'failed', 'done']);
      }
    });
  }

  it('is flat, and has the states of the design', () => {
    const { states } = createTurnMachine();
    expect(Object.keys(states).join(' ')).to.equal(
      'render request stream invokeTools rerender $rebuild backoff $ask $resume $paused done failed cancelled',
    );
    expect(Object.values(states).flatMap((node) => Object.keys(node.states))).to.deep.equal([]);
  });

  for (const [what, states, message] of [
    ['an unknown anchor', [state({ before: 'stream' })], /"mine".*"before" is "stream"/],
    ['a name with a dot', [state({ name: 'a.b' })], /"a.b".*name must/],
    ['an empty name', [state({ name: '' })], /name must/],
    ['a built-in name', [state({ name: 'render' })], /reserved/],
    ['the name of an object method', [state({ name: 'constructor' })], /reserved/],
    ['a duplicate name', [state(), state()], /two states have this name/],
    ['a redirect to itself', [state({ redirects: ['mine'] })], /could hang/],
    ['a redirect to its own anchor', [state({ redirects: ['done'] })], /could hang/],
    ['an unknown redirect', [state({ redirects: ['failed'] })], /"redirects" holds "failed"/],
    ['a state with no body', [state({ run: undefined })], /"run" must be/],
    ['a "when" that is no function', [state({ when: true })], /"when" must be/],
    ['rewriting in the wrong place', [state({ rewritesResults: true })], /before "rerender"/],
    ['something that is no state', [null], /"states" must be an array of states/],
  ]) {
    it(`refuses ${what} when it is built`, () => {
      expect(() => createTurnMachine({ states })).to.throw(TypeError, message);
    });
  }

  it('refuses a bad state as soon as it is defined', () => {
    expect(() => defineState(state({ before: 'nowhere' }))).to.throw(/must be one of render/);
  });
});
