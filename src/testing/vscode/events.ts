export class Disposable {
  constructor(private onDispose?: () => unknown) {}

  static from(...all: { dispose(): unknown }[]): Disposable {
    return new Disposable(() => all.forEach((one) => one.dispose()));
  }

  dispose(): void {
    this.onDispose?.();
    this.onDispose = undefined;
  }
}

export class EventEmitter<T> {
  private readonly listeners = new Set<(event: T) => unknown>();

  readonly event = (
    listener: (event: T) => unknown,
    thisArg?: unknown,
    all?: { dispose(): unknown }[],
  ): Disposable => {
    const bound = listener.bind(thisArg);
    this.listeners.add(bound);
    const subscription = new Disposable(() => this.listeners.delete(bound));
    all?.push(subscription);
    return subscription;
  };

  fire(event: T): void {
    for (const listener of [...this.listeners]) if (this.listeners.has(listener)) listener(event);
  }

  dispose(): void {
    this.listeners.clear();
  }
}

export class CancellationError extends Error {
  override readonly name = 'Canceled';

  constructor() {
    super('Canceled');
  }
}

export class CancellationTokenSource {
  private readonly emitter = new EventEmitter<undefined>();

  readonly token = {
    isCancellationRequested: false,
    onCancellationRequested: (listener: (event: undefined) => unknown, thisArg?: unknown) => {
      if (!this.token.isCancellationRequested) return this.emitter.event(listener, thisArg);
      // A listener that comes late is still called, but not at once.
      const timer = setTimeout(() => listener.call(thisArg, undefined), 0);
      return new Disposable(() => clearTimeout(timer));
    },
  };

  cancel(): void {
    if (this.token.isCancellationRequested) return;
    this.token.isCancellationRequested = true;
    this.emitter.fire(undefined);
    this.dispose();
  }

  dispose(): void {
    this.emitter.dispose();
  }
}
