import { checkStates, type CustomNode } from '../../machines/customStates';
import type { TurnRecord } from '../record/format';
import { joinRecords } from '../record/joinRecords';
import { requireRecord } from '../record/read';
import { describeTurn, listTurn } from './describeTurn';
import { SCRIPT, STYLE } from './page.generated';
import { createResumption, findInnerTurns, type TracedTurn } from './TracedTurn';

/** A second defence: even if text did become markup, it could not run or load anything. */
export const contentSecurityPolicy = (nonce: string): string =>
  `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; ` +
  `style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-src 'self'; base-uri 'none'">`;

/**
 * @param turn The id of the turn to show first.
 * @param stored By their paths, the answers that a live page would fetch.
 */
export function toPage(turn: string, stored?: [string, unknown][]): string {
  const nonce = crypto.randomUUID();
  const json = JSON.stringify({ turn, stored }).replaceAll('<', '\\u003c');
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">${contentSecurityPolicy(nonce)}
<link rel="icon" href="data:,"><title>Chat turn trace</title><style>${STYLE}</style></head>
<body><div id="page"></div><script id="data" type="application/json">${json}</script>
<script nonce="${nonce}">${SCRIPT}</script></body></html>`;
}

/** The options of {@link renderTracePage}. */
interface TracePageOptions {
  /** The custom states of the turns. Without them, the chart shows only those that were entered. */
  states?: readonly CustomNode[];
  /** A title for each record, such as its question, which a record doesn't hold. */
  titles?: readonly string[];
}

/**
 * Stored records as one HTML file that needs no network, for a bug report or a webview. It holds
 * the answers, and the tools' inputs and results. The pieces of a paused turn become one turn.
 *
 * @example
 * await writeFile('trace.html', renderTracePage(getTurnRecord(result)!));
 */
export function renderTracePage(
  records: TurnRecord | readonly TurnRecord[],
  { states = [], titles = [] }: TracePageOptions = {},
): string {
  checkStates(states);
  const turns: TracedTurn[] = [];
  [records].flat().forEach((given, index) => {
    const record = requireRecord(given, 'renderTracePage');
    const last = turns.at(-1);
    const id = `${turns.length + 1}`;
    if (last && record.resumed && last.record.outcome !== 'answered') {
      const resumption = createResumption(last.record, record.resumed.choice);
      last.resumptions = [...(last.resumptions ?? []), resumption];
      // The first piece may itself go on from one that is not here.
      last.record = { ...joinRecords(last.record, record), resumed: last.record.resumed };
    } else {
      if (last?.record.paused) last.next = { id, continues: false };
      turns.push({ id, title: String(titles[index] ?? `Turn ${id}`), record, states });
    }
  });

  const describe = (turn: TracedTurn): [string, unknown][] => [
    [`turns/${turn.id}`, describeTurn(turn)],
    ...findInnerTurns(turn).flatMap(describe),
  ];
  return toPage(`${turns.length}`, [['turns', turns.map(listTurn)], ...turns.flatMap(describe)]);
}
