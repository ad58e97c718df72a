// A turn that pauses anywhere, and goes on from JSON, does what one that never paused does.
import { Dice } from './Dice';
import { mustEqual } from './must';
import { ANCHORS, planOf } from './plans';
import { checkTurn } from './rules';
import { Stage } from './Stage';

const ROOMY = { window: 100_000_000 };

/** A conversation with states that only pause, and without what a pause is known to change. */
export function pausingPlanOf(seed) {
  const dice = new Dice(~seed);
  // Reasoning is never stored, closed rounds may shrink, and a pause shifts the moments for Stop.
  const gone = ['thinking', 'unsignedAsText', 'maxRecordBytes', 'stopAt', 'headless'];
  // A full window is fitted anew after a pause, and other text may then give way.
  const isTight = dice.oneIn(4);
  if (!isTight) gone.push('window', 'maxInputTokens', 'grows', 'quote');
  const plan = JSON.parse(
    JSON.stringify(planOf(seed), (key, value) => (gone.includes(key) ? undefined : value)),
  );
  for (let count = dice.int(1, 3); count > 0; count--) {
    const before = dice.pick(...ANCHORS, 'failed');
    // Results that a redacting state has yet to see would be withheld.
    const index = before === 'rerender' ? Infinity : dice.int(0, plan.states.length);
    plan.states.splice(index, 0, { ready: 'pause', before, every: dice.pick(1, 1, 2) });
  }
  // An estimate is the better the more of a prompt has been counted, and a budget would notice.
  for (const model of plan.models) Object.assign(model, { reportsUsage: true }, isTight || ROOMY);
  plan.turns.push({ question: 'What happened?' });
  return { ...plan, isTight };
}

export async function checkPausing(plan) {
  // A handler that rejects loses its record, but not those of the pieces before a pause.
  const options = { ...plan.options, errorMode: 'result' };
  const play = (pauses, check) => new Stage({ ...plan, options, pauses }).play(check);
  const paused = await play(true, checkTurn);
  if (plan.isTight) return paused;
  const straight = await play(false, undefined);
  for (const [index, expected] of straight.logs.entries()) {
    const actual = paused.logs[index];
    mustEqual(requestsOf(actual), requestsOf(expected), 'A pause changes no request');
    mustEqual(runsOf(actual), runsOf(expected), 'A pause changes no run of a tool');
    mustEqual(endOf(actual), endOf(expected), 'A pause changes no outcome');
    // Of a turn with no response, later ones are told what the user saw, and a pause changes that.
    if (!expected.record.rounds.length) break;
  }
  return paused;
}

/**
 * Ids are compared by where they recur. One that had to be made unique can hold its turn's place in
 * the history, to which each pause adds two entries.
 */
function requestsOf({ requests }) {
  const seen = [];
  const nth = (id) => (seen.includes(id) ? seen.indexOf(id) : seen.push(id) - 1);
  return requests.map(({ model, request: { lines, messages, options } }) => ({
    model,
    ids: messages.flatMap(({ content }) => content.flatMap((part) => part.callId ?? [])).map(nth),
    lines: lines.map((line) => line.replace(/(?<="id":")[^"]+/g, nth)),
    options,
  }));
}

const runsOf = ({ runs }) => runs.map(({ name, input }) => ({ name, input }));
const endOf = ({ record }) => [record?.outcome, record?.limit, record?.error];
