import { decided, type RecordedCall, type RecordedDecision } from '../../record/format';
import { badge, duration, html, pre, prettyJson, type Content, type Html } from './html';
import { decisionAt, roundAt, timeAt, type PageTurn } from './turn';

const NO_REQUEST =
  'A stored record does not hold the prompt. The live trace, in development mode, does.';

/** What happened in one step of a turn. */
export function stepPart(turn: PageTurn, step: number, request?: Html): Html {
  const { from, to, event, guard } = turn.record.transitions[step]!;
  const time = timeAt(turn.record, step);
  const facts = [from && `from ${from}`, `on ${event}`, guard && `as ${guard}`];
  return html`
    <h2>
      ${to}
      <span class="muted">${time !== undefined && duration(time)}</span>
    </h2>
    <p class="muted">Step ${step + 1}, ${facts.filter(Boolean).join(' ')}</p>
    ${bodyOf(turn, step, request)}
  `;
}

function bodyOf(turn: PageTurn, step: number, request?: Html): Content {
  const { record } = turn;
  const round = roundAt(record, step);
  const calls = (list: RecordedCall[] = []): Html[] =>
    list.map((call) => callView(call, turn.running));

  switch (record.transitions[step]!.to) {
    case 'render':
    case 'rerender':
    case 'request':
      return (
        request ?? note(turn.requests ? 'No request has been sent with this prompt.' : NO_REQUEST)
      );
    case 'stream':
      if (round?.step !== step || (!round.text && !round.calls.length)) {
        return note('No text and no calls.');
      }
      return [round.text !== '' && [html`<h3>Text</h3>`, pre(round.text)], calls(round.calls)];
    case 'invokeTools':
      return calls(round?.calls);
    case 'backoff':
      return note('The request failed, and is sent again after this wait.');
    case 'start':
      return note('Chooses the first state.');
    case 'done':
    case 'failed':
    case 'cancelled':
      return [
        record.error !== undefined && [html`<h3>Error</h3>`, pre(record.error)],
        !!round?.text && [html`<h3>Last text</h3>`, pre(round.text)],
        record.notes?.map((text) => html`<p class="warning">${text}</p>`),
        request && [html`<h3>The last request</h3>`, request],
      ];
    default: {
      const decision = decisionAt(record, step);
      if (!decision) return note('No decision.');
      const { reject = [], edit = [], answer = [], rewrite = [] } = decision;
      const touched = [...reject, ...edit, ...answer, ...rewrite];
      return [decisionView(decision), calls(round?.calls.filter(({ id }) => touched.includes(id)))];
    }
  }
}

const note = (text: string): Html => html`<p class="muted">${text}</p>`;

function callView(call: RecordedCall, running: boolean): Html {
  // A call is stored as cancelled until it has a result.
  const pending = running && call.status === 'cancelled';
  return html`
    <section class="call">
      <h3>
        ${call.name} ${badge(pending ? 'pending' : call.status)}
        <span class="muted">
          ${call.id}${call.duration !== undefined && ` · ${duration(call.duration)}`}
        </span>
      </h3>
      ${
        call.originalInput !== undefined && [
          html`<h4>Input from the model</h4>`,
          prettyJson(call.originalInput),
        ]
      }
      <h4>Input</h4>
      ${prettyJson(call.input)}
      ${!pending && [html`<h4>Result</h4>`, pre(call.result)]}
      ${call.images?.map(
        ({ mimeType, data }) => html`<img alt="Result" src="data:${mimeType};base64,${data}" />`,
      )}
    </section>
  `;
}

function decisionView(decision: RecordedDecision): Html[] {
  return decided(decision).map(
    ([key, value]) => html`
        <h4>${key}</h4>
        ${pre([value].flat().join(', '))}
      `,
  );
}
