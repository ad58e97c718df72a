// The record of any turn replays with no difference.
import { PROCESS_REPAIRS } from '../../src/providers/RepairMemory';
import { replayTurn } from '../../src/testing';
import { must } from './must';
import { allRecords } from './rules';
import { Stage } from './Stage';

export const checkReplaying = (plan) =>
  new Stage({ ...plan, options: { ...plan.options, maxRecordBytes: Infinity } }).play(replay);

async function replay(log, stage) {
  // A record doesn't hold the repairs that its turn took over from an earlier or inner one.
  PROCESS_REPAIRS.clear();
  const inner = log.record ? allRecords(log.record).slice(1) : [];
  if (log.plan.headless || inner.some(({ faults }) => faults?.some(({ repair }) => repair))) return;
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
