import { checkStates, type CustomNode } from '../../machines/customStates';
import type { TurnRecord } from '../record/format';
import { joinRecords } from '../record/joinRecords';
import { requireRecord } from '../record/read';
import { listPart } from './page/list';
import { findInnerTurns, createResumption, type PageTurn } from './page/PageTurn';
import { pageShell } from './page/shell';
import { stepPart } from './page/step';
import { turnPart } from './page/turn';

/** The options of {@link renderTracePage}. */
interface TracePageOptions {
  /** The custom states of the turns. Without them, the chart shows only those that were entered. */
  states?: readonly CustomNode[];
  /** A title for each record, such as its question, which a record doesn't hold. */
  titles?: readonly string[];
}

/**
 * Stored records as one HTML file that needs no network, for a bug report or a webview. It holds
 * all that the records do, tool inputs and results included. The pieces of a paused turn become one turn.
 *
 * @example
 * await writeFile('trace.html', renderTracePage(getTurnRecord(result)!));
 */
export function renderTracePage(
  records: TurnRecord | readonly TurnRecord[],
  { states = [], titles = [] }: TracePageOptions = {},
): string {
  checkStates(states);
  const turns: PageTurn[] = [];
  [records].flat().forEach((given, index) => {
    const record = requireRecord(given, 'renderTracePage');
    const last = turns.at(-1);
    if (last && record.resumed && continues(last.record, record)) {
      const resumption = createResumption(last.record, record.resumed.choice);
      last.resumptions = [...(last.resumptions ?? []), resumption];
      // The first piece may itself go on from one that is not here.
      last.record = { ...joinRecords(last.record, record), resumed: last.record.resumed };
    } else {
      const id = `${turns.length + 1}`;
      if (last?.record.paused) last.droppedBy = id;
      turns.push({ id, title: String(titles[index] ?? `Turn ${id}`), record, states });
    }
  });

  const parts = new Map([['turns', listPart(turns)]]);
  const all = [...turns];
  for (const turn of all) {
    for (const inner of findInnerTurns(turn)) all.push(inner);
    parts.set(turn.id, turnPart(turn));
    turn.record.transitions.forEach((_, step) =>
      parts.set(`${turn.id}/${step}`, stepPart(turn, step)),
    );
  }
  return pageShell(turns.at(-1)?.id ?? '', parts);
}

const continues = ({ paused }: TurnRecord, { transitions }: TurnRecord): boolean =>
  !!paused && transitions[0]?.to === paused.state;
