/** Seeded chance. A conversation is one number, so a failure among a million can be played alone. */
export class Dice {
  constructor(private state) {
    this.state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d);
  }

  /** From 0 up to, but without, 1. */
  next() {
    let mixed = (this.state = (this.state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  int(min, max) {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  oneIn(times) {
    return this.next() * times < 1;
  }

  pick(...values) {
    return values[this.int(0, values.length - 1)];
  }

  /** What `make` gives, once in so many times, and else `undefined`. */
  rarely(times, make = () => true) {
    return this.oneIn(times) ? make() : undefined;
  }

  list(min, max, make) {
    return Array.from({ length: this.int(min, max) }, (_, index) => make(index));
  }
}
