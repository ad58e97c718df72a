// The next prompt of a turn is the same from its live journal as from its record after JSON.
import { render } from '../../src/turn/actors/render';
import { createTurn } from '../../src/turn/Turn';
import { fromRecord, toRecord } from '../../src/turn/state/toRecord';
import { REAL_EFFECTS } from '../../src/turn/realEffects';
import { toChatResult } from '../../src/turn/result';
import { resumeIfChosen } from '../../src/turn/pause/resume';
import { runChart } from '../../src/turn/runChart';
import { mustEqual } from './must';
import { Stage } from './Stage';

export function checkStored(plan) {
  const finished = [];
  // As the entry point does it, which gives no journal away.
  const send = (request, { history }, options, token) => {
    const input = { request, history, options, effects: REAL_EFFECTS, canPause: true };
    const running = runChart(resumeIfChosen(input), token);
    const result = running.then((one) => (finished.push(one), toChatResult(one)));
    return {
      result,
      stream: {
        [Symbol.asyncIterator]: () => ({ next: () => result.then(() => ({ done: true })) }),
      },
    };
  };
  return new Stage(plan, send).play(async () => {
    for (const one of finished.splice(0)) await compare(one);
  });
}

async function compare({ turn, record }) {
  const json = JSON.parse(JSON.stringify(record));
  mustEqual(
    toRecord({ ...fromRecord(json), dropped: json.dropped }, json.outcome, json.limit),
    json,
    'A record comes back whole from its state',
  );
  // These two are the checkpoint's to keep, and reasoning is never stored.
  const { toForce, hasCut } = turn.store.state;
  turn.live.thinking.clear();
  const live = goingOn(turn, turn.store.state);
  for (const [id, returned] of turn.live.returned) live.live.returned.set(id, returned);
  const stored = goingOn(turn, { ...fromRecord(json), toForce, hasCut });
  mustEqual(await nextPrompt(stored), await nextPrompt(live), 'A record gives the same prompt');
  mustEqual(told(stored), told(turn), 'A record tells the same rounds');
}

function goingOn({ input, models }, state) {
  const turn = createTurn({
    ...input,
    resumed: { state, progress: {}, earlier: { paused: {} } },
    dropped: undefined,
  });
  turn.models.current = models.current;
  return turn;
}

const told = ({ live, store: { state } }) =>
  live.getPromptRounds(state).map(({ text, calls, feedback }) => ({
    text,
    feedback,
    calls: calls.map(({ returned: _, ...call }) => call),
  }));

async function nextPrompt(turn) {
  try {
    await render(turn, { last: false, canRetry: true });
  } catch (error) {
    if (error.fault?.kind === 'tooLong') return error.message;
    throw error;
  }
  return {
    messages: turn.live.rendered.prompt.messages(),
    tools: turn.live.rendered.tools,
  };
}
