import { checkStates, type CustomNode } from '../../machines/customStates';
import type { TurnRecord } from '../record/format';
import { requireRecord } from '../record/read';
import { pageShell } from './page/shell';
import { stepPart } from './page/step';
import { turnPart, turnsPart, type PageTurn } from './page/turn';

interface TracePageOptions {
  /** The custom states of the turns. Without them, the chart shows only those that were entered. */
  states?: readonly CustomNode[];
  /** A title for each turn, such as its question, which a record doesn't hold. */
  titles?: readonly string[];
}

/**
 * Stored records as one HTML file that needs no network, for a bug report or a webview. It holds
 * all that the records do, tool inputs and results included.
 *
 * @example
 * await writeFile('trace.html', renderTracePage(getTurnRecord(result)!));
 */
export function renderTracePage(
  records: TurnRecord | readonly TurnRecord[],
  { states = [], titles = [] }: TracePageOptions = {},
): string {
  checkStates(states);
  const turns = [records].flat().map((record, index): PageTurn => ({
    id: index + 1,
    title: titles[index] ?? `Turn ${index + 1}`,
    record: requireRecord(record, 'renderTracePage'),
    running: false,
    states,
  }));
  const parts = new Map([['turns', turnsPart(turns)]]);
  for (const turn of turns) {
    parts.set(`${turn.id}`, turnPart(turn));
    turn.record.transitions.forEach((_, step) =>
      parts.set(`${turn.id}/${step}`, stepPart(turn, step)),
    );
  }
  return pageShell(turns.length, parts);
}
