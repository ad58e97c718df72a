/** An async iterable that never makes its writer wait, and may be read late, in part or never. */
export class PartQueue<T> implements AsyncIterable<T> {
  /** The sum of the sizes of the items that wait for a reader. */
  protected unreadSize = 0;
  private items: ([item: T, size: number] | undefined)[] = [];
  private read = 0;
  private abandoned = false;
  private ending?: { failed: boolean; error?: unknown };
  private waiting: (() => void)[] = [];

  push(item: T, size = 0): void {
    if (this.abandoned || this.ending) return;
    this.items.push([item, size]);
    this.unreadSize += size;
    this.wake();
  }

  close(): void {
    this.ending ??= { failed: false };
    this.wake();
  }

  /** Readers get the error after the items that came before it. */
  fail(error: unknown): void {
    this.ending ??= { failed: true, error };
    this.wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T, undefined> {
    try {
      while (!this.abandoned) {
        if (this.read < this.items.length) yield this.take();
        else if (this.ending?.failed) throw this.ending.error;
        else if (this.ending) return;
        else await new Promise<void>((resolve) => this.waiting.push(resolve));
      }
    } finally {
      this.abandoned = true;
      [this.items, this.unreadSize] = [[], 0];
      this.wake();
    }
  }

  // `shift` is not constant-time on long arrays.
  private take(): T {
    const [item, size] = this.items[this.read]!;
    this.items[this.read++] = undefined;
    this.unreadSize -= size;
    if (this.read === this.items.length) [this.items, this.read] = [[], 0];
    return item;
  }

  private wake(): void {
    if (this.waiting.length) for (const resolve of this.waiting.splice(0)) resolve();
  }
}
