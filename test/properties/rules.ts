// What must hold of any turn.
import { createTurnMachine } from '../../src';
import { chartEdges } from '../../machines/transitions';
import { settle } from './Clock';
import { HUSHED, MARKS } from './models';
import { must, mustEqual } from './must';
import { NEEDS_APPROVAL, resultText, SECRET } from './tools';

/** Anything else would be a fault of the library. */
const PLANNED_ERRORS =
  /^(Request Failed: 400|Server error|Quota ex|Rate limit|Language model '|The model (was not|sent nothing)|Response |Something unforeseen|This request needs|"transformText" failed|The custom state "[\w-]+" failed: (A state broke|its error may quote)|The turn (was cancelled|gave no valid)|The summary was empty)/;
/** The six repairs that the models of these plans can need, and eight steps for the window. */
const MAX_REPAIRS = 6 + 8;

export const callsIn = ({ rounds }) => rounds.flatMap(({ calls }) => calls);
const innerOf = (record) =>
  [...callsIn(record), ...(record.asides ?? [])].flatMap((one) => one.record ?? []);
/** A record, and those of all the turns inside it. */
export const allRecords = (record) => [record, ...innerOf(record).flatMap(allRecords)];
const depthOf = ({ request }) => request.options.modelOptions?.depth;

export async function checkTurn(log, stage) {
  await nothingRunsOn(log, stage);
  requestsAreValid(log, stage);
  runsAreDue(log, stage);
  textIsShownOnce(log, stage);
  secretsStayOut(log, stage);
  errorsArePlanned(log, stage);
  for (const { record, live } of log.pieces) {
    mustEqual(record, live, 'The record is the same after JSON');
  }
  if (!log.pieces.at(-1).record) return;
  requestsAreBounded(log, stage);
  callsAreRecorded(log, stage);
  usageAddsUp(log, stage);
  if (!log.plan.headless?.output) isPathOfChart(log, stage);
}

async function nothingRunsOn(log, { clock }) {
  const started = log.runs.length + log.requests.length;
  await settle();
  must(log.runs.length + log.requests.length === started, 'No work starts after the end');
  must(!log.listeners && !clock.timers.size, 'No listener or timer is left', [...clock.timers]);
}

function requestsAreValid(log, { models }) {
  for (const { problems } of models) must(!problems.length, 'No request is invalid', problems);
  for (const sent of log.requests) {
    const { text, options } = sent.request;
    must(!sent.deniesTools || !options.tools, 'A model that denies tools gets none');
    must(
      depthOf(sent) !== 0 || text.includes(log.question.toWellFormed()),
      'Each request has the question',
    );
  }
}

function runsAreDue({ runs }, { plan }) {
  const serials = runs.map(({ input }) => input.serial);
  must(new Set(serials).size === runs.length, 'No call runs twice', serials);
  must(runs.length <= (plan.options?.budget?.calls ?? Infinity), 'Calls stay within the budget');
  const asks = plan.states?.some(({ ready }) => ready === 'approveTools');
  for (const { name, input, wasApproved, wasStopped } of runs) {
    must(!wasStopped, 'No call starts after Stop');
    must(!asks || name !== NEEDS_APPROVAL || wasApproved, 'No call runs unasked', input);
    must(typeof (input.count ?? 0) === 'number', 'No call runs with invalid input', input);
  }
}

function textIsShownOnce({ pieces, whole, stopped, plan }, stage) {
  const text = pieces.map((piece) => piece.text).join('');
  const marks = text.match(MARKS) ?? [];
  must(new Set(marks).size === marks.length, 'No text is shown twice', text);
  if (stopped || plan.headless || stage.plan.transform === 'throws') return;
  for (const { mark } of whole) must(!mark || marks.includes(`${mark}`), 'No text is lost', text);
}

/** Not even their first characters, which a cut or a break could part from the rest. */
function secretsStayOut({ requests, pieces }, { redacts, plan }) {
  if (!redacts && !plan.transform) return;
  const places = {
    request: requests.map(({ request }) => request.text),
    record: pieces.map(({ record }) => record),
    stream: pieces.map(({ text, parts }) => [text, parts]),
    error: pieces.map(({ error }) => error?.message),
  };
  for (const [place, value] of Object.entries(places)) {
    const json = JSON.stringify(value);
    must(!json.includes(SECRET[0]), `No secret is in a ${place}`, value);
    must(!json.includes(HUSHED[0]), `No text that was removed is in a ${place}`, value);
  }
}

function errorsArePlanned({ pieces, runs, plan }, stage) {
  const { record, error, output } = pieces.at(-1);
  const { errorMode, maxRecordBytes } = stage.plan.options ?? {};
  const stored = record && !maxRecordBytes ? allRecords(record).map((one) => one.error) : [];
  for (const message of [error?.message, ...stored]) {
    must(message === undefined || PLANNED_ERRORS.test(message), 'Only planned errors happen', [
      message,
      error?.stack,
    ]);
  }
  must(record || errorMode === 'throw' || !runs.length, 'A turn that ran a tool keeps its record');
  if (plan.headless?.output && !error) must(Number.isInteger(output.count), 'Output is checked');
}

function requestsAreBounded({ requests, record }, { plan, models }) {
  const { maxRounds = 25, retries = 2 } = plan.options ?? {};
  const taken = (test) => record.transitions.filter(test).length;
  const rescues = taken(({ guard, from }) => guard === 'goto' && from[0] !== '$');
  const own = requests.filter((one) => depthOf(one) === 0).length;
  const most = (maxRounds + 1 + rescues) * (retries + 1) + MAX_REPAIRS * models.length;
  must(own <= most, 'Requests are bounded', { own, most });
  must(own <= taken(({ to }) => to === 'request'), 'Each request is in the record');
  must(
    taken(({ from, to }) => to === 'invokeTools' && from !== '$ask') <= maxRounds + 1 + rescues,
    'Rounds are bounded',
  );
}

function callsAreRecorded({ record, runs, whole, calls: planned, stopped }, stage) {
  const { plan } = stage;
  const isPlain = ({ name }) => /^(read|fs\.write|spare_\d+)$/.test(name);
  const started = allRecords(record)
    .flatMap(callsIn)
    .filter((call) => isPlain(call) && 'duration' in call);
  must(started.length === runs.length, 'Each call that ran is recorded as run', { started, runs });
  const calls = callsIn(record);
  if (!stopped && plan.transform !== 'throws') {
    const made = whole.flatMap((response) => response.calls);
    must(calls.length === made.length, 'No call is forgotten', { calls, made });
  }
  if (plan.options?.maxRecordBytes) return;

  const rewrites = plan.states?.some((state) => state.before === 'rerender' && !state.ready);
  for (const { input, finished } of runs) {
    const call = calls.find((one) => JSON.parse(one.input).serial === input.serial);
    if (!call || call.input.length > 100_000) continue;
    mustEqual(JSON.parse(call.input), input, 'The record has the input that ran');
    if (!finished) continue;
    const done = planned.get(input.serial);
    must(call.status === (done.does === 'throws' ? 'error' : 'ok'), 'A result is kept', call);
    const text = resultText(stage, done);
    if (!rewrites && !stage.redacts && !['throws', 'nothing'].includes(done.does) && text.trim()) {
      must(call.result === text, 'A result is kept as it was', call);
    }
  }
}

function usageAddsUp({ record, pieces, usage, stopped }, { plan }) {
  const total = (records, key) => records.reduce((sum, one) => sum + (one.usage?.[key] ?? 0), 0);
  const cutShort =
    stopped ||
    plan.transform === 'throws' ||
    allRecords(record).some((one) => one.outcome === 'cancelled' || one.limit === 'ms');
  for (const key of ['input', 'output']) {
    const recorded = total([record], key);
    const parts = [...record.rounds, ...(record.faults ?? []), ...innerOf(record)];
    must(recorded === total(parts, key), 'Usage is the sum of its parts');
    const ofPieces = total(
      pieces.map((piece) => piece.record),
      key,
    );
    must(recorded === ofPieces, 'The usage of the pieces is that of the turn', [
      recorded,
      ofPieces,
    ]);
    if (cutShort) continue;
    const isRight = record.usage?.estimated ? recorded >= usage[key] : recorded === usage[key];
    must(isRight, "Usage is the providers' own", { recorded: record.usage, reported: usage });
  }
}

const charts = new Map();

/** The edges of a plan's chart. Most plans share theirs with an earlier one. */
function edgesOf(stage) {
  const shape = ({ ready, before, redirects, applies, onlyIfFound }) => [
    ready,
    before,
    redirects,
    !applies,
    onlyIfFound,
  ];
  const key = JSON.stringify(stage.plan.states?.map(shape));
  if (charts.size > 5000) charts.clear();
  if (!charts.has(key)) {
    const machine = createTurnMachine(stage.options());
    const edges = chartEdges(machine).map(({ from, to, event }) => `${from} ${to} ${event}`);
    charts.set(key, new Set([...edges, `null ${machine.config.initial} xstate.init`]));
  }
  return charts.get(key);
}

function isPathOfChart({ pieces }, stage) {
  const edges = edgesOf(stage);
  pieces.forEach(({ record: { transitions, resumed } }, nth) => {
    const paused = pieces[nth - 1]?.record.paused.state;
    must(!resumed === !paused, 'A choice resumes the turn', pieces[nth].record.notes);
    transitions.forEach(({ from, to, event, at }, index) => {
      const before = transitions[index - 1] ?? { to: null, at };
      const isEdge = paused && !index ? to === '$resume' : edges.has(`${from} ${to} ${event}`);
      const follows = from === before.to && at >= before.at;
      must(isEdge && follows, 'The record is a path of the chart', transitions[index]);
    });
    must(
      /^(done|\$paused|failed|cancelled)$/.test(transitions.at(-1).to),
      'It ends in a final state',
    );
  });
}
