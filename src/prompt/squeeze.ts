import { omitted } from '../text/cut';
import { cutAttachments, type AttachmentSections } from './AttachmentSections';
import { exactTokens, exactUpTo, tokensOf } from './Cost';
import type { RoundSections } from './RoundSections';
import type { Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';
import { clearing, CUT_DOWN, EVEN_SPLIT, HUGE, linesBudget, TOEHOLD } from './shares';

/** What a request holds of this turn's attachments and rounds. */
export interface ThisTurn {
  attachments: Section[];
  /** How many of the oldest rounds are gone, and the note that tells the model so. */
  dropped?: { rounds: number; note?: Section };
  rounds: Section[];
}

/**
 * Fits this turn's attachments and rounds into `room`. Older results shrink to a line and
 * attachments are cut, and only then do whole rounds go.
 */
export async function squeeze(
  attachments: readonly AttachmentSections[],
  rounds: readonly RoundSections[],
  room: number,
  renderer: SectionRenderer,
): Promise<ThisTurn> {
  const { window, count } = renderer;
  const older = rounds.slice(0, -1);
  for (const round of older) if (!round.brief) await round.shrink();
  const whole = tokensOf(older.map((round) => round.whole));
  const lines = Math.min(tokensOf(older.map(({ brief }) => brief!)), linesBudget(window));
  const wanted =
    whole +
    (await exactUpTo(
      attachments.map((one) => one.whole),
      room,
      count,
    ));

  const last = rounds.at(-1);
  let newest = last?.whole;
  if (last && (await exactTokens([last.whole], count)) > room) {
    // A round that cannot be whole anyway leaves some room for what came before it.
    newest = await last.cut(room - Math.floor(Math.min(wanted, room * TOEHOLD)));
    room -= newest.tokens;
  } else if (newest) {
    room -= newest.tokens;
    // More than is needed gives way, so that the next rounds only add to this request.
    const typical = (whole + newest.tokens) / rounds.length;
    if (wanted > room) room -= Math.floor(Math.min(clearing(window, typical), room * EVEN_SPLIT));
  }

  const share = Math.min(Math.max(room - whole, room * EVEN_SPLIT), room - lines);
  const attached = await cutAttachments(attachments, Math.floor(share), renderer);
  const kept = await fitOlder(older, room - tokensOf(attached), renderer);
  if (newest) kept.rounds.push(newest);
  kept.rounds.forEach((form, i) => (rounds[i + (kept.dropped?.rounds ?? 0)]!.sent = form));
  return { attachments: attached, ...kept };
}

/** Drops the oldest rounds if their lines are too much, and keeps the newest whole in what is left. */
async function fitOlder(
  rounds: readonly RoundSections[],
  room: number,
  renderer: SectionRenderer,
): Promise<Omit<ThisTurn, 'attachments'>> {
  const { window } = renderer;
  const kept = rounds.map(({ brief }) => brief!);
  let [lines, whole] = [tokensOf(kept), tokensOf(rounds.map((round) => round.whole))];
  let gone = 0;
  const dropWhile = (over: () => boolean): void => {
    for (; gone < rounds.length && over(); gone++) {
      lines -= kept[gone]!.tokens;
      whole -= rounds[gone]!.whole.tokens;
    }
  };
  dropWhile(() => lines > room || (lines > linesBudget(window) && whole > room));

  let note: Section | undefined;
  for (let told = 0; told < gone;) {
    const next = (note = await droppedNote(rounds.slice(0, (told = gone)), renderer));
    dropWhile(() => lines + next.tokens > room);
  }
  if (note && note.tokens > room) note = undefined;

  let spare = room - lines - (note?.tokens ?? 0);
  for (let i = rounds.length - 1; i >= gone; i--) {
    let form = rounds[i]!.whole;
    // A huge round that cannot be whole is worth more than a line, while there is room.
    const isHuge = form.tokens > window * HUGE && form.tokens - kept[i]!.tokens > spare;
    if (isHuge && spare > window * CUT_DOWN) {
      form = await rounds[i]!.cut(Math.floor(window * CUT_DOWN));
    }
    const extra = form.tokens - kept[i]!.tokens;
    if (extra > spare) continue;
    kept[i] = form;
    spare -= extra;
  }
  return { rounds: kept.slice(gone), dropped: gone ? { rounds: gone, note } : undefined };
}

/** Its id leads to a list of the calls, and the id of each leads to its result. */
async function droppedNote(
  rounds: readonly RoundSections[],
  renderer: SectionRenderer,
): Promise<Section> {
  const id = renderer.ids.add('earlier_rounds', () =>
    rounds
      .flatMap(({ round: { text, calls } }) => [
        ...(text ? [text] : []),
        ...calls.map((call) => `Result id ${call.id}: ${call.name} ${call.input}`),
      ])
      .join('\n'),
  );
  const hint = renderer.hintFor(id)?.(1);
  const note = await renderer.text(
    { kind: 'round', label: 'A note on rounds', hasMore: true },
    omitted(rounds.length, 'earlier round') + (hint ? ` ${hint}` : ''),
  );
  await exactTokens([note], renderer.count);
  return note;
}
