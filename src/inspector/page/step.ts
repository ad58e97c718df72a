import { isFinal } from '../../../machines/context';
import { getRepair } from '../../providers/repairs';
import { getDecisionEntries, type RecordedDecision, type RecordedFault } from '../../record/format';
import { toJson } from '../../util/json';
import { callsAt, decisionsAt, faultAt, responseAt, timeAt } from './atStep';
import { callsView, innerLink } from './call';
import { badge, duration, facts, field, heading, html, link, note, number, plural } from './html';
import { pre, usageText, warning, type Content, type Html } from './html';
import { findInnerTurns, type PageTurn } from './PageTurn';
import { describeTransition } from './reasons';

const NO_REQUEST =
  'A record does not hold the prompt. Only the live trace does, and not for a side question, or a sub-agent under redaction.';

/** What happened in one step of a turn. */
export function stepPart(turn: PageTurn, step: number, request?: Html): Html {
  const { record } = turn;
  const transition = record.transitions[step]!;
  const time = record.transitions[step + 1]?.from === null ? undefined : timeAt(turn, step);
  const resumed = turn.resumptions?.find((one) => one.step === step) ?? (!step && record.resumed);
  const fault = faultAt(record, step);
  const sideQuestions = findInnerTurns(turn).filter(
    ({ outer }) => outer!.step === step && !outer!.call,
  );
  return html`<h2>${transition.to} <span class="muted">${time !== undefined && duration(time)}</span></h2>${[
    note(`Step ${step + 1}, ${describeTransition(transition, step)}.`),
    resumed ? field('The paused turn goes on here, with the choice', pre(resumed.choice)) : '',
    fault && faultView(turn, fault),
    sideQuestions.map((inner) => innerLink(inner, 'Open the turn that this step ran')),
    renderBody(turn, step, request),
  ]}`;
}

function renderBody(turn: PageTurn, step: number, request?: Html): Content {
  const { record } = turn;
  const { to, guard } = record.transitions[step]!;
  if (isFinal(to)) return endView(turn, step, request);
  // What went wrong in the step before explains a wait, a repair or a fallback.
  const cause = faultAt(record, step - 1);
  const after = cause && faultView(turn, cause, true);

  switch (to) {
    case 'render':
    case 'rerender':
    case 'request': {
      const lack = turn.requests ? 'This trace holds no request with this prompt.' : NO_REQUEST;
      const answered = to === 'request' && record.transitions[step + 1]?.to === 'stream';
      return [
        guard === 'canRepair' && after,
        answered && usageView(turn, step + 1),
        request ?? note(lack),
      ];
    }
    case 'stream': {
      const { text, whole, goesOn } = responseAt(record, step);
      return [
        usageView(turn, step),
        !!text && [heading(goesOn ? 'Text, going on after the break' : 'Text'), pre(text)],
        !text && !whole?.calls.length && note('No text and no calls.'),
        callsView(turn, whole),
      ];
    }
    case 'invokeTools':
      return callsView(turn, callsAt(record, step));
    case 'backoff':
      return [after, note('The request is sent again after this wait.')];
    case 'start':
      return note('Chooses the first state.');
  }
  const decisions = decisionsAt(record, step);
  const message =
    turn.resumptions?.find((one) => one.step === step + 2)?.question ??
    record.rounds.find((round) => round.step === step && !round.carried)?.text;
  const touched = decisions.flatMap(({ allow, reject, edit, answer, rewrite }) =>
    [allow, reject, edit, answer, rewrite].flatMap((ids) => ids ?? []),
  );
  const pauses = decisions.some(({ pause }) => pause);
  return [
    after,
    decisions.length ? decisions.map((one) => decisionView(turn, one)) : note('No decision.'),
    !!message && field('Its message', pre(message)),
    callsView(turn, callsAt(record, step), pauses ? undefined : touched),
  ];
}

/** The model and the tokens of the response that a `stream` step read. */
function usageView({ record }: PageTurn, step: number): Content {
  const { model, usage } = faultAt(record, step) ?? responseAt(record, step).whole ?? {};
  return usage && html`<p>Usage${!!model && ` of ${model}`}: ${usageText(usage)}</p>`;
}

/** @param linked It is shown away from its own step. */
function faultView({ id, record }: PageTurn, fault: RecordedFault, linked?: boolean): Html {
  const { step, kind, model, message, repair, window, written } = fault;
  const known = getRepair(repair);
  const how = known ? `requests ${known.description}` : repair;
  const next = record.transitions[step + 1];
  const sequel = facts(
    !!written &&
      !!responseAt(record, step).text &&
      `Broke off after ${plural(written, 'character')}`,
    how && `Repair: ${how}${window ? ` of ${number(window)} tokens` : ''}`,
    next && (next.to === 'backoff' ? 'Retried' : `Went on to ${next.to}`),
  );
  return html`<section class="fault"><h3>${badge('failed', kind)} ${model}
${linked && link(`step ${step + 1}`, id, step)}</h3>${pre(message)}${note(sequel)}</section>`;
}

function decisionView({ record }: PageTurn, decision: RecordedDecision): Html[] {
  const isLatest = decision === record.decisions!.findLast(({ summary }) => summary);
  return getDecisionEntries(decision).map(([kind, value]) => {
    if (kind === 'summary') {
      value = (isLatest && record.summary?.text) || 'Replaced by a later one.';
    }
    const texts = [value].flat().map((one) => (typeof one === 'string' ? one : toJson(one)));
    return field(kind, pre(texts.join(', ') || '(none)'));
  });
}

function endView(turn: PageTurn, step: number, request?: Html): Content {
  const { transitions, rounds, error, limit, usage, summary, found, faults, notes } = turn.record;
  if (step < transitions.length - 1) return note('The turn paused here, and went on later.');
  const text = rounds.at(-1)?.text;
  const choices = transitions[step]!.guard === 'pauses' && turn.record.decisions?.at(-1)?.pause;
  return [
    limit && warning(`The turn reached its limit of ${limit === 'ms' ? 'time' : limit}.`),
    error !== undefined && [heading('Error'), pre(error)],
    !!text && [heading(choices ? 'The turn paused, and asked' : 'Last text'), pre(text)],
    choices && field('Choices', pre(choices.join(', '))),
    notes?.map(warning),
    usage && html`<p>Usage in all: ${usageText(usage)}</p>`,
    summary && [heading('Summary of earlier turns'), pre(summary.text)],
    found && [heading('Tools found in this chat'), pre(found.join(', '))],
    faults && [heading('Faults'), faults.map((fault) => faultView(turn, fault, true))],
    request && [heading('The last request'), request],
  ];
}
