// No damage to what a chat has stored makes a reader or a turn throw, or a waiting call run wrongly.
import { getFollowups, getTurnRecord } from '../../src';
import { replayTurn } from '../../src/testing';
import { Dice } from './Dice';
import { must, mustEqual } from './must';
import { planOf } from './plans';
import { Stage } from './Stage';
import { NEEDS_APPROVAL } from './tools';

const JUNK = [
  ...[null, true, false, 0, -1, 1, 2, 1.5, 1e9, -1e9, '', 'x', '{', 'null', '[]', '\ud83d'],
  ...[
    '__proto__',
    'constructor',
    'ok',
    'skipped',
    'window',
    'noImages',
    'fs.write',
    'approveTools',
  ],
  ...['{"serial":1,"forged":true}', [], [null], ['x'], {}, { length: 1 }],
];

/** A conversation that ends on questions about writes, and the damage done before each answer. */
export function damagedPlanOf(seed) {
  const dice = new Dice(~seed);
  const plan = planOf(seed);
  const write = (serial) => ({ serial, name: 'fs_write', input: { text: 'x'.repeat(300) } });
  const replies = [
    { calls: [write(9001), { serial: 9002, name: 'read', does: 'image', input: { count: '4' } }] },
    { calls: [write(9003), write(9004)] },
  ];
  const states = plan.states.filter(({ ready }) => ready && ready !== 'approveTools');
  return {
    ...plan,
    models: [{ ...plan.models[0], window: Math.max(1500, plan.models[0].window) }, plan.models[1]],
    options: { ...plan.options, maxRounds: 6, errorMode: 'result' },
    states: [...states, { ready: 'approveTools', ask: 'chat' }],
    turns: [...plan.turns, { replies }, {}],
    damage: dice.list(1, 4, () => ({
      when: dice.int(1, 4),
      entry: dice.pick(0, 0, 0, 1, 1, 2, 3),
      serial: dice.int(0, 2 ** 30),
    })),
  };
}

function* placesIn(holder) {
  for (const key of Object.keys(holder)) {
    yield [holder, key];
    // Transitions are many and alike, and would draw most of the damage.
    const isSampled = key === 'transitions' && holder[key]?.length > 2;
    if (isSampled) yield* [...placesIn([holder[key][0]]), [holder[key], 0], [holder[key], 1]];
    else if (holder[key] && typeof holder[key] === 'object') yield* placesIn(holder[key]);
  }
}

/** Most damage keeps the type, or the reader would refuse nearly every record. */
function harm(metadata, dice) {
  const [holder, key] = dice.pick(...placesIn(metadata));
  const value = holder[key];
  const junk = JUNK.filter((one) => dice.oneIn(8) || typeof one === typeof value);
  if (dice.oneIn(5)) {
    if (Array.isArray(holder)) holder.splice(Number(key), 1);
    else delete holder[key];
  } else if (Array.isArray(value) && dice.oneIn(2)) {
    holder[key] = dice.pick(value.toReversed(), [...value, ...structuredClone(value)]);
  } else if (typeof value === 'string' && dice.oneIn(2)) {
    const at = dice.int(0, value.length);
    holder[key] = value.slice(0, at) + dice.pick('', `y${value.slice(at + 1)}`);
  } else holder[key] = structuredClone(dice.pick(...junk, null));
}

export async function checkDamage(plan) {
  const stage = new Stage(plan);
  const { chat } = stage;
  const { send } = chat;
  const damaged = new Set();
  let sends = 0;
  chat.send = (...args) => {
    if (stage.logs.length >= plan.turns.length - 1) sends++;
    for (const { when = 1, entry = 0, serial } of plan.damage ?? []) {
      const result = chat.history.at(-1 - 2 * entry)?.result;
      if (sends !== when || !result?.metadata?.turnRecord) continue;
      // The log keeps the record as it was.
      result.metadata = structuredClone(result.metadata);
      harm(result.metadata, new Dice(serial));
      damaged.add(result);
    }
    return send(...args);
  };

  return stage.play(async (log) => {
    for (const { error, record } of log.pieces) {
      must(log.plan.headless || (record && !error), 'A turn survives damage', error?.stack);
      must(
        !/TypeError|undefined|is not a|Unexpected|Invalid (array|count)/.test(record?.error ?? ''),
        'No turn fails of damage',
        record?.error,
      );
      if (record?.resumed && damaged.size) log.reached.add('a turn resumes in spite of damage');
      if (`${record?.notes}`.includes('did not go on')) log.reached.add('a turn does not resume');
    }
    for (const { problems } of stage.models) {
      must(!problems.length, 'No request is invalid', problems);
    }
    const serials = log.runs.map(({ input }) => input.serial);
    must(new Set(serials).size === serials.length, 'No call runs twice', serials);
    for (const { name, input, wasApproved } of log.runs) {
      must(name !== NEEDS_APPROVAL || wasApproved, 'No call runs unasked', input);
      if (!(input.serial < 9000)) {
        const { name: asked, input: shown } = log.calls.get(input.serial) ?? {};
        must(asked?.replace('_', '.') === name, 'The tool that was shown runs', name);
        if (name === NEEDS_APPROVAL) {
          mustEqual(input, { serial: input.serial, ...shown }, 'The input that was shown runs');
        }
      }
    }
    for (const result of damaged) await readEveryWay(result, stage);
    damaged.clear();
  });
}

async function readEveryWay(result, stage) {
  for (const { prompt } of getFollowups(result)) {
    must(typeof prompt === 'string', 'A follow-up is text');
  }
  const record = getTurnRecord(result);
  if (!record || record.resumed) return;
  stage.log.moments = Infinity;
  await stage.wait(replayTurn(record, stage.options()));
}
