/**
 * The ways in which a request can be changed for a provider that refused it. Each is off until that
 * provider asks for it, since each costs something with the others.
 */
export interface Dialect {
  /** Notes stand in place of images and other data. */
  noImages?: true;
  /** Neighbouring messages of one role are merged, and the assistant speaks after each result. */
  alternates?: true;
  /** A request never ends on a tool result, but on a short message from the user. */
  closing?: true;
  /** Call ids are nine letters and digits. */
  shortIds?: true;
  /** No tool is forced. It is offered, and asked for in words. */
  asksInWords?: true;
  /** Calls that this model did not sign with its reasoning are told as text. */
  unsignedAsText?: true;
}
