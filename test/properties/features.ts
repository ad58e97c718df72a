// What conversations must reach between them, or the rules would hold of nothing.
import { allRecords, callsIn } from './rules';

const named = (prefix, names) => names.split(' ').map((name) => `${prefix} ${name}`);

export const FEATURES = [
  ...named(
    'fault',
    'quota rateLimit permission unavailable filtered tooLong refused outage stalled other',
  ),
  ...named('repair', 'window noImages alternates closing shortIds asksInWords unsignedAsText'),
  ...named('outcome', 'answered roundLimit ended cancelled failed'),
  ...named('limit', 'rounds calls tokens ms'),
  ...named('status', 'ok error timeout invalid unavailable rejected answered skipped cancelled'),
  ...named(
    'decision',
    'allow reject edit answer rewrite feedback model tools goto end pause require summary note data',
  ),
  ...named('ran', 'read_more find_tools final_answer agent'),
  ...named('decided by', 'approveTools fallBackTo redact summarizeHistory'),
  ...named('depth', '1 2 5'),
  'an empty response',
  'a break after text',
  'a model starts over',
  'a fault for ever',
  'a model denies tools',
  'a mended call',
  'a choice is taken',
  'a choice is ignored',
  'approval in a dialog',
  'approval in the chat',
  'text is transformed',
  'typed output',
  'history is left out',
];

/** The features that a turn reached, by what it recorded and what was seen of it. */
export function featuresOf({ record, reached, requests, pieces, plan, speakers }, stage) {
  const found = new Set(reached);
  const add = (feature, holds = true) => holds && found.add(feature);
  for (const { request, deniesTools } of requests) {
    add(`depth ${request.options.modelOptions?.depth ?? 'of an aside'}`);
    add('a model denies tools', deniesTools === true);
  }
  if (!record) return found;
  add('a choice is taken', pieces.length > 1);
  add('a choice is ignored', !!record.paused);
  add('approval in the chat', pieces.at(-1).prompt === 'Allow');
  add('typed output', pieces[0].output !== undefined);
  add('a fault for ever', !!plan.forEver && !speakers.get(0)?.replies.length && !!record.faults);
  add('text is transformed', !!stage.plan.transform && record.rounds.some(({ text }) => text));
  for (const one of allRecords(record)) {
    add(`outcome ${one.outcome}`);
    add(`limit ${one.limit}`, !!one.limit);
    add('history is left out', !!one.history);
    for (const { kind, repair, written, message } of one.faults ?? []) {
      add(`fault ${kind}`);
      add(`repair ${repair}`, !!repair);
      add('a break after text', written > 0);
      add('an empty response', message === 'The response was empty.');
    }
    for (const decision of one.decisions ?? []) {
      add(`decided by ${decision.state}`);
      for (const kind in decision) add(`decision ${kind}`);
    }
    for (const { name, status, originalInput } of callsIn(one)) {
      add(`status ${status}`);
      add(`ran ${name}`, status === 'ok');
      add('a mended call', !!originalInput && !one.decisions);
    }
  }
  return found;
}
