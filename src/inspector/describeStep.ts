// What the page shows for one step of a turn. A damaged record may hold any number as a step.
import { isFinal, RENDERING } from '../../machines/context';
import { getRepair } from '../providers/repairs';
import { getDecisionEntries, type RecordedFault, type TurnRecord } from '../record/format';
import { compact } from '../util/collections';
import { toJson } from '../util/json';
import { describeTransition } from './flow';
import { facts, number, plural, preview, usageText } from './format';
import type { Field, PageCall, PageStep } from './protocol';
import type { TracedTurn } from './TracedTurn';

type Turn = TracedTurn & { calls: PageCall[]; inners: TracedTurn[] };
type Content = Partial<PageStep>;

export function describeStep(turn: Turn, step: number): PageStep {
  const { record } = turn;
  const { from, to, at, guard, event } = record.transitions[step]!;
  const next = record.transitions[step + 1];
  // The wait for the next request is no time that the turn took.
  const end = next ? next.from !== null && next.at : turn.running && Date.now();
  const resumed = turn.resumptions?.find((one) => one.step === step) ?? (!step && record.resumed);
  const content = describeContent(turn, step);
  // What went wrong in the step before explains a wait, a repair or a fallback.
  const near = (record.faults ?? []).filter(
    (fault) => fault.step === step || fault.step === step - 1 || (isFinal(to) && !next),
  );
  return {
    ...content,
    state: to,
    reason: describeTransition(record.transitions[step]!, step),
    ms: end ? Math.max(0, end - at) : undefined,
    gist: preview(content.gist ?? ''),
    marks: compact(
      guard === 'canRepair' && 'repair',
      event === 'timeUp' && 'time limit',
      from === null && resumed && 'resumed',
      ...(content.marks ?? []),
    ),
    faults: near.map((fault) => describeFault(record, fault)),
    links: turn.inners
      .filter(({ outer }) => outer!.step === step && !outer!.call)
      .map(({ id }) => ({ text: 'Open the turn that this step ran →', turn: id })),
    fields: resumed ? [['The turn goes on here, with the choice', resumed.choice]] : content.fields,
  };
}

function describeContent(turn: Turn, step: number): Content {
  const { to } = turn.record.transitions[step]!;
  if (to === 'request' || RENDERING.includes(to)) return describeSending(turn, step);
  if (to === 'stream') return describeResponse(turn, step);
  if (to === 'invokeTools') return describeCalls(turn, step);
  if (to === 'backoff') return { notes: ['The request is sent again after this wait.'] };
  if (to === '$ask' || to === '$paused') return describeWait(turn, step);
  return isFinal(to) ? describeEnd(turn, step) : describeDecisions(turn, step);
}

function describeSending({ record, requests, isRedacted, outer }: Turn, step: number): Content {
  const { transitions } = record;
  const sent = transitions.findIndex(({ to }, i) => i >= step && to === 'request');
  // A prompt that was rendered again before it was sent is not the one that this step built.
  const isReplaced = transitions.slice(step + 1, sent).some(({ to }) => RENDERING.includes(to));
  const request = isReplaced ? undefined : requests?.find((one) => one.step === sent)?.step;
  const lack =
    ((sent < 0 || isReplaced) && 'This prompt was not sent.') ||
    (isRedacted && 'The prompt is hidden, as the outer turn redacts.') ||
    (outer && !outer.call && "The trace does not keep the prompt of a state's question.") ||
    'A record does not hold the prompt. Only the live trace of the window that sent it does.';
  const answer =
    sent === step ? (faultAt(record, step) ?? responseAt(record, step + 1)) : undefined;
  const notes = compact(answer && describeUsage(answer), request === undefined && lack);
  return { gist: answer?.model, notes, request };
}

function describeResponse(turn: Turn, step: number): Content {
  const response = responseAt(turn.record, step);
  const { text, goesOn, hasCalls } = response;
  const calls = hasCalls ? callsAt(turn.record, step) : [];
  return {
    gist: text || (hasCalls ? plural(calls.length, 'call') : ''),
    notes: compact(describeUsage(response), !text && !hasCalls && 'No text and no calls.'),
    fields: text ? [[goesOn ? 'Text, going on after the break' : 'Text', text]] : [],
    calls,
  };
}

function describeCalls(turn: Turn, step: number): Content {
  const calls = callsAt(turn.record, step);
  const all = calls.map((index) => turn.calls[index]!);
  const isOneTool = all.every(({ name }) => name === all[0]!.name);
  const marks = all.flatMap(({ name, marks }) =>
    marks.filter((mark) => mark !== 'ok').map((mark) => (isOneTool ? mark : `${name}: ${mark}`)),
  );
  return { gist: all.map(({ name }) => name).join(', '), marks: [...new Set(marks)], calls };
}

/** A person is asked: at once in `$ask`, or by ending the response in `$paused`. */
function describeWait({ record, resumptions, calls: all }: Turn, step: number): Content {
  const isLast = step === record.transitions.length - 1;
  const question =
    resumptions?.find((one) => one.step === step + 1)?.question ??
    (isLast && record.outcome === 'paused' && record.rounds.at(-1)?.text);
  const { pause = [] } = record.decisions?.findLast((one) => one.step === step - 1) ?? {};
  const calls = waitingCallsAt(record, step);
  return {
    gist: calls.map((index) => all[index]!.name).join(', '),
    marks: [isLast ? 'waits for a person' : 'asked a person'],
    calls,
    details: compact<Field>(
      question && ['The question', question],
      pause.length && ['Choices', pause.join(', ')],
    ),
  };
}

function describeDecisions({ record, calls }: Turn, step: number): Content {
  const decisions = record.decisions?.filter((one) => one.step === step) ?? [];
  const decides = (kind: 'model' | 'pause' | 'summary') => decisions.some((one) => one[kind]);
  const latest = record.decisions?.findLast(({ summary }) => summary);
  const summary = latest?.step === step ? record.summary?.text : undefined;
  const entries = decisions.flatMap(getDecisionEntries);
  const details = entries.map(([kind, value]): Field => {
    if (kind === 'summary') return [kind, summary ?? 'Replaced by a later one.'];
    const texts = [value].flat().map((one) => (typeof one === 'string' ? one : toJson(one)));
    return [kind, texts.join(', ') || '(none)'];
  });
  const message = record.rounds.find((round) => round.step === step && !round.carried)?.text;
  const named = new Set(entries.flatMap(([, value]) => value));
  return {
    gist:
      decisions.findLast(({ model }) => model)?.model ?? entries.map(([kind]) => kind).join(', '),
    marks: compact(
      decides('summary') && 'summary',
      decides('model') && (faultAt(record, step - 1) ? 'fallback' : 'model'),
    ),
    calls: decides('pause')
      ? waitingCallsAt(record, step)
      : callsAt(record, step).filter((index) => named.has(calls[index]!.id)),
    details: compact<Field>(message && ['Its message', message], ...details),
  };
}

function describeEnd({ record, requests }: Turn, step: number): Content {
  const { transitions, rounds, error, limit, summary, found, notes = [] } = record;
  if (step < transitions.length - 1) return { notes: ['The turn ended here, and went on later.'] };
  const text = rounds.at(-1)?.text;
  return {
    notes: compact(
      limit && `The turn reached its limit of ${limit === 'ms' ? 'time' : limit}.`,
      ...notes,
    ),
    fields: compact<Field>(
      error && ['Error', error],
      text && ['Last text', text],
      summary && ['Summary of earlier turns', summary.text],
      found && ['Tools found in this chat', found.join(', ')],
    ),
    request: requests?.at(-1)?.step,
  };
}

function describeFault(record: TurnRecord, fault: RecordedFault): PageStep['faults'][number] {
  const { step, kind, model, message, repair, window, written } = fault;
  const known = getRepair(repair);
  const how = known ? `requests ${known.description}` : repair;
  const next = record.transitions[step + 1];
  const sequel = facts(
    written && responseAt(record, step).text && `Broke off after ${plural(written, 'character')}`,
    how && `Repair: ${how}${window ? ` of ${number(window)} tokens` : ''}`,
    next && (next.to === 'backoff' ? 'Retried' : `Went on to ${next.to}`),
  );
  return { step, kind, model, message, sequel };
}

const describeUsage = ({ model, usage }: Partial<RecordedFault>): string | undefined =>
  usage && `Usage${model ? ` of ${model}` : ''}: ${usageText(usage)}`;

const faultAt = ({ faults }: TurnRecord, step: number): RecordedFault | undefined =>
  faults?.find((fault) => fault.step === step);

/** The calls of the latest round that has any, by their indexes among all calls of the turn. */
function callsAt({ rounds }: TurnRecord, step: number): number[] {
  const latest = rounds.findLastIndex((round) => round.step <= step && round.calls.length);
  const before = rounds.slice(0, latest).reduce((sum, { calls }) => sum + calls.length, 0);
  return rounds[latest]?.calls.map((_, index) => before + index) ?? [];
}

/** None once the model has been sent their results. */
function waitingCallsAt(record: TurnRecord, step: number): number[] {
  const round = record.rounds.findLast((one) => one.step <= step && one.calls.length);
  const since = record.transitions.slice(round?.step, step);
  return since.some(({ to }) => to === 'rerender') ? [] : callsAt(record, step);
}

/** What one `stream` step received. A response that broke off and went on is one round. */
function responseAt(record: TurnRecord, step: number) {
  const { transitions, rounds, faults = [] } = record;
  const fault = faultAt(record, step);
  const latest = rounds.findLast((one) => one.step <= step && !one.carried);
  const wasComplete = ({ to }: { to: string }, at: number): boolean =>
    to === 'stream' && at >= latest!.step && at < step && !faultAt(record, at);
  const isOwn =
    latest && transitions[latest.step]?.to === 'stream' && !transitions.some(wasComplete);
  const round = isOwn ? latest : undefined;
  const broken = faults.findLast(
    (one) => one.step >= (round?.step ?? step) && one.step < step && one.written,
  );
  const { model, usage } = fault ?? round ?? {};
  return {
    model,
    usage,
    text: round?.text.slice(broken?.written, fault && (fault.written ?? 0)) ?? '',
    hasCalls: !fault && !!round?.calls.length,
    goesOn: !!broken,
  };
}
