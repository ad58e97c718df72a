/** Why a service answers 400. `code` is the one that OpenAI's errors have. */
export class Refusal extends Error {
  constructor(
    message,
    readonly code = null,
  ) {
    super(message);
  }
}

export function demand(holds, message, code) {
  if (!holds) throw new Refusal(message, code);
}

/** The first value that a list has twice. */
export const repeated = (values) => values.find((value, i) => values.indexOf(value) !== i);
