// Which calls ran, and how a model is told so. "Not run" is said only of a call that never started.
import type { CallEnd, RecordedCall, RunStatus, TurnRecord } from './format';

export const UNFINISHED =
  'The call did not finish, so it has no result. It may have run, in whole or in part.';

/** A record never learns what became of a waiting call. Later turns ask the approval ledger. */
export const WAITING: CallEnd = {
  status: 'waiting',
  result: "The call waited for the user's answer. It has no result, and may have run since.",
};

/** How a call ends that is known not to have started this time. */
export const toSkipped = ({ earlierRuns }: Pick<RecordedCall, 'earlierRuns'>): CallEnd => ({
  status: 'skipped',
  result: earlierRuns ? 'It has no result.' : 'The call was not run.',
});

export const toRunStatus = (status: RecordedCall['status']): RunStatus =>
  status === 'ok' || status === 'error' ? status : 'unknown';

/** Every run of a call, the earliest first. */
export const getRuns = ({ earlierRuns = [], duration, status }: RecordedCall): RunStatus[] =>
  duration === undefined && status !== 'unknown'
    ? earlierRuns
    : [...earlierRuns, toRunStatus(status)];

/** A result that starts by saying that the same call has run before. */
export function withEarlierRuns(result: string, runs: readonly RunStatus[]): string {
  const ended = runs.filter((run) => run !== 'unknown');
  const times = ended.length === 1 ? 'once' : `${ended.length} times`;
  const failed = ended.at(-1) === 'error' ? ', and failed' : '';
  const known = ended.length ? `has already run ${times}${failed}` : 'may have run already';
  const more = ended.length && runs.includes('unknown') ? ', and may have run again' : '';
  return `This call ${known}${more}. This time: ${result}`;
}

/** The names of the tools that a turn and its sub-agents started, by how that ended. */
export function listRuns(record: Pick<TurnRecord, 'rounds'>): Record<RunStatus, Set<string>> {
  const names = { ok: new Set<string>(), error: new Set<string>(), unknown: new Set<string>() };
  const add = ({ rounds }: typeof record): void => {
    for (const call of rounds.flatMap(({ calls }) => calls)) {
      for (const run of getRuns(call)) names[run].add(call.name);
      if (call.record) add(call.record);
    }
  };
  add(record);
  return names;
}

/** Tells a model which calls of a turn ran. It is empty if none did. */
export function describeRuns(record: Pick<TurnRecord, 'rounds'>): string {
  const { ok, error, unknown } = listRuns(record);
  const say = (label: string, names: Set<string>): string[] =>
    names.size ? [`${label}: ${[...names].join(', ')}.`] : [];
  return [
    ...say('Before that, these calls ran', ok),
    ...say('These calls ran and failed', error),
    ...say('These calls may have run', unknown),
  ].join(' ');
}
