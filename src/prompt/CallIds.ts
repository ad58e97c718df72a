import { shortCallId } from '../providers/messages';
import { uniqueCallIds } from '../record/names';
import type { PromptRound } from '../record/rounds';
import { getOrCreate } from '../util/collections';

type Text = string | (() => string);

/**
 * Hands out every id of a turn: those that its calls are recorded under, and those by which the model
 * knows calls and attachments. It also keeps the whole text behind each, for `read_more`.
 */
export class CallIds {
  private readonly inTurn = uniqueCallIds();
  private readonly inPrompt = uniqueCallIds();
  private readonly byPlace = new Map<string, string>();
  private readonly texts = new Map<string, Text>();

  /** The id of a new call. It is the model's own if that is valid, and unique in the turn. */
  claim(wanted: string): string {
    return this.inTurn.claim(wanted);
  }

  /** An id that is unique in the prompt, and the same whenever it is asked for this place. */
  claimAt(place: string, wanted: string, text?: Text): string {
    const id = getOrCreate(this.byPlace, place, () => this.inPrompt.claim(wanted));
    if (text !== undefined) this.texts.set(id, text);
    return id;
  }

  /**
   * A round with the ids that it is sent under. Some providers use the same ids in every turn, and
   * such an id is marked with its turn. A running number would differ in the next turn's requests.
   *
   * @param turn The index of the history at which the round's turn starts.
   */
  nameRound(round: PromptRound, turn: number, nth: number): PromptRound {
    if (!round.calls.length) return round;
    const calls = round.calls.map((call, index) => {
      const wanted = this.texts.has(call.id) ? `${call.id.slice(0, 30)}_t${turn}` : call.id;
      const id = this.claimAt(`${turn}/${nth}/${index}/${call.id}`, wanted, call.result);
      return id === call.id ? call : { ...call, id };
    });
    return { ...round, calls };
  }

  /** The whole text behind an id, also by the short form in which a repair may have sent it. */
  wholeText(id: string): string | undefined {
    const text =
      this.texts.get(id) ?? [...this.texts].find(([known]) => shortCallId(known) === id)?.[1];
    return typeof text === 'function' ? text() : text;
  }
}
