import type { ToldRound } from '../record/history';
import { uniqueCallIds } from '../record/names';
import { hash } from '../text/hash';

type Text = string | (() => Promise<string | undefined> | string);

const SHORT = /^[a-z\d]{9}$/i;

/**
 * The ids by which the model knows calls and attachments, and the whole text behind each. They
 * hold for the turn, whatever the model, so that requests share their start and markers stay true.
 */
export class Ids {
  private readonly unique = uniqueCallIds();
  private readonly byPlace = new Map<string, string>();
  private readonly texts = new Map<string, Text>();
  private readonly shortened = new Map<string, string>();
  private readonly lengthened = new Map<string, string>();

  /** An id that is unique in the request, and the same whenever it is asked for this place. */
  claim(place: string, wanted: string): string {
    const id = this.byPlace.get(place) ?? this.unique.claim(wanted);
    this.byPlace.set(place, id);
    return id;
  }

  /**
   * A round with unique ids. Some providers use the same ids in every turn, and such an id is
   * marked with its turn. A running number would differ in the next turn, and so would the request.
   *
   * @param turn The index of the history at which the round's turn starts.
   */
  name(round: ToldRound, turn: number, nth: number): ToldRound {
    if (!round.calls.length) return round;
    const calls = round.calls.map((call, i) => {
      const wanted = this.texts.has(call.id) ? `${call.id.slice(0, 30)}_t${turn}` : call.id;
      const id = this.claim(`${turn}/${nth}/${i}/${call.id}`, wanted);
      this.texts.set(id, call.result);
      return id === call.id ? call : { ...call, id };
    });
    return { ...round, calls };
  }

  /** Gives an id to a text that is no result. */
  add(wanted: string, text: Text): string {
    const id = this.claim(wanted, wanted);
    this.texts.set(id, text);
    return id;
  }

  /** Nine letters and digits, which is all that Mistral takes. */
  short(id: string): string {
    let short = this.shortened.get(id) ?? id;
    while (!SHORT.test(short) || (this.lengthened.get(short) ?? id) !== id) {
      short = hash(id + short)
        .toString(36)
        .padStart(9, '0')
        .slice(-9);
    }
    this.shortened.set(id, short);
    this.lengthened.set(short, id);
    return short;
  }

  async textOf(id: string): Promise<string | undefined> {
    const text = this.texts.get(id) ?? this.texts.get(this.lengthened.get(id) ?? id);
    return typeof text === 'function' ? text() : text;
  }
}
