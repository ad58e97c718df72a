// The record of any turn replays with no difference.
import { replayTurn } from '../../src/testing';
import { must } from './must';
import { Stage } from './Stage';

export const checkReplaying = (plan) =>
  new Stage({ ...plan, options: { ...plan.options, maxRecordBytes: Infinity } }).play(replay);

async function replay(log, stage) {
  if (log.plan.headless) return;
  // The user answers dialogs as before, and doesn't press Stop.
  log.moments = Infinity;
  const work = [log.requests.length, log.runs.length];
  for (const { record, prompt, options, history } of log.pieces) {
    if (!record) continue;
    const replaying = replayTurn(record, stage.options(), { ...options, prompt, history });
    const { difference } = await stage.wait(replaying);
    must(!difference, 'A replay finds no difference', difference?.message);
  }
  must(`${work}` === `${[log.requests.length, log.runs.length]}`, 'A replay asks and runs nothing');
}
